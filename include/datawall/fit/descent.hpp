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
};

/// Gaussian elimination in place. A symmetric, positive definite matrix needs no pivoting, and only its upper
/// half. False if it is not one.
template <std::size_t room>
bool solve(Matrix<room>& matrix, Point<room>& x, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    if (!(matrix[i][i] > 1e-200)) return false;
    matrix[i][i] = 1 / matrix[i][i];
    for (std::size_t row = i + 1; row < size; ++row) {
      const double factor = matrix[i][row] * matrix[i][i];
      for (std::size_t column = row; column < size; ++column)
        matrix[row][column] -= factor * matrix[i][column];
      x[row] -= factor * x[i];
    }
  }
  for (std::size_t i = size; i-- > 0;) {
    x[i] *= matrix[i][i];
    if (!is_finite(x[i])) return false;
    for (std::size_t row = 0; row < i; ++row) x[row] -= matrix[row][i] * x[i];
  }
  return true;
}

/// Minima within this factor of the lowest are its rivals.
inline constexpr double rival_factor = 1.01;

template <std::size_t room>
struct Descent {
  using Vector = Point<room>;

  const Model<room>* model;
  std::array<bool, room> free;
  const std::vector<Minimum<room>>* known = nullptr;  ///< minima that need not be reached again
  std::size_t size = model->size;

  const Range& range(std::size_t i) const { return model->ranges[i]; }

  /// Whether some constant differs by more than a few percent. A coefficient swings with its exponent, so it
  /// may differ by more.
  bool differs(const Vector& a, const Vector& b) const {
    for (std::size_t i = 0; i < size; ++i) {
      const double slack = range(i).is_coefficient() && range(i).at_low > 0 ? 0.25 : 0.05;
      if (magnitude(a[i] - b[i]) > slack * greater(magnitude(a[i]), magnitude(b[i]))) return true;
    }
    return false;
  }

  /// Whether the point is close to a known minimum, and only just above it.
  bool is_known(const Vector& point, double objective) const {
    return known != nullptr && std::any_of(known->begin(), known->end(), [&](const Minimum<room>& minimum) {
             return minimum.converged && objective >= minimum.objective &&
                    objective < rival_factor * minimum.objective && !differs(point, minimum.point);
           });
  }

