// The first-order condition of a Balance along a budget. It is taken in logarithms, because the loss
// itself is flat to the last bit once both terms saturate.

/// One term of the law at a count c. Its gain per unit of ln c is proportional to c e^-scales / useful^(p +
/// 1). `slope` and `bend` are the first two derivatives of that gain's logarithm in ln c.
template <class X>
struct Lever {
  X useful, scales, slope, bend;
};

template <class X>
DATAWALL_KERNEL Lever<X> lever(double decay, double fresh, double exponent, const X& count) {
  const Stretch<X> at = stretch(decay, X(fresh), count, 1e150);
  const X reach = reach_of(decay, at.fresh);
  const Decayed<X> left = decayed(lesser(at.scales, 600.0));
  const X useful = neg_mul_add(reach, change_of(left), at.fresh);
  const X speed = if_less(at.fresh, count, capped_ratio(count, reach, 1e150), 0.0);
  const X elasticity = count * left_of(left) / useful;
  const X drag = elasticity * (exponent + 1);
  return {useful, at.scales, 1.0 - speed - drag, drag * (speed + elasticity - 1.0) - speed};
}

/// `excess` is the logarithm of what more tokens gain over what the smaller model loses.
template <class X>
struct Move {
  X excess, tokens, unsettled;
};

/// One step of Halley's method in ln D, on the budget N (D + served) = product.
template <class X>
DATAWALL_KERNEL Move<X> move_toward_balance(const Balance& terms, const X& product, const X& tokens) {
  const X charged = tokens + terms.served;
  const X params = product / charged;
  const X share = tokens / charged;
  const Lever<X> data = lever(terms.data_decay, terms.fresh_tokens, terms.beta, tokens);
  const Lever<X> model = lever(terms.param_decay, terms.fresh_params, terms.alpha, params);
  const X logs = ln_of(charged / params) + ln_of(model.useful) * (terms.alpha + 1) -
                 ln_of(data.useful) * (terms.beta + 1);
  const X excess = logs + terms.log_ratio + (model.scales - data.scales);
  const X slope = lesser(data.slope + share * model.slope - (1.0 - share), -1e-9);
  const X bend = data.bend + share * ((1.0 - share) * (model.slope + 1.0) - share * model.bend);
  const X steepness = greater(lesser(slope - excess / slope * bend * 0.5, slope * 0.25), slope * 4.0);
  const X step = greater(lesser(excess / steepness * -1.0, 1.5), -1.5);
  const X size = absolute(step);
  // Convergence is cubic, unless the step crosses the point where repetition starts.
  const X to_kink =
      lesser(absolute(1.0 - terms.fresh_tokens / tokens), absolute(1.0 - terms.fresh_params / params));
  const X tolerance = greater(lesser(to_kink * 0.5, terms.tolerance), 1e-12);
  return {excess, tokens * ((2.0 + step) / (2.0 - step)), if_less(tolerance, size, 1.0, 0.0)};
}

/// Chinchilla's tokens, moving toward those at which both terms saturate alike as the budget outgrows the
/// data.
template <class X>
DATAWALL_KERNEL X first_guess(const Balance& terms, const X& product) {
  const X log_product = ln_of(product);
  const X chinchilla = (log_product * terms.alpha + terms.log_ratio) / (terms.alpha + terms.beta);
  const X beyond = greater(log_product - terms.log_fresh_product, 0.0);
  const X saturated = (log_product + terms.log_saturated_ratio) * 0.5;
  const X guess =
      greater(lesser(mul_add(saturated - chinchilla, beyond / (beyond + 4.0), chinchilla), 100.0), -100.0);
  return exp2_of(Log2<X>{guess * log2e, 0.0});
}
