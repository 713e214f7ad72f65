// A mix's loss near one mix, as a sum of parabolas, and the tokens for which such a sum is lowest.
//
// Tokens are in units of the current total. x is the change in ln N, and y the change in the total.
#pragma once

#include "loss.hpp"

DATAWALL_BEGIN_DETAIL

/// A source's tokens `now`, of which some are from `earlier` phases, and how far one step may move them.
struct Stance {
  double now, unique, earlier, cap, least_share, most_share;
};

/// What a change in one source's tokens adds to the loss. There may be a kink at one epoch, so each side has
/// its own parabola, which starts at its point nearest to `now`. x and y add to the slopes of both.
struct Cost {
  double fresh_slope, fresh_bend, slope, bend, by_x, by_y;

  constexpr double of(const Stance& at, double tokens, double x, double y) const {
    const double fresh = lesser(tokens, at.unique) - lesser(at.now, at.unique);
    const double rest = tokens - at.now - fresh;
    return fresh * (fresh_slope + fresh * fresh_bend / 2) + rest * (slope + rest * bend / 2) +
           (fresh + rest) * (by_x * x + by_y * y);
  }

  constexpr void add(const Cost& other, double weight) {
    fresh_slope += weight * other.fresh_slope, fresh_bend += weight * other.fresh_bend;
    slope += weight * other.slope, bend += weight * other.bend;
    by_x += weight * other.by_x, by_y += weight * other.by_y;
  }

  /// Makes it convex, with `added` more bend.
  constexpr void stiffen(const Stance& at, double added) {
    fresh_bend = magnitude(fresh_bend) + added, bend = magnitude(bend) + added;
    if (at.now < at.unique) slope = greater(slope, fresh_slope + fresh_bend * (at.unique - at.now));
    if (at.now >= at.unique) fresh_slope = lesser(fresh_slope, slope + bend * (at.unique - at.now));
  }
};

/// The loss is `base` plus each source's cost.
template <class Costs>
struct MixModel {
  double value, x, xx, yy;
  Costs costs;

  constexpr double base(double dx, double dy) const {
    return value + dx * (x + dx * xx / 2) + dy * dy * yy / 2;
  }
};

/// A source's term depends on N, on its own tokens, and on T. A Taylor has two variables, so each pair takes
/// one evaluation. The model leaves out only how T bends the loss when tokens move between sources.
template <class Law, class Parts, class Values>
constexpr MixModel<OneEach<Cost, Parts>> model_of(const Law& law, const Parts& parts, double params,
                                                  const Values& tokens, double total) {
  const Estimate n = Estimate::with_log(params);
  const Estimate t = Estimate::with_log(useful_total<Estimate>(law, parts, tokens));
  const Whole<Taylor> both =
      whole_of(law, Taylor(n, params, 0, params, 0, 0), Taylor(t, 0, t.value, 0, 0, 0));
  const Taylor& f = both.fresh_loss;
  const Whole<Taylor> size_only{
      both.params, t.value, {f.level, f.x, 0, f.xx, 0, 0}, both.shortness.level.value};
  const Whole<Taylor> useful_only{
      {n, 0, 0, 0, 0, 0}, both.useful, {f.level, 0, f.y, 0, 0, f.yy}, both.shortness};
  Taylor sum;
  double growth = 0, crossed = 0;  // how fast T, and the loss's slope in T, grow with all the tokens
  auto costs = one_each<Cost>(parts);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Part part = parts[i];
    const double now = tokens[i];
    const Taylor more(now, total, 0, 0, 0, 0);
    sum = sum + term_of(law, part, both, Taylor(now), now >= part.unique_tokens);
    part.exposed = 0;  // the harm is costly to evaluate, and adds little to this one derivative
    const double by_useful = term_of(law, part, useful_only, more, now >= part.unique_tokens).xy;
    const double gain = useful_tokens(law, part, more, now >= part.unique_tokens).x / t.value;
    growth += gain * now / total, crossed += by_useful * now / total;
    costs[i] = {0, 0, 0, 0, gain, by_useful};  // kept here for the second pass, which needs the sums
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    const auto side = [&](double from, bool repeats) {
      const Taylor more(from, 0, total, 0, 0, 0);
      return term_of(law, part, size_only, more, repeats) +
             useful_tokens(law, part, more, repeats) * (sum.y / t.value);
    };
    const double epochs = tokens[i] / part.unique_tokens, gain = costs[i].by_x;
    const Taylor here = side(tokens[i], epochs >= 1);
    const Taylor there = epochs > 0.4 && epochs < 3 ? side(part.unique_tokens, epochs < 1) : here;
    const Taylor &first = epochs < 1 ? here : there, &later = epochs < 1 ? there : here;
    const double by_y = costs[i].by_y * growth + (sum.yy * growth + crossed) * gain;
    costs[i] = {first.y, first.yy, later.y, later.yy, here.xy + sum.xy * gain, by_y};
  }
  return {sum.level.value, sum.x, sum.xx, -growth * (sum.yy * growth + 2 * crossed), costs};
}