  /// The free constants moved by `step`, and kept within their ranges.
  Vector moved(Vector point, const Vector& step) const {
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
  Sums<room> sums_at(const Vector& point, const Sample<room>& sample, double huber = published_huber) const {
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

  /// What a unit step in one constant does to the logarithm of its own term and of its coefficient's.
  struct Effect {
    double own, on_coefficient;
    std::size_t coefficient;
  };

  /// At the middle of the runs. Steps are measured by these, because an exponent and its coefficient move
  /// together along a narrow valley. An exponent's coefficient is the one whose slopes are most like its own.
  std::array<Effect, room> effects_of(const Sums<room>& sums) const {
    std::array<Effect, room> effects{};
    for (std::size_t j = 0; j < size; ++j) {
      effects[j] = {range(j).logarithmic ? 1 : lesser(12 / (range(j).high - range(j).low), 3), 0, j};
      if (range(j).logarithmic || !free[j]) continue;
      std::size_t closest = j;
      double likeness = 0.3 * sums.curvature(j, j);
      for (std::size_t i = 0; i < size; ++i) {
        if (!range(i).logarithmic || range(i).is_decay() || !(sums.curvature(i, i) > 1e-200)) continue;
        const double explained = sums.curvature(i, j) / sums.curvature(i, i) * sums.curvature(i, j);
        if (explained > likeness) closest = i, likeness = explained;
      }
      if (closest != j)
        effects[j] = {effects[j].own, sums.curvature(closest, j) / sums.curvature(closest, closest), closest};
    }
    return effects;
  }

  struct Step {
    Vector by;
    double promise;  ///< the fall in the objective, to first order
  };

  /// No term changes by more than a factor of about e^longest.
  std::optional<Step> step_from(const Vector& point, const Sums<room>& sums, double damping,
                                double longest) const {
    const std::array<Effect, room> effects = effects_of(sums);
    const double stiffness = 1e-6 * damping * sums.stiffness + 1e-100;
    Matrix<room> matrix{};  // its upper half
    Vector downhill{};
    for (std::size_t a = 0; a < size; ++a) {
      downhill[a] = -sums.gradient[a];
      for (std::size_t b = a; b < size; ++b) matrix[a][b] = sums.inner[a][b] + damping * sums.outer[a][b];
    }
    // The stiffness resists a change in any term.
    for (std::size_t a = 0; a < size; ++a) {
      const auto& [own, on_coefficient, c] = effects[a];
      matrix[a][a] += stiffness * own * own;
      if (c == a) continue;
      matrix[(std::min)(a, c)][(std::max)(a, c)] += stiffness * on_coefficient * effects[c].own;
      for (std::size_t b = a; b < size; ++b)
        matrix[a][b] +=
            effects[b].coefficient == c ? stiffness * on_coefficient * effects[b].on_coefficient : 0;
    }
    const auto pin = [&](std::size_t i) {
      for (std::size_t j = 0; j < size; ++j) matrix[i][j] = matrix[j][i] = i == j ? 1 : 0;
      downhill[i] = 0;
    };
    for (std::size_t i = 0; i < size; ++i) {
      if (!free[i]) pin(i);
    }
    Step step{};
    for (bool blocked = true; blocked;) {  // each round pins one more constant at the end of its range
      step.by = downhill;
      Matrix<room> spent = matrix;
      if (!solve(spent, step.by, size)) return std::nullopt;
      blocked = false;
      for (std::size_t i = 0; i < size && !blocked; ++i) {
        blocked = step.by[i] < 0 ? point[i] <= range(i).low : step.by[i] > 0 && point[i] >= range(i).high;
        if (blocked) pin(i);
      }
    }
    Vector changes{};
    for (std::size_t i = 0; i < size; ++i) {
      changes[i] += effects[i].own * step.by[i];
      changes[effects[i].coefficient] += effects[i].on_coefficient * step.by[i];
      step.promise += downhill[i] * step.by[i];
    }
    double shrink = 1;
    for (const double change : changes) {
      if (magnitude(change) * shrink > longest) shrink = longest / magnitude(change);
    }
    for (double& change : step.by) change *= shrink;
    step.promise *= shrink;
    return step;
  }

  /// It stops where no step promises more than `tolerance` of the objective.
  Minimum<room> from(Vector point, const Sample<room>& sample, double tolerance,
                     double huber = published_huber, double longest = 1) const {
    Sums<room> sums = sums_at(point, sample, huber);
    if (!is_finite(sums.objective)) return {point, unlimited, false};
    const double negligible = 1e-30 * static_cast<double>(sample.weights.size());
    double damping = 1;
    bool failed_last = false;
    for (int count = 0; count < (tolerance > 1e-8 ? 100 : 2000); ++count) {
      const std::optional<Step> step = step_from(point, sums, damping, longest);
      if (step && step->promise <= tolerance * sums.objective + negligible) {
        if (failed_last || damping < 1e-5) return {point, sums.objective, true};
        damping *= 0.03;  // the damping itself may be what holds the step back
        continue;
      }
      const Vector next = step ? moved(point, step->by) : point;
      const Sums<room> there = sums_at(next, sample, huber);
      const double fall = is_finite(there.objective) ? sums.objective - there.objective : 0;
      failed_last = !(fall > 0);
      if (failed_last) {
        damping = lesser(damping * 6, 1e30);
        continue;
      }
      damping = greater(damping * (fall > 0.4 * step->promise   ? 0.3
                                   : fall > 0.1 * step->promise ? 1
                                                                : 2),
                        1e-12);
      point = next;
      sums = there;
      if (is_known(point, sums.objective)) break;
    }
    return {point, sums.objective, false};
  }
};

DATAWALL_END_DETAIL
