// The nearest minimum of the objective, by damped Gauss-Newton steps.
//
// With a Huber width of 1e-3 the objective is close to a sum of absolute values. Full damping is reweighted
// least squares, which is safe but slow; none is Newton's method on the few runs in the quadratic zone.
#pragma once

#include "objective.hpp"

DATAWALL_BEGIN_DETAIL

template <std::size_t size>
struct Minimum {
  Point<size> point;
  double objective;
  bool converged;
};

template <std::size_t size>
struct Descent {
  using Vector = Point<size>;
  using Matrix = std::array<Vector, size>;

  const Model<size>* model;
  std::array<bool, size> free;
  const std::vector<Minimum<size>>* known = nullptr;  ///< minima that need not be reached again

  const Range& range(std::size_t i) const { return model->ranges[i]; }

  /// Whether some constant differs by more than a few percent. A coefficient swings with its exponent, so it
  /// has more room.
  bool differs(const Vector& a, const Vector& b) const {
    for (std::size_t i = 0; i < size; ++i) {
      const double room = range(i).is_coefficient() && range(i).at_low > 0 ? 0.25 : 0.05;
      if (magnitude(a[i] - b[i]) > room * greater(magnitude(a[i]), magnitude(b[i]))) return true;
    }
    return false;
  }

  /// Whether the point is close to a known minimum, and only just above it.
  bool is_known(const Vector& point, double objective) const {
    return known != nullptr && std::any_of(known->begin(), known->end(), [&](const Minimum<size>& minimum) {
             return minimum.converged && objective >= minimum.objective &&
                    objective < 1.01 * minimum.objective && !differs(point, minimum.point);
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
  Sums<size> sums_at(const Vector& point, const Sample<size>& sample, double huber = published_huber) const {
    Sums<size> sums = sample.sums(point, huber);
    if (is_finite(sums.objective)) sums.objective += model->cost_of_pulls(point);
    for (std::size_t i = 0; i < size; ++i) {
      if (model->pulls[i] == 0) continue;
      const double slope = range(i).logarithmic ? 1 : 1 / greater(point[i], 1e-9);
      sums.gradient[i] += model->pulls[i] * model->log_distance(point, i) * slope;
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
  std::array<Effect, size> effects_of(const Sums<size>& sums) const {
    std::array<Effect, size> effects{};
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

  /// Gaussian elimination, which needs no pivoting on a symmetric, positive definite matrix, and only its
  /// upper half. False if it is not one.
  static bool solve(Matrix matrix, Vector& x) {
    for (std::size_t i = 0; i < size; ++i) {
      if (!(matrix[i][i] > 1e-200)) return false;
      for (std::size_t row = i + 1; row < size; ++row) {
        const double factor = matrix[i][row] / matrix[i][i];
        for (std::size_t column = row; column < size; ++column)
          matrix[row][column] -= factor * matrix[i][column];
        x[row] -= factor * x[i];
      }
    }
    for (std::size_t i = size; i-- > 0;) {
      for (std::size_t column = i + 1; column < size; ++column) x[i] -= matrix[i][column] * x[column];
      x[i] /= matrix[i][i];
      if (!is_finite(x[i])) return false;
    }
    return true;
  }

  struct Step {
    Vector by;
    double promise;  ///< the fall in the objective, to first order
  };

  /// No term changes by more than a factor of about e^longest.
  std::optional<Step> step_from(const Vector& point, const Sums<size>& sums, double damping,
                                double longest) const {
    const std::array<Effect, size> effects = effects_of(sums);
    const double stiffness = 1e-6 * damping * sums.stiffness + 1e-100;
    Matrix matrix;
    Vector downhill;
    for (std::size_t a = 0; a < size; ++a) {
      downhill[a] = -sums.gradient[a];
      for (std::size_t b = 0; b <= a; ++b) {
        const Effect &x = effects[a], &y = effects[b];
        const double metric = (a == b ? x.own * y.own : 0) +
                              (x.coefficient == b ? x.on_coefficient * y.own : 0) +
                              (y.coefficient == a ? x.own * y.on_coefficient : 0) +
                              (x.coefficient == y.coefficient ? x.on_coefficient * y.on_coefficient : 0);
        matrix[a][b] = matrix[b][a] = sums.inner[a][b] + damping * sums.outer[a][b] + stiffness * metric;
      }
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
      if (!solve(matrix, step.by)) return std::nullopt;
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
  Minimum<size> from(Vector point, const Sample<size>& sample, double tolerance,
                     double huber = published_huber, double longest = 1) const {
    Sums<size> sums = sums_at(point, sample, huber);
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
      const Sums<size> there = step ? sums_at(next, sample, huber) : sums;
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
