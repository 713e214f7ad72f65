// A mix's loss near one mix, as a sum of parabolas, and the tokens for which such a sum is lowest.
//
// Tokens are in units of the current total. x is the change in ln N, and y the change in the total.
#pragma once

#include "loss.hpp"

DATAWALL_BEGIN_DETAIL

/// Where a source stands and may go. It has `earlier` tokens from other phases, and shares of this one.
struct Stance {
  double now, unique, earlier, cap, least_share, most_share;
};

/// What a change in one source's tokens adds to the loss. The loss may have a kink at one epoch, so each side
/// has a parabola, which starts at its point nearest to `now`. x and y add to the slopes of both.
struct Cost {
  double fresh_slope, fresh_bend, slope, bend, by_x, by_y;

  constexpr double of(const Stance& at, double tokens, double x, double y) const {
    const double fresh = lesser(tokens, at.unique) - lesser(at.now, at.unique),
                 rest = tokens - at.now - fresh;
    return fresh * (fresh_slope + fresh * fresh_bend / 2) + rest * (slope + rest * bend / 2) +
           (fresh + rest) * (by_x * x + by_y * y);
  }
};

template <class Costs>
struct MixModel {
  double value, x, xx, yy;
  Costs costs;

  /// The loss without the sources' costs.
  constexpr double base(double dx, double dy) const {
    return value + dx * (x + dx * xx / 2) + dy * dy * yy / 2;
  }

  constexpr void add(const MixModel& other, double weight) {
    value += weight * other.value, x += weight * other.x, xx += weight * other.xx, yy += weight * other.yy;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const Cost &a = costs[i], &b = other.costs[i];
      costs[i] = {a.fresh_slope + weight * b.fresh_slope,
                  a.fresh_bend + weight * b.fresh_bend,
                  a.slope + weight * b.slope,
                  a.bend + weight * b.bend,
                  a.by_x + weight * b.by_x,
                  a.by_y + weight * b.by_y};
    }
  }

  /// Makes each cost convex, and charges `damping` for a step of about a factor of e.
  template <class Parts, class Stances>
  constexpr void stiffen(const Parts& parts, const Stances& stances, double damping) {
    xx += damping, yy += damping;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      Cost& cost = costs[i];
      const double now = stances[i].now, unique = stances[i].unique, reach = now + lesser(unique, 1) / 10;
      const double added = damping * (parts[i].importance / reach + 1) / reach;
      cost.fresh_bend = magnitude(cost.fresh_bend) + added, cost.bend = magnitude(cost.bend) + added;
      if (now < unique) cost.slope = greater(cost.slope, cost.fresh_slope + cost.fresh_bend * (unique - now));
      if (now >= unique) cost.fresh_slope = lesser(cost.fresh_slope, cost.slope + cost.bend * (unique - now));
    }
  }
};

/// A source's term depends on N, on its own tokens and on T, which depends on all the tokens. The model has
/// every first derivative. It leaves out only how T bends the loss when tokens move between sources.
template <class Law, class Parts, class Values>
constexpr MixModel<OneEach<Cost, Parts>> model_of(const Law& law, const Parts& parts, double params,
                                                  const Values& tokens, double total) {
  const Estimate n = Estimate::with_log(params), t = Estimate::with_log(useful_total(law, parts, tokens));
  const Taylor size(n, params, 0, params, 0, 0), useful(t, 0, t.value, 0, 0, 0);
  const Taylor fresh = law.loss(size, useful, useful);
  const Whole<Taylor> both{size, useful, fresh};
  const Whole<Taylor> size_only{size, {t, 0, 0, 0, 0, 0}, {fresh.level, fresh.x, 0, fresh.xx, 0, 0}};
  const Whole<Taylor> useful_only{{n, 0, 0, 0, 0, 0}, useful, {fresh.level, 0, fresh.y, 0, 0, fresh.yy}};
  Taylor sum;
  double growth = 0, crossed = 0;  // of T as all the tokens grow, and of the loss's slope in T
  auto costs = one_each<Cost>(parts);
  auto gains = one_each<Taylor>(parts);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool repeats = tokens[i] >= parts[i].source.unique_tokens;
    const Taylor more(tokens[i], total, 0, 0, 0, 0);
    sum = sum + term_of(law, parts[i], both, Taylor(tokens[i]), repeats);
    costs[i].by_y = term_of(law, parts[i], useful_only, more, repeats).xy;
    gains[i] = useful_tokens(law, parts[i].source, more, repeats) * (1 / t.value);
    growth += gains[i].x * tokens[i] / total, crossed += costs[i].by_y * tokens[i] / total;
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto side = [&](double from, bool repeats) {
      const Taylor more(from, 0, total, 0, 0, 0);
      return term_of(law, parts[i], size_only, more, repeats) +
             useful_tokens(law, parts[i].source, more, repeats) * (sum.y / t.value);
    };
    const double unique = parts[i].source.unique_tokens;
    const bool repeats = tokens[i] >= unique;
    const Taylor here = side(tokens[i], repeats);
    const Taylor there = unique > 3 * total || tokens[i] > 8 * unique ? here : side(unique, !repeats);
    const Taylor &first = repeats ? there : here, &later = repeats ? here : there;
    costs[i] = {first.y,
                first.yy,
                later.y,
                later.yy,
                here.xy + sum.xy * gains[i].x,
                costs[i].by_y * growth + (sum.yy * growth + crossed) * gains[i].x};
  }
  return {sum.level.value, sum.x, sum.xx, -growth * (sum.yy * growth + 2 * crossed), costs};
}

