// The size and each source's tokens with the least worst regret over some laws. The search is in ln N. At
// each size it takes Newton steps in the tokens: each source's cost is a parabola, so a step is one
// water-filling.
#pragma once

#include "loss.hpp"
#include "weights.hpp"

DATAWALL_BEGIN_DETAIL

template <class Values>
struct MixChoice {
  double params;
  Exposure<Values> seen;
  double value;
};

/// `Offsets` has a number to take off each law's loss.
template <class Laws, class Offsets, class Sources>
class MixSearch {
 public:
  using Values = OneEach<double, Sources>;
  using Found = MixChoice<Values>;

  constexpr MixSearch(const Laws& laws, const Offsets& offsets, const Sources& sources, const Limits& limits,
                      double flops)
      : laws_(laws), offsets_(offsets), sources_(sources), limits_(limits), flops_(flops) {
    for (const Source& source : sources)
      has_shares_ = has_shares_ || source.min_share > 0 || source.max_share < 1;
  }

  /// Tries sizes around the balanced one, each from one epoch and from the whole budget, and follows the
  /// valleys down. Constant evaluation can afford only the nearest.
  constexpr Found best() {
    const double balanced = clamped(lesser(ln(flops_ / 120) / 2, ln(limits_.unique)), bottom_, top_);
    if (DATAWALL_IS_CONSTANT()) return best_near({exp_of(balanced), by_size(limits_.unique), 0}, 0.7);
    Found lowest{0, {}, unlimited};
    Found earlier = lowest;
    bool falling = true;
    const double last = greater(balanced - 6, bottom_);
    for (double at = lesser(balanced + 4.5, top_);; at = greater(at - 0.75, last)) {
      Found here = settled({size_at(at), by_size(limits_.unique), 0}, 3e-5);
      const Found spending = settled({here.params, by_size(most_tokens_at(here.params)), 0}, 3e-5);
      if (spending.value < here.value) here = spending;
      const bool falls = here.value < earlier.value;
      if ((falling && !falls) || (falls && at == last)) {
        const Found floor = best_near(falls ? here : earlier, 0.25);
        if (floor.value < lowest.value) lowest = floor;
      }
      if (at == last) return lowest;
      earlier = here, falling = falls;
    }
  }

  /// The floor of the valley that `start` is in. It need not be within the limits.
  constexpr Found best_near(Found start, double stride) {
    start.value = unlimited;
    const double slack = DATAWALL_IS_CONSTANT() ? 1e-5 : 1e-9;
    // In this unit of ln N, the search's least step changes the loss by more than its slack.
    const double unit = DATAWALL_IS_CONSTANT() ? 0x1p17 : 0x1p10;
    const auto at_size = [&](double at) {
      const Found here = settled({size_at(at * unit), start.seen, 0}, slack / 10);
      if (here.value < start.value) start = here;
      return here.value;
    };
    lowest_near(at_size, bottom_ / unit, top_ / unit, ln(start.params) / unit, stride / unit, slack);
    return start;
  }

  /// In proportion to `each`, as far as the limits allow. A source that had nothing comes last.
  constexpr Exposure<Values> scaled(const Values& each, double tokens) const {
    return shared_out(sources_, tokens, none_, [&](std::size_t i) {
      const double size = sources_[i].unique_tokens;
      return each[i] > least_count ? Ramp::proportional(each[i]) : Ramp{1e250, unlimited, 1e250, 1, size};
    });
  }

  constexpr Exposure<Values> by_size(double tokens) const {
    return shared_out(sources_, lesser(tokens, limits_.most_tokens), none_,
                      [&](std::size_t i) { return Ramp::proportional(sources_[i].unique_tokens); });
  }

 private:
  /// In nats: laws this near to the worst count too, which rounds off the corner between them.
  static constexpr double softness = 3e-4;

  constexpr double size_at(double log_params) const {
    return log_params <= bottom_ ? limits_.least_params : log_params >= top_ ? largest_ : exp_of(log_params);
  }

  constexpr double most_tokens_at(double params) const {
    Limits fixed = limits_;
    fixed.least_params = params;
    return greater(fixed.tokens_within(flops_ / 6), fixed.least_tokens());
  }

  /// A choice, with each law's totals there and its part in the worst regret.
  struct Point : Found {
    OneEach<Totals, Laws> totals;
    Offsets parts;
  };

  constexpr Point point_at(double params, const Exposure<Values>& seen) const {
    Point point{{params, seen, -unlimited}, one_each<Totals>(laws_), offsets_};
    const Estimate size(params, Estimate::log_of(params), true);
    for (std::size_t k = 0; k < laws_.size(); ++k) {
      const Totals& sum = point.totals[k] = totals_of(laws_[k], size, sources_, seen.tokens, seen.total);
      const double loss = sum.pool.unique > 0 ? pooled(laws_[k], sum.pool).loss(size) + sum.harm : no_value;
      point.parts[k] = is_within(magnitude(loss), 0, no_value) ? loss - offsets_[k] : no_value;
      point.value = greater(point.value, point.parts[k]);
    }
    double sum = 0;
    for (double& part : point.parts) sum += part = Estimate::exp((part - point.value) / softness).value;
    for (double& part : point.parts) part /= sum;
    point.value += softness * Estimate::log_of(sum);
    return point;
  }

  /// What a source's next token adds to the loss while it is fresh and once repeated, and how fast that
  /// grows.
  struct Cost {
    double fresh, repeated, bend;
  };

