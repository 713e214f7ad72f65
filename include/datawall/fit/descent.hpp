// The nearest minimum of the objective, by damped Gauss-Newton steps.
//
// With a Huber width of 1e-3 the objective is close to a sum of absolute values. Full damping is reweighted
// least squares, which is safe but slow; none is Newton's method on the few runs in the quadratic zone.
#pragma once

#include "objective.hpp"

DATAWALL_BEGIN_DETAIL

template <std::size_t room>
struct Minimum {
  Point<room> point;
  double objective;
  bool converged;
  std::array<bool, room> free;  ///< the constants that could move on the way here

  bool operator<(const Minimum& other) const { return objective < other.objective; }
};

/// One step of Gaussian elimination. A symmetric, positive definite matrix needs no pivoting, and only its
/// upper half. Row i is left divided by its pivot.
template <std::size_t room>
void eliminate(Matrix<room>& matrix, std::size_t i, std::size_t size) {
  const double inverse = 1 / matrix[i][i];
  for (std::size_t row = i + 1; row < size; ++row) {
    const double factor = matrix[i][row] * inverse;
    for (std::size_t column = row; column < size; ++column) matrix[row][column] -= factor * matrix[i][column];
    matrix[i][row] = factor;
  }
}

/// In place. False if the matrix is not positive definite.
template <std::size_t room>
bool solve(Matrix<room>& matrix, Point<room>& x, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    if (!(matrix[i][i] > 1e-200)) return false;
    eliminate(matrix, i, size);
    for (std::size_t row = i + 1; row < size; ++row) x[row] -= matrix[i][row] * x[i];
    x[i] /= matrix[i][i];
  }
  for (std::size_t i = size; i-- > 0;) {
    if (!is_finite(x[i])) return false;
    for (std::size_t row = 0; row < i; ++row) x[row] -= matrix[row][i] * x[i];
  }
  return true;
}

/// Minima within this factor of the lowest are its rivals.
inline constexpr double rival_factor = 1.01;
inline constexpr double rough_tolerance = 1e-6, fine_tolerance = 1e-13;

template <std::size_t room>
struct Descent {
  const Model<room>* model;
  std::array<bool, room> free;
  const std::vector<Minimum<room>>* known = nullptr;  ///< minima that need not be reached again
  std::size_t size = model->size;

  const Range& range(std::size_t i) const { return model->ranges[i]; }

  /// Whether some constant differs by more than a few percent. A coefficient swings with its exponent, so it
  /// may differ by more.
  bool differs(const Point<room>& a, const Point<room>& b) const {
    for (std::size_t i = 0; i < size; ++i) {
      const double slack = range(i).is_coefficient() && range(i).at_low > 0 ? 0.25 : 0.05;
      if (magnitude(a[i] - b[i]) > slack * greater(magnitude(a[i]), magnitude(b[i]))) return true;
    }
    return false;
  }

  /// Whether the point is close to a known minimum, and only just above it.
  bool is_known(const Point<room>& point, double objective) const {
    return known != nullptr && std::any_of(known->begin(), known->end(), [&](const Minimum<room>& minimum) {
             return minimum.converged && objective >= minimum.objective &&
                    objective < rival_factor * minimum.objective && !differs(point, minimum.point);
           });
  }

  /// The free constants moved by `step`, and kept within their ranges.
  Point<room> moved(Point<room> point, const Point<room>& step) const {
    for (std::size_t i = 0; i < size; ++i) {
      if (!free[i] || step[i] == 0) continue;
      const double from = clamped(point[i], range(i).low, range(i).high);
      point[i] = clamped(range(i).logarithmic ? from * exp_of(step[i]) : from + step[i], range(i).low,
                         range(i).high);
    }
    if (model->follower < size) point[model->follower] = point[model->leader];
    return point;
  }

  /// The runs' sums, with the pulls added.
  Sums<room> sums_at(const Point<room>& point, const Sample<room>& sample,
                     double huber = published_huber) const {
    Sums<room> sums = sample.sums(point, huber);
    for (std::size_t i = 0; i < size && is_finite(sums.objective); ++i) {
      if (model->pulls[i] == 0) continue;
      const double distance = ln(clamped(point[i], 1e-100, 1e100) / model->centres[i]);
      const double slope = range(i).logarithmic ? 1 : 1 / greater(point[i], 1e-9);
      sums.objective += model->pulls[i] * distance * distance / 2;
      sums.gradient[i] += model->pulls[i] * distance * slope;
      sums.inner[i][i] += model->pulls[i] * slope * slope;
    }
    return sums;
  }

  /// It leaves alone the constants that are held or would leave their range, and moves none by more than
  /// `longest` strides. Empty if it cannot be solved for.
  std::optional<Point<room>> step_from(const Point<room>& point, const Sums<room>& sums, double damping,
                                       double longest) const {
    const double stiffness = 1e-6 * damping * sums.stiffness + 1e-100;  // against a change in any constant
    std::array<bool, room> moves = free;
    Point<room> step{};
    for (bool blocked = true; blocked;) {  // each round holds one more constant at the end of its range
      Matrix<room> matrix;
      for (std::size_t a = 0; a < size; ++a) {
        step[a] = moves[a] ? -sums.gradient[a] : 0;
        for (std::size_t b = a; b < size; ++b)
          matrix[a][b] = moves[a] && moves[b] ? sums.inner[a][b] + damping * sums.outer[a][b] : 0;
        matrix[a][a] += stiffness / (range(a).stride * range(a).stride);
      }
      if (!solve(matrix, step, size)) return std::nullopt;
      blocked = false;
      for (std::size_t i = 0; i < size && !blocked; ++i) {
        blocked = step[i] < 0 ? point[i] <= range(i).low : step[i] > 0 && point[i] >= range(i).high;
        if (blocked) moves[i] = false;
      }
    }
    double shrink = 1;
    for (std::size_t i = 0; i < size; ++i)
      shrink = lesser(shrink, longest * range(i).stride / greater(magnitude(step[i]), 1e-100));
    for (double& change : step) change *= shrink;
    return step;
  }

  /// It stops where no step promises more than `tolerance` of the objective.
  Minimum<room> from(Point<room> point, const Sample<room>& sample, double tolerance,
                     double huber = published_huber, double longest = 1) const {
    Sums<room> sums = sums_at(point, sample, huber);
    if (!is_finite(sums.objective)) return {point, unlimited, false, free};
    const double negligible = 1e-30 * static_cast<double>(sample.weights.size());
    double damping = 1;
    bool failed_last = false;
    for (int count = 0; count < (tolerance > 1e-8 ? 100 : 2000); ++count) {
      const auto step = step_from(point, sums, damping, longest);
      const double promise = step ? -dot(sums.gradient, *step) : unlimited;  // the fall, to first order
      if (promise <= tolerance * sums.objective + negligible) {
        if (failed_last || damping < 1e-5) return {point, sums.objective, true, free};
        damping *= 0.03;  // the damping itself may be what holds the step back
        continue;
      }
      const Point<room> next = step ? moved(point, *step) : point;
      const Sums<room> there = sums_at(next, sample, huber);
      const double fall = is_finite(there.objective) ? sums.objective - there.objective : 0;
      failed_last = !(fall > 0);
      if (failed_last) {
        damping = lesser(damping * 6, 1e30);
        continue;
      }
      damping = greater(damping * (fall > 0.4 * promise ? 0.3 : fall > 0.1 * promise ? 1 : 2), 1e-12);
      point = next;
      sums = there;
      if (is_known(point, sums.objective)) break;
    }
    return {point, sums.objective, false, free};
  }
};

DATAWALL_END_DETAIL
