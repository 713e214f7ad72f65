// The derivatives of each law in its constants, from the work that its formula leaves, and their sums over
// runs. Exponents are taken as they are, and the other constants by their logarithms.

/// `loss` is that of the three Chinchilla terms.
template <class X>
DATAWALL_KERNEL void base_slopes(const ChinchillaForm<double>& form, const Work<X>& work, const X& loss,
                                 X* slope) {
  slope[Field::E] = form.E;
  slope[Field::A] = power_of(work.log_params, form.minus_alpha) * form.A;
  slope[Field::B] = loss - slope[Field::E] - slope[Field::A];
  slope[Field::alpha] = slope[Field::A] * ln_of(work.log_params) * -1.0;
  slope[Field::beta] = slope[Field::B] * ln_of(work.log_tokens) * -1.0;
}

template <class X>
DATAWALL_KERNEL void slopes(const ChinchillaForm<double>& form, const InTurn<X>& at, X* slope) {
  base_slopes(form, at.work, at.value, slope);
}

/// The elasticities of an effective count: `first` to its decay, and `second` to its fresh part.
template <class X>
DATAWALL_KERNEL Row<X> elasticities(const Curve<double>& curve, const Stretch<X>& at, const X& useful) {
  if (!curve.decays) return {0.0, 0.0};
  const X left = left_of(decayed(at.scales));
  const X counted = left * at.scales * reach_of(curve, at.fresh);
  return {(useful - at.fresh - counted) / useful, (useful - left * at.fresh - counted) / useful};
}

template <class X>
DATAWALL_KERNEL void slopes(const DecayForm<double>& form, const InTurn<X>& at, X* slope) {
  const Work<X>& work = at.work;
  const double alpha = -form.base.minus_alpha.value;
  const double beta = -form.base.minus_beta.value;
  base_slopes(form.base, work, at.value, slope);
  const Row<X> model = elasticities(form.params, work.model, work.params);
  slope[Field::data_decay] = elasticities(form.data, work.data, work.tokens).first * slope[Field::B] * -beta;
  slope[Field::param_decay] = model.first * slope[Field::A] * -alpha;
  if (!form.params.decays) return;
  // alpha ln U_N = ln(alpha A / beta B) + beta ln U_D
  const X by_support = model.second * slope[Field::A];
  slope[Field::A] = slope[Field::A] - by_support;
  slope[Field::B] = slope[Field::B] + by_support;
  slope[Field::alpha] = slope[Field::alpha] + by_support * (ln_of(work.model.fresh) - 1 / alpha);
  slope[Field::beta] = slope[Field::beta] - by_support * (ln_of(work.data.fresh) - 1 / beta);
}

template <class X>
DATAWALL_KERNEL void slopes(const OverfitForm<double>& form, const InTurn<X>& at, X* slope) {
  const Work<X>& work = at.work;
  const X log_unique = ln_of(work.data.fresh);
  base_slopes(form.base, work, at.value - work.penalty, slope);
  slope[Field::P] = work.penalty;
  slope[Field::delta] = work.penalty * ln_of(greater(work.repeats, DBL_MIN));
  slope[Field::kappa] = work.penalty * mul_add(log_unique, form.minus_kappa_gamma.value / form.kappa.value,
                                               ln_of(work.log_params));
  slope[Field::gamma] = work.penalty * log_unique * -form.kappa.value;
}

template <class Form>
DATAWALL_KERNEL std::size_t perform(const FitSweep<Form>& job) {
  using X = Block;
  constexpr std::size_t size = constants_in<Form>;
  const Form form = job.form;
  Sums<size, X> sums{};
  for (std::size_t i = 0; i < job.count; i += block_size) {
    const InTurn<X> at =
        in_turn(form, Inputs<X>{load_block(job.runs.params + i), load_block(job.runs.unique + i),
                                load_block(job.runs.tokens + i)});
    X slope[size];
    slopes(form, at, slope);
    const X weight = load_block(job.weights + i);
    const X residual = ln_of(at.value) - load_block(job.log_losses + i);
    const X pull = greater(lesser(residual, job.huber), -job.huber);
    const X per_loss = 1.0 / at.value;
    const X stiffness = weight * job.huber / greater(absolute(residual), job.huber);
    const X inner = if_less(absolute(residual), job.huber, stiffness, 0.0);
    const X outer = stiffness - inner;
    sums.objective = mul_add(weight * pull, residual - pull * 0.5, sums.objective);
    for (std::size_t a = 0; a < size; ++a) {
      slope[a] = slope[a] * per_loss;
      sums.gradient[a] = mul_add(weight * pull, slope[a], sums.gradient[a]);
      const X inner_slope = inner * slope[a];
      const X outer_slope = outer * slope[a];
      for (std::size_t b = 0; b <= a; ++b) {
        sums.inner[a][b] = mul_add(inner_slope, slope[b], sums.inner[a][b]);
        sums.outer[a][b] = mul_add(outer_slope, slope[b], sums.outer[a][b]);
      }
    }
  }
  job.sums->objective = sum_of(sums.objective);
  for (std::size_t a = 0; a < size; ++a) {
    job.sums->gradient[a] = sum_of(sums.gradient[a]);
    for (std::size_t b = 0; b <= a; ++b) {
      job.sums->inner[a][b] = sum_of(sums.inner[a][b]);
      job.sums->outer[a][b] = sum_of(sums.outer[a][b]);
    }
  }
  return job.count;
}
