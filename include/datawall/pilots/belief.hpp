// What is believed about a law's constants: a normal distribution over their logarithms.
#pragma once

#include "../fit/bootstrap.hpp"
#include "../fit/comparison.hpp"
#include "../presets.hpp"

DATAWALL_BEGIN_DETAIL

/// What a law's hooks may add for a calibration. docs/pilots.md says how those, and the other settings in
/// this folder, were chosen.
template <class Law, class = void>
inline constexpr bool has_widths = false;
template <class Law>
inline constexpr bool has_widths<Law, std::void_t<decltype(Hooks<Law>::widths)>> = true;
template <class Law, class = void>
inline constexpr bool has_wary = false;
template <class Law>
inline constexpr bool has_wary<Law, std::void_t<decltype(&Hooks<Law>::wary)>> = true;

/// Before any run.
template <class Law>
struct Prior {
  static constexpr std::size_t size = size_of<Law>;
  Point<size> widths{};              ///< 0 for a constant that is held: one that has no logarithm
  std::array<bool, size> in_unit{};  ///< the constants that carry the unit of the loss
  bool has_unit = false;             ///< whether any do

  explicit Prior(const Law& anchor) {
    const auto list = constants_of(anchor);
    for (std::size_t i = 0; i < size; ++i) {
      if (!is_count(list[i].value)) continue;
      widths[i] = range_of(list[i]).logarithmic ? 0.7 : 0.15;
      if constexpr (has_widths<Law>) widths[i] = Hooks<Law>::widths[i];
    }
    find_unit(anchor);
  }

  Point<size> scaled(Point<size> point, double unit) const {
    for (std::size_t i = 0; i < size; ++i) point[i] *= in_unit[i] ? unit : 1;
    return point;
  }

  /// Of ln(loss), in the logarithm of each constant.
  Point<size> slopes(const Law& law, const RunOf<Law>& run) const {
    const double here = unchecked_loss(law, run);
    Point<size> result{};
    for (std::size_t i = 0; i < size; ++i) {
      Point<size> point = point_of(law);
      point[i] *= 1 - 1e-6;
      if (widths[i] > 0) result[i] = (1 - unchecked_loss(with_constants<Law>(point), run) / here) * 1e6;
    }
    return result;
  }

 private:
  static double unchecked_loss(const Law& law, const RunOf<Law>& run) {
    return std::apply([&](auto... inputs) { return Hooks<Law>(law).loss(inputs...); }, inputs_of(run));
  }

  /// Their slopes add up to 1 for every run. Least squares proposes them, and doubling them is the check.
  void find_unit(const Law& anchor) {
    std::array<Point<size>, size> products{};
    Point<size> sums{};
    Random random(0);
    RunOf<Law> run{};
    for (std::size_t probe = 0; probe < 4 * size; ++probe) {
      const double unique = exp_of(random.between(18, 25));
      run = {exp_of(random.between(16, 23)), unique, unique * exp_of(random.between(0, 5))};
      if constexpr (!std::is_same_v<RunOf<Law>, Run>) run.share = random.between(0.1, 1);
      const Point<size> row = slopes(anchor, run);
      for (std::size_t i = 0; i < size; ++i) {
        sums[i] += row[i], products[i][i] += 1e-10;
        for (std::size_t j = 0; j < size; ++j) products[i][j] += row[i] * row[j];
      }
    }
    if (!Descent<size>::solve(products, sums)) return;
    for (std::size_t i = 0; i < size; ++i) in_unit[i] = sums[i] > 0.5;
    const Law doubled = with_constants<Law>(scaled(point_of(anchor), 2));
    const double factor = unchecked_loss(doubled, run) / loss(anchor, run);
    has_unit = is_within(factor, 2 - 1e-9, 2 + 1e-9);
  }
};

/// The covariance, with the law taken as linear in the logarithms. It needs the runs but not their losses.
template <std::size_t size>
struct Belief {
  std::array<Point<size>, size> covariance{};

  template <class Law>
  explicit Belief(const Prior<Law>& prior) {
    for (std::size_t i = 0; i < size; ++i) covariance[i][i] = prior.widths[i] * prior.widths[i];
  }

  static double dot(const Point<size>& a, const Point<size>& b) {
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i) sum += a[i] * b[i];
    return sum;
  }
  /// The covariance of each constant with a quantity that has these slopes.
  Point<size> along(const Point<size>& slopes) const {
    Point<size> result;
    for (std::size_t i = 0; i < size; ++i) result[i] = dot(covariance[i], slopes);
    return result;
  }
  double variance(const Point<size>& slopes) const { return dot(along(slopes), slopes); }

  /// Kalman's update, for a measurement of such a quantity.
  void learn(const Point<size>& slopes, double noise) {
    const Point<size> gain = along(slopes);
    const double weight = 1 / (dot(gain, slopes) + noise * noise);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) covariance[i][j] -= gain[i] * gain[j] * weight;
    }
  }
};

DATAWALL_END_DETAIL
