// From a run to the floor of its valley, within the limits. The coordinates are x = ln N and y = ln D.
//
// For each y it descends in x. That floor has its own slope and bend in y, so the descent in y is the same.
#pragma once

#include "regret.hpp"

DATAWALL_BEGIN_DETAIL

/// A run, and its loss or worst regret.
struct Valley {
  Choice run{};
  double value = unlimited;
};

/// Whether a descent has come to a valley that is already known.
constexpr bool is_in(const Valley& known, const Valley& other) {
  return other.value >= known.value * (1 - search_slack) &&
         is_within(other.run.params / known.run.params, 0.9, 1.1) &&
         is_within(other.run.tokens / known.run.tokens, 0.85, 1.15);
}

/// The allowed runs. Its `corners` cut the tokens into pieces, within which the limits and a law are smooth.
struct Region {
  Limits limits;
  double product;  ///< the budget, as N (D + served)
  Estimate unique, corners[6]{};
  double log_product = 0, bottom = 0, log_most_params = 0, log_ratio = 0;
  int pieces = 0;

  /// With `spends_all`, runs with fewer tokens than the first that spends the budget are left out.
  constexpr Region(const Limits& given, double flops, bool spends_all, double floor = 2)
      : limits(given), product(flops / 6), unique(Estimate::with_log(given.unique)) {
    // A formula may be nonsense below one parameter or token, as 1 / log N is.
    limits.least_params = greater(given.least_params, floor),
    limits.fewest_tokens = greater(given.fewest_tokens, floor);
    if (limits.least_params > given.most_params || limits.least_tokens() >= limits.tokens_within(product))
      limits = given;
    log_product = Estimate::log_of(product), bottom = Estimate::log_of(limits.least_params);
    log_most_params = Estimate::log_of(limits.most_params),
    log_ratio = Estimate::log_of(limits.tokens_per_param);
    const double last = greater(limits.tokens_within(product), limits.least_tokens());
    const double first = spends_all ? lesser(nearest_allowed(limits, product, least_count).tokens, last) : 0;
    corners[0] = Estimate::with_log(greater(first, limits.least_tokens()));
    do {
      const double from = corners[pieces].value * (1 + 1e-9);
      const double next = spends_all ? last : limits.next_corner(product, from, last);
      corners[++pieces] = unique.value > from && unique.value <= next ? unique : Estimate::with_log(next);
    } while (corners[pieces].value < last);
  }

  /// ln D at 20 tokens a parameter.
  DATAWALL_INLINE constexpr double balanced() const { return log_product / 2 + 1.5; }

  /// ln N of the largest model that these tokens allow, with its derivatives in y. A corner counts as just
  /// to the side of it that `lean` points to.
  DATAWALL_INLINE constexpr Slope top(double y, double lean = 0) const {
    const double by_ratio = y - log_ratio;
    Slope most{y, log_product - y, -1, 0};
    if (limits.inference_tokens > 0) {
      const double tokens = Estimate::from_log(y).value, charged = tokens + limits.served(),
                   share = tokens / charged;
      most = {y, log_product - Estimate::log_of(charged), -share, share * (share - 1)};
    }
    if (log_most_params < most.value + lean * most.slope) most = {y, log_most_params, 0, 0};
    if (by_ratio + lean < most.value + lean * most.slope) most = {y, by_ratio, 1, 0};
    return most.value = greater(most.value, bottom), most;
  }

  /// A run on a limit gets that limit's own number.
  constexpr Choice run_at(double x, double y) const {
    double tokens = Estimate::from_log(y).value;
    for (int i = 0; i <= pieces; ++i) tokens = y == corners[i].logarithm ? corners[i].value : tokens;
    if (x >= no_value)
      return {lesser(product / (tokens + limits.served()), limits.params_within(tokens)), tokens};
    return {x <= bottom ? limits.least_params : Estimate::from_log(x).value, tokens};
  }
};

/// The best size for one count of tokens: the floor's value, slope and bend in y, its x, and that x's slope.
/// An x of `no_value` stands for the largest size allowed.
struct Trough : Slope {
  double x, drift;
};