  template <class Law, class Costs>
  constexpr void add_costs(const Law& law, const Point& point, const Totals& sum, double part,
                           Costs& costs) const {
    const Estimate size(point.params, Estimate::log_of(point.params), true);
    const Pool& pool = sum.pool;
    const double step = 1e-6 * pool.unique;
    const double level = pooled(law, pool).loss(size);
    const auto slope = [&](double unique, double effective) {
      const Pool more{pool.unique + unique, pool.effective + effective, pool.tokens + step};
      return (pooled(law, more).loss(size) - level) / step;
    };
    const double of_token = slope(0, 0);
    const double of_effective = slope(0, step) - of_token;
    const double of_fresh = slope(step, step);
    const double total = point.seen.total;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const Source& source = sources_[i];
      const double unique = source.unique_tokens;
      const double from = greater(point.seen.tokens[i], unique);
      const double h = 1e-3 * from;
      const auto harm = [&](double tokens) { return tokens / total * harm_to(law, size, unique, tokens); };
      const double harms[] = {harm(from), harm(from + h), harm(from + 2 * h)};
      const double second = (harms[2] - 2 * harms[1] + harms[0]) / h;
      const double scale = unique * lesser(decay_of(source, decay_under(law)), 1e100) + DBL_MIN;
      const double useful = source.worth * of_effective * Estimate::exp((unique - from) / scale).value;
      Cost& cost = costs[i];
      cost.fresh += part * (source.worth * of_fresh - sum.harm / total);
      cost.repeated += part * (source.worth * of_token + useful + (harms[1] - harms[0]) / h - second / 2 -
                               sum.harm / total);
      cost.bend += part * (second / h - useful / scale);
    }
  }

  /// The tokens, from `least` to `most` in all, at which the sources' parabolas add up to the least.
  constexpr Exposure<Values> newton_step(const Point& point, double least, double most) const {
    auto costs = one_each<Cost>(sources_);
    for (std::size_t k = 0; k < laws_.size(); ++k) {
      if (point.parts[k] > 1e-9) add_costs(laws_[k], point, point.totals[k], point.parts[k], costs);
    }
    auto ramps = one_each<Ramp>(sources_);
    double wanted = 0;
    for (std::size_t i = 0; i < ramps.size(); ++i) {
      const Cost& cost = costs[i];
      const double unique = sources_[i].unique_tokens;
      const double bend = greater(magnitude(cost.bend), (1e-6 * magnitude(cost.repeated) + 1e-100) / unique);
      const double rise = cost.repeated - bend * greater(point.seen.tokens[i] - unique, 0);
      ramps[i] = {cost.fresh, unique, rise, 1 / bend, unique};
      wanted += lesser(ramps[i].above(0), room_in(sources_[i]));
    }
    const auto fill = [&](double tokens) {
      return shared_out(sources_, clamped(tokens, least, most), none_,
                        [&](std::size_t i) { return ramps[i]; });
    };
    if (!has_shares_) return fill(wanted);
    // Limits on shares move with the total, so it takes a search.
    Found lowest{0, point.seen, unlimited};
    const auto foretold = [&](double log_tokens) {
      Found tried{0, fill(log_tokens >= ln(most) ? most : exp_of(log_tokens)), point.value};
      for (std::size_t i = 0; i < ramps.size(); ++i)
        tried.value += ramps[i].area(tried.seen.tokens[i]) - ramps[i].area(point.seen.tokens[i]);
      if (tried.value < lowest.value) lowest = tried;
      return greater(tried.value + 100, 1e-100);
    };
    lowest_near(foretold, ln(least), ln(most), ln(point.seen.total), 0.1,
                DATAWALL_IS_CONSTANT() ? 1e-8 : 2 * search_slack);
    return lowest.seen;
  }

  /// The best tokens near those of `start`, at its size. It stops once a step gains less than `slack`.
  constexpr Found settled(const Found& start, double slack) const {
    const double most = most_tokens_at(start.params);
    const double least = lesser(greater(limits_.tokens_per_param * start.params, least_count), most);
    const double tokens = clamped(start.seen.total, least, most);
    Point point =
        point_at(start.params, tokens == start.seen.total ? start.seen : scaled(start.seen.tokens, tokens));
    for (int count = 0; count < 100 && point.value < no_value; ++count) {
      Exposure<Values> goal = newton_step(point, least, lesser(most, 3 * point.seen.total));
      Point next = point_at(point.params, goal);
      for (int cuts = 0; cuts < 12 && next.value > point.value * (1 + slack / 100); ++cuts) {
        for (std::size_t i = 0; i < goal.tokens.size(); ++i)
          goal.tokens[i] += 0.7 * (point.seen.tokens[i] - goal.tokens[i]);
        goal.total += 0.7 * (point.seen.total - goal.total);
        next = point_at(point.params, goal);
      }
      const double gain = point.value - next.value;
      if (gain > 0) point = next;
      if (gain <= slack * point.value) break;
    }
    return point;
  }

  const Laws& laws_;
  const Offsets& offsets_;
  const Sources& sources_;
  Limits limits_;
  double flops_;
  bool has_shares_ = false;
  Values none_ = one_each<double>(sources_);
  double largest_ = greater(nearest_allowed(limits_, flops_ / 6, least_count).params, limits_.least_params);
  double bottom_ = ln(limits_.least_params), top_ = ln(largest_);
};

DATAWALL_END_DETAIL
