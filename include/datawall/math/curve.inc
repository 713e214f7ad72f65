// The repetition curve. It gives D' from tokens, and N' from parameters.

/// fresh * R*: the excess that takes the marginal value down by a factor of e. Never 0.
template <class X, class T>
DATAWALL_KERNEL X reach_of(const T& decay, const X& fresh) {
  return fenced(mul_add(fresh, decay, Layout<Element<X>>::least_normal));
}

/// Places `total` on the curve, where up to `available` is fresh. e^-40 is lost in any sum with 1.
template <class X, class T>
DATAWALL_KERNEL Stretch<X> stretch(const T& decay, const X& available, const X& total, Element<X> most = 40) {
  const X fresh = lesser(available, total);
  return {fresh, capped_ratio(fenced(total - fresh), reach_of(decay, fresh), most)};
}

/// fresh * (1 + R* (1 - e^(-R/R*))). The same rounded reach divides and multiplies, so its error cancels
/// while the curve is near a line.
template <bool rough = false, class X, class T>
DATAWALL_KERNEL X effective(const T& decay, const Stretch<X>& at) {
  return neg_mul_add(reach_of(decay, at.fresh), change_of(decayed<rough>(at.scales)), at.fresh);
}

/// The curve at `total`, for counts whose product with the decay is finite.
template <bool rough = false, class X, class T>
DATAWALL_KERNEL X effective(const T& decay, const X& available, const X& total) {
  return effective<rough>(decay, stretch(decay, available, total));
}
