// The nearest minimum of a function of one number, which may have kinks.
#pragma once

#include "roots.hpp"

DATAWALL_BEGIN_DETAIL

/// A search stops when it could gain no more than this share of the value.
inline constexpr double search_slack = 1e-11;
/// Stands for the value where a function has none.
inline constexpr double no_value = 1e150;

/// A function's value at a point, and its first two derivatives there.
struct Slope {
  double at, value, slope, bend;
};

/// The lowest sample found. If it is at a kink, `across` is the nearest one on the kink's other side.
template <class Sample>
struct Floor {
  Sample best, across;
  bool at_kink;
};

/// How far from `here` its parabola meets that of `there`, which slopes the other way.
constexpr double distance_to_kink(const Slope& here, const Slope& there) {
  const double width = there.at - here.at;
  const double step = (there.value - here.value - there.slope * width) / (here.slope - there.slope);
  const double back = step - width;
  const double closing = here.slope - there.slope + here.bend * step - there.bend * back;
  const double gap = (here.bend * step * step - there.bend * back * back) / 2;
  return (magnitude(gap) < 0.25 * magnitude(closing * width) ? step - gap / closing : step) / width *
         magnitude(width);
}

/// Goes downhill from `start`, within [low, high]: by Newton's method, in strides that grow while they
/// succeed, and to the meeting point of two sides where that fails. `sample_at` gives a Slope or more.
/// It stops once a step would gain less than `slack_at(value)`.
template <class Function, class Slack>
constexpr auto descend(Function sample_at, double low, double high, double start, double stride,
                       Slack slack_at) {
  using Sample = decltype(sample_at(start));
  Sample best = sample_at(clamped(start, low, high));
  Sample ends[2] = {best, best};  // the nearest higher samples on each side, or `best` itself if none
  bool closed[2] = {false, false};
  double boldness = 1;  // grows while steps towards a kink fall short of it
  for (int count = 0; count < 60 && best.value < no_value; ++count) {
    const int side = best.slope < 0 ? 1 : 0;
    const Sample& end = ends[side];
    const double goal = closed[side] ? end.at : side == 1 ? high : low;
    const double room = magnitude(goal - best.at), fall = magnitude(best.slope), slack = slack_at(best.value);
    double step = fall < best.bend * stride ? fall / best.bend : stride;
    if (fall * step <= 2 * slack || (!closed[side] && room == 0)) break;
    if (closed[side]) {
      const bool is_opposed = end.slope * best.slope < 0;
      if (fall * room <= slack || room < 1e-13) return Floor<Sample>{best, end, is_opposed};
      // In a smooth valley the slope turns about as fast as the bends say.
      const bool is_kinked = magnitude(end.slope) + fall > 2 * room * greater(best.bend, end.bend);
      const double kink = is_opposed ? distance_to_kink(best, end) : room / 2;
      if (is_opposed && is_kinked && room < 1e-3 && fall * kink <= slack)
        return Floor<Sample>{best, end, true};
      if (step > 0.9 * room || (is_kinked && kink < step))
        step = clamped(kink, room * lesser(boldness * (room < 1e-3 ? 1e-3 : 0.02), 0.5),
                       room * (room < 1e-3 ? 0.999 : 0.9));
    }
    const Sample next = sample_at(step >= room ? goal : best.at + (side == 1 ? step : -step));
    boldness = closed[side] && next.slope * best.slope > 0 ? 4 * boldness : 1;
    if (next.value < best.value) {
      ends[1 - side] = best, closed[1 - side] = true, best = next;
      stride = greater(stride, 2 * step);
    } else {
      ends[side] = next, closed[side] = true;
    }
  }
  return Floor<Sample>{best, best, false};
}

DATAWALL_END_DETAIL