/// A model with the best tokens for each size and length. It stands for a law in the plain planner's descent.
template <class Model, class Stances, class Values>
struct Allotted {
  const Model& model;
  const Stances& stances;
  double log_params, total, earlier;
  double& price;   ///< what the last token adds to the loss. Each call starts from that of the call before.
  Values& tokens;  ///< the last call's

  /// A source's tokens at a price, and their slopes in the price and, on a limit of its share, in y.
  struct Offer {
    double tokens, rate, share, slope, bend;
  };

  constexpr Offer offer(std::size_t i, double at, double x, double y) const {
    const Cost& cost = model.costs[i];
    const Stance& stance = stances[i];
    const double left = at - cost.by_x * x - cost.by_y * y, phase = 1 + y - earlier, unique = stance.unique;
    const double fresh = lesser(stance.now, unique) + (left - cost.fresh_slope) / cost.fresh_bend;
    const double later = greater(stance.now, unique) + (left - cost.slope) / cost.bend;
    const double wanted = fresh < unique ? fresh : greater(later, unique);
    const double least = stance.earlier + stance.least_share * phase,
                 most = stance.earlier + stance.most_share * phase;
    const double got = greater(lesser(lesser(wanted, most), stance.cap), least);
    const double bend = got < unique ? cost.fresh_bend : cost.bend;
    return {got, got == wanted && got != unique ? 1 / bend : 0,
            got == wanted  ? 0
            : got == least ? stance.least_share
            : got == most  ? stance.most_share
                           : 0,
            bend * (got - (got < unique ? fresh : later)), bend};
  }

  /// With its derivatives in ln N and ln D. It finds the price at which the sources' tokens fill the length.
  constexpr Taylor loss(const Taylor& params, const Taylor& /*unique*/, const Taylor& length) const {
    const double x = Estimate::log(params.level).value - log_params, y = length.level.value / total - 1;
    const auto surplus = [&](double at) {
      Slope sum{at, -at * y, -y, 0};
      for (std::size_t i = 0; i < stances.size(); ++i) {
        const Offer one = offer(i, at, x, y);
        const double change = one.tokens - stances[i].now;
        sum.value += at * change - model.costs[i].of(stances[i], one.tokens, x, y);
        sum.slope += change, sum.bend += one.rate;
      }
      return sum;
    };
    const Slope found = descend(surplus, -1e9, 1e9, price, 0.1, [](double /*value*/) { return 1e-15; }).best;
    price = found.at;
    Taylor f(model.base(x, y) - found.value, model.x + model.xx * x, model.yy * y + price, model.xx, 0,
             model.yy);
    double per_x = 0, per_y = 1;  // the tokens left to place, as x or y grows at this price
    for (std::size_t i = 0; i < stances.size(); ++i) {
      const Offer one = offer(i, price, x, y);
      const double by_x = model.costs[i].by_x, by_y = model.costs[i].by_y,
                   change = one.tokens - stances[i].now;
      const double drift = one.share - by_y * one.rate;
      tokens[i] = one.tokens, per_x += by_x * one.rate, per_y -= drift;
      f.x += by_x * change, f.y += by_y * change + one.share * one.slope;
      f.xx -= by_x * by_x * one.rate, f.xy += by_x * drift,
          f.yy += by_y * drift + one.share * (by_y + one.share * one.bend);
    }
    const double stiffness = found.bend > 0 ? 1 / found.bend : 0, grown = 1 + y;
    return {f.level,
            f.x,
            f.y * grown,
            f.xx + stiffness * per_x * per_x,
            (f.xy + stiffness * per_x * per_y) * grown,
            ((f.yy + stiffness * per_y * per_y) * grown + f.y) * grown};
  }
};

DATAWALL_END_DETAIL
