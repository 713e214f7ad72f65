// The repetition curve. It gives D' from tokens, and N' from parameters.

/// fresh * R*: the excess that takes the marginal value down by a factor of e. Never 0.
template <class X, class T>
DATAWALL_KERNEL X reach_of(const Curve<T>& curve, const X& fresh) {
  return rounded(mul_add(fresh, curve.decay, Layout<Element<X>>::least_normal));
}

/// Places `total` on the curve, where up to `available` is fresh. e^-40 is lost in any sum with 1.
template <class X, class T>
DATAWALL_KERNEL Stretch<X> stretch(const Curve<T>& curve, const X& available, const X& total,
                                   Element<X> most = 40) {
  const X fresh = lesser(available, total);
  return {fresh, capped_ratio(rounded(total - fresh), reach_of(curve, fresh), most)};
}

/// fresh * (1 + R* (1 - e^(-R/R*))). The same rounded reach divides and multiplies, so its error cancels
/// while the curve is near a line.
template <class X, class T>
DATAWALL_KERNEL X effective(const Curve<T>& curve, const Stretch<X>& at) {
  return neg_mul_add(reach_of(curve, at.fresh), change_of(decayed(at.scales)), at.fresh);
}

template <class T, class Passes>
DATAWALL_KERNEL void formula(const EffectiveForm<T>& form, Passes& passes) {
  passes.first(DATAWALL_PASS { work.data = stretch(form.curve, in.unique, in.tokens); });
  if (!form.curve.decays) return passes.last(DATAWALL_PASS { return in.tokens; });
  passes.last(DATAWALL_PASS { return lesser(effective(form.curve, work.data), in.tokens); });
}

/// 2^(-R/half-life), or 0 where that is near underflow.
template <class T, class Passes>
DATAWALL_KERNEL void formula(const MarginalForm<T>& form, Passes& passes) {
  passes.first(DATAWALL_PASS {
    work.data.scales = stretch(form.curve, in.unique, in.tokens, most_halvings<T>).scales;
  });
  if (!form.curve.decays) return passes.last(DATAWALL_PASS { return typename Passes::Number(T(1)); });
  passes.last(DATAWALL_PASS { return halved(work.data.scales); });
}
