// The three laws.

// E + A/N^alpha + B/D^beta takes two passes. power_tables.inc has another pair.

template <class X, class T>
DATAWALL_KERNEL void begin_terms(NoTables /*tables*/, const ChinchillaForm<T>& /*form*/, Work<X>& work,
                                 const X& params, const X& tokens) {
  work.log_params = log2_of(params);
  work.log_tokens = log2_of(tokens);
}

template <class X, class T>
DATAWALL_KERNEL X end_terms(NoTables /*tables*/, const ChinchillaForm<T>& form, const Work<X>& work,
                            const X& /*tokens*/) {
  const X model_power = power_of(work.log_params, form.minus_alpha);
  const X data_power = power_of(work.log_tokens, form.minus_beta);
  return mul_add(data_power, form.B, mul_add(model_power, form.A, form.E));
}

template <class T, class Passes>
DATAWALL_KERNEL void formula(const ChinchillaForm<T>& form, Passes& passes) {
  passes.first(DATAWALL_PASS { begin_terms(passes.tables, form, work, in.params, in.tokens); });
  passes.last(DATAWALL_PASS { return end_terms(passes.tables, form, work, in.tokens); });
}

/// The model size that the unique tokens seen can support: U_N before it is capped at N.
template <class X, class T>
DATAWALL_KERNEL X supported_params(const Support<T>& support, const Log2<X>& log_seen) {
  return exp2_of(plus(times(log_seen, support.power), support.log_scale));
}

/// Chinchilla at N' and D'.
template <class T, class Passes>
DATAWALL_KERNEL void formula(const DecayForm<T>& form, Passes& passes) {
  if (form.support.proportional) {
    passes.first(DATAWALL_PASS {
      work.data = stretch(form.data, in.unique, in.tokens);
      work.model = stretch(form.params, work.data.fresh * form.support.scale, in.params);
    });
  } else {
    passes.first(DATAWALL_PASS { work.data = stretch(form.data, in.unique, in.tokens); });
    if (form.params.decays) {
      passes.next(DATAWALL_PASS { work.log_other = log2_of(work.data.fresh); });
      passes.next(DATAWALL_PASS { work.params = supported_params(form.support, work.log_other); });
      passes.next(DATAWALL_PASS { work.model = stretch(form.params, work.params, in.params); });
    }
  }
  if (form.params.decays) {
    passes.next(DATAWALL_PASS { work.params = effective(form.params, work.model); });
  } else {
    passes.next(DATAWALL_PASS { work.params = in.params; });
  }
  if (form.data.decays) {
    passes.next(DATAWALL_PASS { work.tokens = effective(form.data, work.data); });
  } else {
    passes.next(DATAWALL_PASS { work.tokens = in.tokens; });
  }
  passes.next(DATAWALL_PASS { begin_terms(passes.tables, form.base, work, work.params, work.tokens); });
  passes.last(DATAWALL_PASS { return end_terms(passes.tables, form.base, work, work.tokens); });
}

/// Chinchilla plus P R^delta (N/U^gamma)^kappa.
template <class T, class Passes>
DATAWALL_KERNEL void formula(const OverfitForm<T>& form, Passes& passes) {
  passes.first(DATAWALL_PASS {
    work.data.fresh = lesser(in.unique, in.tokens);
    work.repeats = rounded(in.tokens - work.data.fresh) / work.data.fresh;
  });
  passes.next(DATAWALL_PASS { begin_terms(passes.tables, form.base, work, in.params, in.tokens); });
  if (form.linear) {
    passes.next(DATAWALL_PASS { work.penalty = work.repeats * form.P * (in.params / work.data.fresh); });
  } else {
    passes.next(DATAWALL_PASS {
      if constexpr (!std::is_same_v<typename Passes::Tables, NoTables>) work.log_params = log2_of(in.params);
      work.log_other = log2_of(work.data.fresh);
      work.log_repeats = log2_of(greater(work.repeats, Layout<T>::least_normal));
    });
    passes.next(DATAWALL_PASS {
      const auto size =
          plus(times(work.log_params, form.kappa), times(work.log_other, form.minus_kappa_gamma));
      const auto penalty = exp2_of(plus(plus(times(work.log_repeats, form.delta), size), form.log_P));
      work.penalty = if_less(T(0), work.repeats, penalty, T(0));
    });
  }
  passes.last(DATAWALL_PASS { return end_terms(passes.tables, form.base, work, in.tokens) + work.penalty; });
}
