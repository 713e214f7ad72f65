// The lowest minimum, from many seeded starts.
#pragma once

#include "starts.hpp"

DATAWALL_BEGIN_DETAIL

template <std::size_t room>
bool is_lower(const Minimum<room>& a, const Minimum<room>& b) {
  return a.objective < b.objective;
}

inline constexpr double rough_tolerance = 1e-6;
inline constexpr double fine_tolerance = 1e-13;

/// A minimum, and the constants that did not run off on the way to it.
template <std::size_t room>
struct Ending : Minimum<room> {
  std::array<bool, room> free;
};

/// Sends each constant to an end of its range if that is no worse, and descends again with it held there.
template <std::size_t room>
Ending<room> with_runaways_ended(Descent<room> descent, const Sample<room>& sample, Minimum<room> minimum) {
  for (std::size_t i = 0; i < descent.size; ++i) {
    const Range& range = descent.range(i);
    for (const double end : {range.at_high, range.at_low}) {
      if (!descent.free[i]) continue;
      Point<room> point = minimum.point;
      point[i] = end;
      point = descent.moved(point, {});
      const double at_end = descent.sums_at(point, sample).objective;
      if (!(at_end <= minimum.objective * (1 + 1e-9) + 1e-28)) continue;
      descent.free[i] = false;
      // One that has no effect at all keeps its value.
      if (at_end != minimum.objective || range.is_decay() || (range.logarithmic && end == 0))
        minimum = descent.from(point, sample, fine_tolerance);
    }
  }
  return {minimum, descent.free};
}

/// Distinct minima, the lowest first. `few` is a part of the runs, on which the starts are tried.
template <std::size_t room>
std::vector<Minimum<room>> search(const Descent<room>& descent, const Point<room>& held,
                                  const Sample<room>& few, const Sample<room>& all, int starts) {
  const int fresh_starts = starts > 20 ? starts * 3 / 5 : starts;
  Random random(0);
  std::vector<Minimum<room>> rough;
  Descent<room> once = descent;
  once.known = &rough;
  for (int i = 0; i < fresh_starts; ++i) {
    Point<room> start = random_start(descent, few, held, random);
    // A wide Huber zone smooths the way. Half go without, because it also hides the narrow minima.
    if (i % 2 == 0) start = descent.from(start, few, 1e-3, 0.03).point;
    rough.push_back(once.from(start, few, rough_tolerance));
  }
  // Then from the best so far, with about half of its constants drawn again.
  for (int i = fresh_starts; i < starts; ++i) {
    const Point<room> best = std::min_element(rough.begin(), rough.end(), is_lower<room>)->point;
    Descent<room> some = descent;
    for (bool& free : some.free) free = free && random.between(0, 1) < 0.5;
    rough.push_back(once.from(random_start(some, few, best, random), few, rough_tolerance));
  }
  std::stable_sort(rough.begin(), rough.end(), is_lower<room>);

  std::vector<Minimum<room>> found;
  std::vector<Point<room>> tried;
  for (const Minimum<room>& candidate : rough) {
    if (candidate.objective > rough.front().objective * 1.05 || tried.size() == 8) break;
    const auto is_other = [&](const Point<room>& point) { return descent.differs(point, candidate.point); };
    if (!std::all_of(tried.begin(), tried.end(), is_other)) continue;
    tried.push_back(candidate.point);
    found.push_back(descent.from(candidate.point, all, fine_tolerance));
  }
  std::stable_sort(found.begin(), found.end(), is_lower<room>);
  return found;
}

DATAWALL_END_DETAIL
