// The lowest minimum, from many seeded starts.
#pragma once

#include "starts.hpp"

DATAWALL_BEGIN_DETAIL

template <std::size_t size>
bool is_lower(const Minimum<size>& a, const Minimum<size>& b) {
  return a.objective < b.objective;
}

inline constexpr double rough_tolerance = 1e-6;
inline constexpr double fine_tolerance = 1e-13;
/// Minima within this factor of the lowest are its rivals.
inline constexpr double rival_factor = 1.01;

/// A minimum, and the constants that did not run off on the way to it.
template <std::size_t size>
struct Ending : Minimum<size> {
  std::array<bool, size> free;
};

/// Sends each constant to an end of its range if that is no worse, and descends again with it held there.
template <std::size_t size>
Ending<size> with_runaways_ended(Descent<size> descent, const Sample<size>& sample, Minimum<size> minimum) {
  for (std::size_t i = 0; i < size; ++i) {
    const Range& range = descent.range(i);
    for (const double end : {range.at_high, range.at_low}) {
      if (!descent.free[i]) continue;
      Point<size> point = minimum.point;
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
template <std::size_t size>
std::vector<Minimum<size>> search(const Descent<size>& descent, const Point<size>& held,
                                  const Sample<size>& few, const Sample<size>& all, int starts) {
  const int fresh_starts = starts > 20 ? starts * 3 / 5 : starts;
  Random random(0);
  std::vector<Minimum<size>> rough;
  Descent<size> once = descent;
  once.known = &rough;
  for (int i = 0; i < fresh_starts; ++i) {
    Point<size> start = random_start(descent, few, held, random);
    // A wide Huber zone smooths the way. Half go without, because it also hides the narrow minima.
    if (i % 2 == 0) start = descent.from(start, few, 1e-3, 0.03).point;
    rough.push_back(once.from(start, few, rough_tolerance));
  }
  // Then from the best so far, with about half of its constants drawn again.
  for (int i = fresh_starts; i < starts; ++i) {
    const Point<size> best = std::min_element(rough.begin(), rough.end(), is_lower<size>)->point;
    Descent<size> some = descent;
    for (bool& free : some.free) free = free && random.between(0, 1) < 0.5;
    rough.push_back(once.from(random_start(some, few, best, random), few, rough_tolerance));
  }
  std::stable_sort(rough.begin(), rough.end(), is_lower<size>);

  std::vector<Minimum<size>> found;
  std::vector<Point<size>> tried;
  for (const Minimum<size>& candidate : rough) {
    if (candidate.objective > rough.front().objective * 1.05 || tried.size() == 8) break;
    const auto is_other = [&](const Point<size>& point) { return descent.differs(point, candidate.point); };
    if (!std::all_of(tried.begin(), tried.end(), is_other)) continue;
    tried.push_back(candidate.point);
    found.push_back(descent.from(candidate.point, all, fine_tolerance));
  }
  std::stable_sort(found.begin(), found.end(), is_lower<size>);
  return found;
}

DATAWALL_END_DETAIL
