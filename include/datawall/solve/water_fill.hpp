// Water-filling: raises one level until amounts that grow with it add up to a total.
#pragma once

#include <initializer_list>

#include "../math/functions.hpp"

DATAWALL_BEGIN_DETAIL

/// A sum whose error does not grow with the number of terms.
class Sum {
 public:
  constexpr void add(double term) {
    const double next = scalar::fenced(sum_ + term);
    lost_ += scalar::fenced(greater(sum_, term) - next) + lesser(sum_, term);
    sum_ = next;
  }
  constexpr double total() const { return sum_ + lost_; }

 private:
  double sum_ = 0, lost_ = 0;
};

/// Nothing below the level `start`, anything up to `jump` at it, and then growing at `rate` to `limit` at
/// `end`. Ramps that jump at the same level share in proportion to `size`.
struct Ramp {
  double start, jump, rate, size, limit = unlimited, end = unlimited;

  static constexpr Ramp proportional(double size) { return {0, 0, size, size}; }
  /// It gets only what no other ramp has room for.
  static constexpr Ramp last(double size) { return {1e250, unlimited, 1, size}; }

  /// The next `room` after the amount `least`.
  constexpr Ramp after(double least, double room) const {
    const double step = jump <= least ? 0 : lesser(jump - least, room);
    const double from = least > jump ? start + (least - jump) / rate : start;
    return {from, step, rate, size, room, from + (room - step) / rate};
  }

  constexpr double above(double level) const {
    return level >= end ? limit : level < start ? 0 : lesser(jump + rate * (level - start), limit);
  }
  constexpr double below(double level) const { return level <= start ? 0 : above(level); }
  constexpr bool grows_at(double level) const { return start <= level && level < end; }
};

/// The highest level that the total reaches, with no ramp's corner between it and the answer. Each pass
/// splits those left at their mean, which takes about log n passes and needs no sort. Skewed levels halve in
/// range instead, so the passes are bounded.
template <class Ramps>
constexpr double last_corner(const Ramps& ramps, double total) {
  double low = -unlimited;
  double high = unlimited;
  for (double level = 0;;) {
    struct Corners {
      double sum, count, least, most;
    } sides[2]{{0, 0, unlimited, -unlimited}, {0, 0, unlimited, -unlimited}};
    double amount = 0;
    for (const Ramp& ramp : ramps) {
      amount += ramp.below(level);
      for (const double corner : {ramp.start, ramp.limit < total ? ramp.end : unlimited}) {
        if (corner <= low || corner >= high || corner == level) continue;
        Corners& side = sides[corner > level ? 1 : 0];
        side = {side.sum + corner, side.count + 1, lesser(side.least, corner), greater(side.most, corner)};
      }
    }
    (amount <= total ? low : high) = level;
    const Corners& left = sides[amount <= total ? 1 : 0];
    if (left.count == 0) return low;
    level = clamped(left.sum / left.count, left.least, left.most);
  }
}

/// The limits must add up to `total` or more. It adds to the amounts, and overwrites the ramps.
template <class Ramps, class Amounts>
constexpr void water_fill(Ramps& ramps, double total, Amounts& amounts, bool ties_possible = true) {
  const double level = last_corner(ramps, total);
  Sum below, above, rate;
  for (const Ramp& ramp : ramps) {
    below.add(ramp.below(level));
    above.add(ramp.above(level));
    if (ramp.grows_at(level)) rate.add(ramp.rate);
  }
  const bool tied = ties_possible && above.total() > total && above.total() > below.total();
  const double rest = greater(total - (tied ? below : above).total(), 0);
  for (std::size_t i = 0; i < ramps.size(); ++i) {
    Ramp& one = ramps[i];
    if (tied) {
      amounts[i] += one.below(level);
      one = Ramp::proportional(one.size).after(amounts[i], one.above(level) - one.below(level));
    } else {
      amounts[i] +=
          lesser(one.above(level) + (one.grows_at(level) ? rest * (one.rate / rate.total()) : 0), one.limit);
    }
  }
  if (tied) water_fill(ramps, rest, amounts, false);
}

DATAWALL_END_DETAIL
