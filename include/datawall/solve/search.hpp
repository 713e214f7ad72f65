// The best runs under any laws, from their formulas alone, in the same steps at compile time and at run time.
//
// A formula that is proved convex in ln N and ln D needs only a descent. Any other is tried on a grid, and
// the descents start from the grid's valleys.
#pragma once

#include "../formula/shape.hpp"
#include "grid.hpp"

DATAWALL_BEGIN_DETAIL

template <class Law>
class Search {
 public:
  /// With `on_edge`, it tries only the largest size that each count of tokens allows.
  constexpr Search(const Regret<Law>& regret, const Limits& limits, double flops, bool on_edge = false,
                   double floor = 2)
      : regret_(regret),
        proved_(shape_of(regret)),
        on_edge_(on_edge || proved_.falls_with_params()),
        region_(limits, flops, proved_.falls_with_params() && proved_.falls_with_tokens(), floor) {}

  /// The floor of the valley that `start` is in, or is nearest to if it is outside the limits.
  constexpr Valley from(const Choice& start) const {
    return descent(no_value).from(Estimate::log_of(start.params), Estimate::log_of(start.tokens), 0.3);
  }

  constexpr Valley best() const {
    if (proved_.has_one_minimum()) return descent(no_value).from(no_value, region_.balanced(), 2);
    const Valleys found = valleys(0);  // nvcc would free a temporary too soon
    return found.items[0];
  }

  /// A floor may be rough, or left out, if it is above both `target` and the lowest plus `tolerance`.
  constexpr Valleys valleys(double tolerance, double target = 0) const {
    Valleys found;
    if (proved_.has_one_minimum()) return found.add(best()), found;
    for (const GridPoint& start : Grid(region_, on_edge_, regret_.count).valleys(regret_)) {
      const double wanted = found.count == 0 ? no_value : greater(found.items[0].value + tolerance, target);
      if (start.value > 1.3 * wanted) break;
      const Valley valley = descent(wanted, found.items[0]).from(start.x, start.y, 0.5);
      bool is_known = false;
      for (const Valley& known : found) is_known = is_known || is_in(known, valley);
      if (!is_known) found.add(valley);
    }
    return found;
  }

 private:
  /// What the formulas prove of all the laws. A worst regret is never taken to be convex.
  static constexpr Shape shape_of(const Regret<Law>& regret) {
    const Shape size = Shape::monomial(1, 0), tokens = Shape::monomial(0, 1),
                seen = Shape::smaller(Shape::monomial(0, 0), tokens);
    Shape all = regret.laws[0].loss(size, seen, tokens);
    for (std::size_t k = 1; k < regret.count && all.known; ++k)
      all = Shape::smaller(all, regret.laws[k].loss(size, seen, tokens));
    return all;
  }

  constexpr Downhill<Law> descent(double good_enough, const Valley& known = {}) const {
    return {regret_, region_, on_edge_, good_enough, known};
  }

  Regret<Law> regret_;
  Shape proved_;
  bool on_edge_;
  Region region_;
};

DATAWALL_END_DETAIL
