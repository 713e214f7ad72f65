// Among the runs that reach a target: the cheapest, the largest, the longest and their like.
#pragma once

#include "search.hpp"

DATAWALL_BEGIN_DETAIL

/// Above 0 while `loss` misses the target, and 0 once it is under it by less than the share `slack`. It is
/// near linear in the logarithm of compute or data: far from the floor, where the loss falls as a power, and
/// close to it, where the loss is a parabola.
constexpr double shortfall(double loss, double target, double floor, double slack) {
  if (!is_within(loss, 0, no_value)) loss = no_value;
  if (loss <= target && loss >= target * (1 - slack) && loss > floor * (1 + slack)) return 0;
  const auto height = [&](double x) {
    return ln(1 + power(clamped((x - floor) / (0.01 * target), 1e-40, 1e200), 0.5));
  };
  const double miss = magnitude(height(loss) - height(target));
  return greater(miss, 1e-20) * (loss > target ? 1 : -1);
}

/// The greatest distance, up to `room`, at which `value_at` is within `target`. At 0 it is `floor`.
template <class Function>
constexpr double furthest_reaching(Function value_at, double floor, double target, double room,
                                   double slack = 20 * search_slack, double stride = 0.5) {
  double found = 0;
  const auto spare = [&](double distance) {
    const double value = distance == 0 ? floor : value_at(distance);
    if (value <= target) found = greater(found, distance);
    return -shortfall(value, target, floor, slack);
  };
  first_reaching(spare, 0, room, stride, 1e3 * slack);
  return found;
}

/// The runs that have one value of a measure, such as the cost or the size.
struct Slice {
  Limits limits;
  double flops;
  bool on_edge;
};

/// The run within `target` whose `measure` is nearest to `end`. `slice_at` gives the runs of each measure.
/// It follows each valley outwards, and then looks along the whole slice for a lower one to follow.
template <class Law, class Measure, class SliceAt>
constexpr Valley furthest(const Regret<Law>& regret, const Valleys& valleys, double target, double end,
                          Measure measure, SliceAt slice_at) {
  const auto room_from = [&](const Valley& valley) { return magnitude(ln(end / measure(valley.run))); };
  const auto search = [&](const Valley& from, double distance) {
    const double start = measure(from.run);
    const Slice slice =
        slice_at(distance >= room_from(from) ? end : start * exp_of(end > start ? distance : -distance));
    return Search<Law>(regret, slice.limits, slice.flops, slice.on_edge);
  };
  target *= 1 - 1e-13;  // a search's values are estimates
  Valley found = valleys.items[0];
  for (const Valley& valley : valleys) {
    if (room_from(valley) < room_from(found) && valley.value <= target) found = valley;
  }
  for (int round = 0; round < 8; ++round) {
    const Valley start = found;
    const auto value_at = [&](double distance) {
      const Valley tried = search(start, distance).from(found.run);
      if (tried.value <= target && room_from(tried) <= room_from(found)) found = tried;
      return tried.value;
    };
    furthest_reaching(value_at, start.value, target, room_from(start));
    if (room_from(found) < 1e-9 || target < valleys.items[0].value) break;
    const Valley beyond = search(found, 1e-5).best();
    if (!(beyond.value < target)) break;
    found = beyond;
  }
  return found;
}

template <class Law>
constexpr Valley cheapest_run(const Regret<Law>& regret, const Limits& limits, const Valleys& valleys,
                              double target) {
  const auto cost = [&](const Choice& run) { return limits.flops(run); };
  const auto slice_at = [&](double flops) { return Slice{limits, flops, true}; };
  return furthest(regret, valleys, target, limits.least_flops(), cost, slice_at);
}

DATAWALL_END_DETAIL