/// A model at the best shares for each size and length, which the plain planner descends as if it were a law.
/// Those shares come from a price: each source takes tokens until its next one would add that much loss.
template <class Model, class Stances, class Values>
struct Allotted {
  const Model& model;
  const Stances& stances;
  double log_params, total, earlier;
  double& price;   ///< the last call's, from which the next one starts
  Values& tokens;  ///< the last call's

  /// A function of the price that is lowest where the tokens fill the length: its slope is their excess.
  struct Demand : Slope {
    Taylor loss;            ///< only its derivatives in x and y, at this price
    double more_x, more_y;  ///< the tokens left to place, as x or y grows
  };

  constexpr Demand demand(double at, double x, double y) const {
    Demand sum{{price = at, -at * y, -y, 0},
               {0, model.x + model.xx * x, model.yy * y + at, model.xx, 0, model.yy},
               0,
               1};
    Taylor& f = sum.loss;
    for (std::size_t i = 0, count = stances.size(); i < count; ++i) {
      const Cost& cost = model.costs[i];
      const auto& [now, unique, seen, cap, least_share, most_share] = stances[i];
      const double left = at - cost.by_x * x - cost.by_y * y, phase = 1 + y - earlier;
      const double fresh = lesser(now, unique) + (left - cost.fresh_slope) / cost.fresh_bend;
      const double later = greater(now, unique) + (left - cost.slope) / cost.bend;
      const double wanted = fresh < unique ? fresh : greater(later, unique);
      const double least = seen + least_share * phase, most = seen + most_share * phase;
      const double got = tokens[i] = greater(lesser(lesser(wanted, most), cap), least), change = got - now;
      const double bend = got < unique ? cost.fresh_bend : cost.bend;
      // A free source moves with the price at `rate`. One on a limit of its share moves with y instead.
      const double rate = got == wanted && got != unique ? 1 / bend : 0;
      const double share = got == wanted ? 0 : got == least ? least_share : got == most ? most_share : 0;
      const double drift = share - cost.by_y * rate;
      sum.value += at * change - cost.of(stances[i], got, x, y), sum.slope += change, sum.bend += rate;
      sum.more_x += cost.by_x * rate, sum.more_y -= drift;
      f.x += cost.by_x * change,
          f.y += cost.by_y * change + share * bend * (got - (got < unique ? fresh : later));
      f.xx -= cost.by_x * cost.by_x * rate, f.xy += cost.by_x * drift;
      f.yy += cost.by_y * drift + share * (cost.by_y + share * bend);
    }
    return sum;
  }

  /// With its derivatives in ln N and ln D, in which the price moves too.
  constexpr Taylor loss(const Taylor& params, const Taylor& /*unique*/, const Taylor& length) const {
    const double x = Estimate::log(params.level).value - log_params, y = length.level.value / total - 1;
    const auto demand_at = [&](double at) { return demand(at, x, y); };
    const Demand met = descend(demand_at, -1e9, 1e9, price, 0.1, [](double /*value*/) { return 1e-15; }).best;
    if (price != met.at) demand(met.at, x, y);
    const Taylor& f = met.loss;
    const double stiffness = met.bend > 0 ? 1 / met.bend : 0, grown = 1 + y;
    const double xx = f.xx + stiffness * met.more_x * met.more_x,
                 xy = f.xy + stiffness * met.more_x * met.more_y;
    const double yy = f.yy + stiffness * met.more_y * met.more_y;
    return {model.base(x, y) - met.value, f.x, f.y * grown, xx, xy * grown, (yy * grown + f.y) * grown};
  }
};

DATAWALL_END_DETAIL
