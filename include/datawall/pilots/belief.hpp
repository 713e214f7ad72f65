// The doubt about a law's constants, and how much of it measuring a run removes.
#pragma once

#include "../fit/bootstrap.hpp"
#include "../presets.hpp"

DATAWALL_BEGIN_DETAIL

/// How far each constant is likely to be from its anchor's before any run is seen, as the standard deviation
/// of its logarithm. One that has no logarithm gets 0, and is held.
template <class Law>
Point<room_for<Law>> widths_of(const Law& anchor) {
  Point<room_for<Law>> widths{};
  if constexpr (std::is_same_v<Law, BoundedLaw>)
    widths = {0.1, 0.2, 0.4, 0.4, 0.15, 1, 0.7, 0.7, 1, 0.1, 0.25};
  if constexpr (std::is_same_v<Law, ShareLaw>) widths = {0.5, 0.7, 0.7, 0.2, 1.5, 1, 1, 0.2, 1.5, 0.5};
  const auto list = constants_of(anchor);
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (widths[i] == 0) widths[i] = range_of(list[i]).logarithmic ? 0.7 : 0.15;
    if (!is_count(list[i].value)) widths[i] = 0;
  }
  return widths;
}

template <class Law>
double unchecked_loss(const Point<room_for<Law>>& constants, const RunOf<Law>& run) {
  const Hooks<Law> hooks(with_constants<Law>(constants));
  return std::apply([&](auto... inputs) { return hooks.loss(inputs...); }, inputs_of(run));
}

/// The derivative of a run's ln(loss) in the logarithm of each constant.
template <class Law>
Point<room_for<Law>> slopes_of(const Law& law, const RunOf<Law>& run) {
  const auto constants = point_of(law);
  const double here = unchecked_loss<Law>(constants, run);
  Point<room_for<Law>> slopes{};
  for (std::size_t i = 0; i < size_of<Law>; ++i) {
    auto nudged = constants;
    nudged[i] *= 1 - 1e-6;
    if (is_count(constants[i])) slopes[i] = (1 - unchecked_loss<Law>(nudged, run) / here) * 1e6;
  }
  return slopes;
}

/// The slopes of ln(a's loss / b's).
template <class Law>
Point<room_for<Law>> slopes_between(const Law& law, const RunOf<Law>& a, const RunOf<Law>& b) {
  auto slopes = slopes_of(law, a);
  std::transform(slopes.begin(), slopes.end(), slopes_of(law, b).begin(), slopes.begin(), std::minus<>());
  return slopes;
}

/// Which constants are in the unit of the loss, so that doubling them doubles it: E, A and B in Chinchilla's
/// law. None, if a law has no such set. The set's slopes add up to 1 for every run, so least squares over
/// random runs finds it.
template <class Law, std::size_t room = room_for<Law>>
std::array<bool, room> constants_in_unit(const Law& law) {
  Matrix<room> products{};
  Point<room> in_set{}, doubled = point_of(law);
  Random random(0);
  RunOf<Law> run{};
  for (std::size_t probe = 0; probe < 4 * size_of<Law>; ++probe) {
    const double unique = exp_of(random.between(18, 25));
    run = {exp_of(random.between(16, 23)), unique, unique * exp_of(random.between(0, 5))};
    if constexpr (!std::is_same_v<RunOf<Law>, Run>) run.share = random.between(0.1, 1);
    const Point<room> slopes = slopes_of(law, run);
    for (std::size_t i = 0; i < room; ++i) {
      in_set[i] += slopes[i], products[i][i] += 1e-10;
      for (std::size_t j = i; j < room; ++j) products[i][j] += slopes[i] * slopes[j];
    }
  }
  if (!solve(products, in_set, room)) return {};
  std::array<bool, room> found{};
  for (std::size_t i = 0; i < room; ++i) found[i] = in_set[i] > 0.5, doubled[i] *= found[i] ? 2 : 1;
  return is_within(unchecked_loss<Law>(doubled, run) / loss(law, run), 2 - 1e-9, 2 + 1e-9)
             ? found
             : decltype(found){};
}

template <std::size_t room>
Point<room> times(const Matrix<room>& matrix, const Point<room>& x) {
  Point<room> result;
  for (std::size_t i = 0; i < room; ++i) result[i] = dot(matrix[i], x);
  return result;
}

/// The doubt about the constants, as the covariance of their logarithms. With ln(loss) taken as linear in
/// those, it depends on which runs are measured but not on their losses, so it can judge a pilot in advance.
template <std::size_t room>
struct Belief {
  Matrix<room> covariance{};

  explicit Belief(const Point<room>& widths) {
    for (std::size_t i = 0; i < room; ++i) covariance[i][i] = widths[i] * widths[i];
  }

  /// The doubt about a quantity that has these slopes.
  double variance(const Point<room>& slopes) const { return dot(times(covariance, slopes), slopes); }

  /// Takes in one measurement of such a quantity, by Kalman's update. A negative `noise_variance` forgets it.
  void learn(const Point<room>& slopes, double noise_variance) {
    const Point<room> gain = times(covariance, slopes);
    const double weight = 1 / (dot(gain, slopes) + noise_variance);
    for (std::size_t i = 0; i < room; ++i) {
      for (std::size_t j = 0; j < room; ++j) covariance[i][j] -= gain[i] * gain[j] * weight;
    }
  }
};

DATAWALL_END_DETAIL
