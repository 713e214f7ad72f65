// The lowest minimum, from many seeded starts.
#pragma once

#include "descent.hpp"

DATAWALL_BEGIN_DETAIL

/// SplitMix64 (Steele, Lea and Flood 2014). The standard distributions differ between libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  double between(double low, double high) {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return low + (high - low) * (static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-53);
  }

 private:
  std::uint64_t state_;
};

/// The point at `share` of the way through a range.
inline double part_way(const Range& range, double share) {
  return range.low > 0 ? range.low * exp_of(share * ln(range.high / range.low))
                       : range.low + share * (range.high - range.low);
}

inline double drawn_from(const Range& range, Random& random) {
  if (range.usual > 0) return range.usual * exp_of(random.between(-1, 0.7));
  if (range.is_decay()) return exp_of(random.between(-1, 6));
  if (range.high > 1e24 * range.low && range.logarithmic) return 1;
  // An exponent near the foot of its range makes a term that cannot be told from a constant.
  const double least = range.logarithmic || range.low <= 0 ? 0 : 0.3;
  const double first = random.between(least, 1);
  return part_way(range, (first + random.between(least, 1 - least / 2)) / 2);
}

/// Draws the free constants. Then it scales the coefficients until each term has a random share of the loss,
/// because a term that is too small to matter gives a descent no slope.
template <std::size_t room>
Point<room> random_start(const Descent<room>& descent, const Sample<room>& sample, Point<room> point,
                         Random& random) {
  Point<room> shares{};
  double all_shares = 0;
  const bool scales_all = random.between(0, 1) < 0.5;
  for (std::size_t i = 0; i < descent.size; ++i) {
    const Range& range = descent.range(i);
    if (!descent.free[i]) continue;
    point[i] = clamped(drawn_from(range, random), range.low, range.high);
    if (range.is_coefficient() && (scales_all || range.high > 1e24 * range.low))
      all_shares += shares[i] = exp_of(random.between(-2.5, 0));
  }
  point = descent.moved(point, {});
  for (int round = 0; round < 4 && all_shares > 0; ++round) {
    const Sums<room> sums = sample.sums(point, published_huber);
    double total = 0;  // the share of the loss that these coefficients move
    for (std::size_t i = 0; i < descent.size; ++i)
      total += shares[i] > 0 && is_count(sums.slopes[i]) ? sums.slopes[i] / sample.runs : 0;
    Point<room> step{};
    for (std::size_t i = 0; i < descent.size; ++i) {
      if (shares[i] == 0 || !is_within(sums.slopes[i], 1e-200, 1e50)) continue;
      step[i] = ln(shares[i] / all_shares * greater(total, 0.02) * sample.runs / sums.slopes[i]) -
                sums.residuals / sample.runs / greater(total, 0.5);
    }
    point = descent.moved(point, step);
    if (std::all_of(step.begin(), step.end(), [](double change) { return magnitude(change) < 1; })) break;
  }
  return point;
}

/// Where the descents from each start end, roughly.
template <std::size_t room>
std::vector<Minimum<room>> rough_minima(const Descent<room>& descent, const Sample<room>& sample,
                                        int starts) {
  const int fresh_starts = starts > 20 ? starts * 3 / 5 : starts;
  Random random(0);
  std::vector<Minimum<room>> found;
  for (int i = 0; i < starts; ++i) {
    Descent<room> drawn = descent;
    Point<room> start = descent.model->start;
    if (i >= fresh_starts) {  // from the best so far, with about half of its constants drawn again
      start = std::min_element(found.begin(), found.end())->point;
      for (bool& free : drawn.free) free = free && random.between(0, 1) < 0.5;
    }
    start = random_start(drawn, sample, start, random);
    // A wide Huber zone smooths the way. Half go without, because it also hides the narrow minima.
    if (i < fresh_starts && i % 2 == 0) start = descent.from(start, sample, 1e-3, 0.03).point;
    found.push_back(Descent<room>{descent.model, descent.free, &found}.from(start, sample, rough_tolerance));
  }
  return found;
}

/// Up to eight minima within `factor` of the lowest, in order. Each differs from those before it.
template <std::size_t room>
std::vector<Minimum<room>> distinct(const Descent<room>& descent, std::vector<Minimum<room>> minima,
                                    double factor) {
  std::stable_sort(minima.begin(), minima.end());
  require(is_finite(minima.front().objective), "the law gives these runs no finite loss");
  std::vector<Minimum<room>> kept;
  for (const Minimum<room>& minimum : minima) {
    if (minimum.objective > factor * minima.front().objective || kept.size() == 8) break;
    const auto is_other = [&](const auto& known) { return descent.differs(known.point, minimum.point); };
    if (std::all_of(kept.begin(), kept.end(), is_other)) kept.push_back(minimum);
  }
  return kept;
}

/// Descends to the very minimum. Then it sends each constant to an end of its range if that is no worse, and
/// descends again with it held there.
template <std::size_t room>
Minimum<room> finished(Descent<room> descent, const Sample<room>& sample, const Point<room>& start) {
  Minimum<room> minimum = descent.from(start, sample, fine_tolerance);
  for (std::size_t i = 0; i < descent.size && is_finite(minimum.objective); ++i) {
    const Range& range = descent.range(i);
    for (const double end : {range.at_high, range.at_low}) {
      if (!descent.free[i]) continue;
      Point<room> point = minimum.point;
      point[i] = end;
      point = descent.moved(point, {});
      const double at_end = descent.sums_at(point, sample).objective;
      if (!(at_end <= minimum.objective * (1 + 1e-9) + 1e-28)) continue;
      descent.free[i] = minimum.free[i] = false;
      // One that has no effect at all keeps its value.
      if (at_end != minimum.objective || range.is_decay() || (range.logarithmic && end == 0))
        minimum = descent.from(point, sample, fine_tolerance);
    }
  }
  return minimum;
}

DATAWALL_END_DETAIL
