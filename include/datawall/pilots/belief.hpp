// What is believed about a law's constants: a normal distribution over their logarithms.
#pragma once

#include <numeric>

#include "../fit/bootstrap.hpp"
#include "../fit/comparison.hpp"
#include "../presets.hpp"

DATAWALL_BEGIN_DETAIL

/// Whether a law's hooks give its own `widths`, as in hooks/own.hpp.
template <class Law, class = void>
inline constexpr bool has_widths = false;
template <class Law>
inline constexpr bool has_widths<Law, std::void_t<decltype(Hooks<Law>::widths)>> = true;

/// How far each constant may be from its anchor's before any run is seen, and which ones scale with the loss.
template <class Law>
struct Prior {
  static constexpr std::size_t size = size_of<Law>, room = room_for<Law>;
  Point<room> widths{};              ///< standard deviations of the logarithms, or 0 if held
  std::array<bool, room> in_unit{};  ///< the constants that double when the loss is counted in half the unit
  bool has_unit = false;             ///< whether the law has such a set
  FitOptions held;                   ///< the constants that have no logarithm

  explicit Prior(const Law& anchor) {
    const auto list = constants_of(anchor);
    for (std::size_t i = 0; i < size; ++i) {
      widths[i] = range_of(list[i]).logarithmic ? 0.7 : 0.15;
      if constexpr (has_widths<Law>) widths[i] = Hooks<Law>::widths[i];
      if (!is_count(list[i].value)) widths[i] = 0, held = held.hold(list[i].name, list[i].value);
    }
    find_unit(anchor);
  }

  /// The constants that give `unit` times the loss.
  Point<room> scaled(Point<room> point, double unit) const {
    for (std::size_t i = 0; i < size; ++i) point[i] *= in_unit[i] ? unit : 1;
    return point;
  }

  /// The derivative of ln(loss) in the logarithm of each constant.
  Point<room> slopes(const Law& law, const RunOf<Law>& run) const {
    const double here = unchecked_loss(law, run);
    const Point<room> constants = point_of(law);
    Point<room> result{};
    for (std::size_t i = 0; i < size; ++i) {
      Point<room> point = constants;
      point[i] *= 1 - 1e-6;
      if (widths[i] > 0) result[i] = (1 - unchecked_loss(with_constants<Law>(point), run) / here) * 1e6;
    }
    return result;
  }

 private:
  static double unchecked_loss(const Law& law, const RunOf<Law>& run) {
    return std::apply([&](auto... inputs) { return Hooks<Law>(law).loss(inputs...); }, inputs_of(run));
  }

  /// Finds `in_unit`: E, A and B, in Chinchilla's law. If scaling a set of constants scales the loss, their
  /// slopes add up to 1 for any run. Least squares over random runs finds such a set, and doubling it checks
  /// it.
  void find_unit(const Law& anchor) {
    Matrix<room> products{};
    Point<room> sums{};
    Random random(0);
    RunOf<Law> run{};
    for (std::size_t probe = 0; probe < 4 * size; ++probe) {
      const double unique = exp_of(random.between(18, 25));
      run = {exp_of(random.between(16, 23)), unique, unique * exp_of(random.between(0, 5))};
      if constexpr (!std::is_same_v<RunOf<Law>, Run>) run.share = random.between(0.1, 1);
      const Point<room> row = slopes(anchor, run);
      for (std::size_t i = 0; i < size; ++i) {
        sums[i] += row[i], products[i][i] += 1e-10;
        for (std::size_t j = 0; j < size; ++j) products[i][j] += row[i] * row[j];
      }
    }
    if (!solve(products, sums, size)) return;
    for (std::size_t i = 0; i < size; ++i) in_unit[i] = sums[i] > 0.5;
    const Law doubled = with_constants<Law>(scaled(point_of(anchor), 2));
    const double factor = unchecked_loss(doubled, run) / loss(anchor, run);
    has_unit = is_within(factor, 2 - 1e-9, 2 + 1e-9);
  }
};

template <std::size_t room>
double dot(const Point<room>& a, const Point<room>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <std::size_t room>
Point<room> times(const Matrix<room>& matrix, const Point<room>& x) {
  Point<room> result;
  for (std::size_t i = 0; i < room; ++i) result[i] = dot(matrix[i], x);
  return result;
}

/// The covariance of the constants' logarithms, with ln(loss) taken as linear in them. It depends on which
/// runs are measured but not on their losses, so it can judge a pilot before it is run.
template <std::size_t room>
struct Belief {
  Matrix<room> covariance{};

  explicit Belief(const Point<room>& widths) {
    for (std::size_t i = 0; i < room; ++i) covariance[i][i] = widths[i] * widths[i];
  }

  /// Of a quantity that has these slopes.
  double variance(const Point<room>& slopes) const { return dot(times(covariance, slopes), slopes); }

  /// Kalman's update, for a measurement of such a quantity. The same with -noise_variance takes it back.
  void learn(const Point<room>& slopes, double noise_variance) {
    const Point<room> gain = times(covariance, slopes);
    const double weight = 1 / (dot(gain, slopes) + noise_variance);
    for (std::size_t i = 0; i < room; ++i) {
      for (std::size_t j = 0; j < room; ++j) covariance[i][j] -= gain[i] * gain[j] * weight;
    }
  }
};

DATAWALL_END_DETAIL