template <class Law>
class Downhill {
 public:
  /// Above `good_enough`, a floor is not wanted exactly, and that of `known` is not wanted again. With
  /// `on_edge`, every size is the largest allowed.
  constexpr Downhill(const Regret<Law>& regret, const Region& region, bool on_edge, double good_enough,
                     const Valley& known = {})
      : regret_(regret), region_(region), on_edge_(on_edge), good_enough_(good_enough), known_(known) {}

  /// It goes on into the next piece while the valley falls towards it.
  constexpr Valley from(double x, double y, double stride) {
    y = clamped(y, region_.corners[0].logarithm, region_.corners[region_.pieces].logarithm);
    int first = 0;
    while (first + 1 < region_.pieces && y > region_.corners[first + 1].logarithm) ++first;
    Trough best = within(first, {{y, 0, 0, 0}, x, 0}, stride);
    for (const int way : {1, -1}) {
      for (int piece = first + way; piece >= 0 && piece < region_.pieces; piece += way) {
        if (best.at != region_.corners[way > 0 ? piece : piece + 1].logarithm) break;
        const Trough next = within(piece, best, stride);
        if (next.value < best.value) best = next;
      }
    }
    return {region_.run_at(best.x, best.at), best.value};
  }

 private:
  struct Sample : Slope {
    Taylor local;
  };

  constexpr double slack_at(double value) const {
    return greater(search_slack * magnitude(value), (value - good_enough_) / 15);
  }

  constexpr Trough within(int piece, Trough last, double stride) {
    const double low = region_.corners[piece].logarithm, high = region_.corners[piece + 1].logarithm;
    const auto trough = [&](double y) {
      const Estimate tokens = y == region_.unique.logarithm ? region_.unique : Estimate::from_log(y);
      const bool repeats = high > region_.unique.logarithm && y >= region_.unique.logarithm;
      const Length length{repeats ? region_.unique : tokens, tokens, repeats};
      const Slope top = region_.top(y, y - low < high - y ? 1e-10 : -1e-10);
      const Trough found = trough_at(length, top, last.x + clamped(last.drift * (y - last.at), -2, 2));
      if (found.value < last.value || y == last.at || last.value == 0) last = found;
      return found;
    };
    const auto slack = [&](double value) {
      return value >= known_.value && is_in(known_, {region_.run_at(last.x, last.at), value})
                 ? no_value
                 : slack_at(value);
    };
    return descend(trough, low, high, last.at, stride, slack).best;
  }

  constexpr Trough trough_at(const Length& length, const Slope& top, double start) const {
    const auto sample = [&](double x) {
      const Taylor local = regret_.around(length, x);
      return Sample{{x, local.level.value, local.x, local.xx}, local};
    };
    const Floor<Sample> floor = descend(sample, on_edge_ ? top.value : region_.bottom, top.value, start, 0.5,
                                        [&](double value) { return slack_at(value) / 8; });
    Taylor f = floor.best.local;
    double x = floor.best.at, drift = 0, bend = 0;
    if (floor.at_kink) {  // the floor follows the kink, where a blend of the two sides is level in x
      const Taylor& g = floor.across.local;
      const double gap = x - floor.across.at, other_x = g.x + g.xx * gap, other_y = g.y + g.xy * gap;
      const double part = f.x * other_x < 0 ? f.x / (f.x - other_x) : 0;
      drift = part > 0 ? (other_y - f.y) / (f.x - other_x) : 0;
      f = f * (1 - part) + Taylor(f.level, other_x, other_y, g.xx, g.xy, g.yy) * part;
    } else if (x > top.value - 1e-9 && (on_edge_ || f.x < 0 || x == region_.bottom)) {
      const bool held_down = on_edge_ || f.x < 0;
      x = no_value, drift = held_down ? top.slope : 0, bend = held_down ? f.x * top.bend : 0;
    } else if (x > region_.bottom && f.xx > 1e-6 * magnitude(f.xy) + 1e-100) {
      drift = -f.xy / f.xx;
    }
    bend += f.yy + drift * (2 * f.xy + drift * f.xx);
    return {{top.at, floor.best.value, f.y + drift * f.x, bend}, x, drift};
  }

  const Regret<Law>& regret_;
  const Region& region_;
  bool on_edge_;
  double good_enough_;
  Valley known_;
};

DATAWALL_END_DETAIL
