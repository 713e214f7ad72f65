// The nearest minimum of the objective, by damped Gauss-Newton steps.
//
// With a Huber width of 1e-3 the objective is close to a sum of absolute values. Full damping is reweighted
// least squares, which is safe but slow; none is Newton's method on the few runs in the quadratic zone.
#pragma once

#include <cmath>

#include "objective.hpp"

DATAWALL_BEGIN_DETAIL

template <class Law>
struct Minimum {
  Law law;
  double objective;
  bool converged;
};

template <class Law>
struct Descent {
  static constexpr std::size_t size = size_of<Law>;
  using Vector = std::array<double, size>;
  using Matrix = std::array<Vector, size>;

  Centre centre;
  std::array<bool, size> free;
  bool tied;  ///< beta follows alpha, and is not itself free

  static const Range& range(std::size_t i) { return ranges[constant_at<Law>(i)]; }

  /// The free constants moved by `step`, and kept within their ranges.
  Law moved(Law law, const Vector& step) const {
    const auto constants = constants_of(law);
    for (std::size_t i = 0; i < size; ++i) {
      if (!free[i] || step[i] == 0) continue;
      const double from = clamped(*constants[i], range(i).low, range(i).high);
      *constants[i] = clamped(range(i).logarithmic ? from * exp_of(step[i]) : from + step[i], range(i).low,
                              range(i).high);
    }
    if (tied) *constants[Field::beta] = *constants[Field::alpha];
    return law;
  }

  /// The rows of the result give a step's effect on the logarithm of each term, at the middle of the runs.
  /// Steps are measured by that: A and alpha move together along a narrow valley.
  Matrix effects([[maybe_unused]] const Law& law) const {
    Matrix rows{};
    for (std::size_t i = 0; i < size; ++i) rows[i][i] = range(i).logarithmic ? 1 : 3;
    rows[Field::A][Field::alpha] = -centre.params;
    rows[Field::B][Field::beta] = -centre.tokens;
    if constexpr (std::is_same_v<Law, OverfitLaw>) {
      rows[Field::P][Field::delta] = centre.repeats;
      rows[Field::P][Field::kappa] = centre.repeated_params - law.gamma * centre.repeated_unique;
      rows[Field::P][Field::gamma] = -law.kappa * centre.repeated_unique;
    }
    return rows;
  }

  /// Gaussian elimination, which needs no pivoting on a positive definite matrix. False if it is not one.
  static bool solve(Matrix matrix, Vector& x) {
    for (std::size_t i = 0; i < size; ++i) {
      if (!(matrix[i][i] > 1e-200)) return false;
      for (std::size_t row = i + 1; row < size; ++row) {
        const double factor = matrix[row][i] / matrix[i][i];
        for (std::size_t column = i; column < size; ++column)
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
  std::optional<Step> step_from(const Law& law, const Sums<size>& sums, double damping,
                                double longest) const {
    const Matrix rows = effects(law);
    const auto curvature = [&](std::size_t i) { return sums.inner[i][i] + sums.outer[i][i]; };
    const double stiffness = 1e-3 * damping * (curvature(Field::A) + curvature(Field::B)) + 1e-100;
    Matrix matrix;
    Vector downhill;
    for (std::size_t a = 0; a < size; ++a) {
      downhill[a] = -sums.gradient[a];
      for (std::size_t b = 0; b <= a; ++b) {
        double metric = 0;
        for (const Vector& row : rows) metric += row[a] * row[b];
        matrix[a][b] = matrix[b][a] = sums.inner[a][b] + damping * sums.outer[a][b] + stiffness * metric;
      }
    }
    if (tied) {
      downhill[Field::alpha] += downhill[Field::beta];
      for (std::size_t i = 0; i < size; ++i) matrix[Field::alpha][i] += matrix[Field::beta][i];
      for (std::size_t i = 0; i < size; ++i) matrix[i][Field::alpha] += matrix[i][Field::beta];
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
        blocked = step.by[i] < 0 ? value_of(law, i) <= range(i).low
                                 : step.by[i] > 0 && value_of(law, i) >= range(i).high;
        if (blocked) pin(i);
      }
    }
    if (tied) step.by[Field::beta] = step.by[Field::alpha];
    double shrink = 1;
    for (std::size_t i = 0; i < size; ++i) {
      double effect = 0;
      for (std::size_t j = 0; j < size; ++j) effect += rows[i][j] * step.by[j];
      if (magnitude(effect) * shrink > longest) shrink = longest / magnitude(effect);
      step.promise += downhill[i] * step.by[i];
    }
    for (double& change : step.by) change *= shrink;
    step.promise *= shrink;
    return step;
  }

  /// It stops where no step promises more than `tolerance` of the objective.
  Minimum<Law> from(Law law, const Sample& sample, double tolerance, double huber = published_huber,
                    double longest = 1) const {
    if (!sample.admits(law)) return {law, unlimited, false};
    Sums<size> sums = sample.sums(law, huber);
    const double negligible = 1e-30 * static_cast<double>(sample.weights.size());
    double damping = 1;
    bool failed_last = false;
    for (int count = 0; count < (tolerance > 1e-8 ? 100 : 2000); ++count) {
      const std::optional<Step> step = step_from(law, sums, damping, longest);
      if (step && step->promise <= tolerance * sums.objective + negligible) {
        if (failed_last || damping < 1e-5) return {law, sums.objective, true};
        damping *= 0.03;  // the damping itself may be what holds the step back
        continue;
      }
      const Law next = step ? moved(law, step->by) : law;
      const bool valid = step && sample.admits(next);
      const Sums<size> there = valid ? sample.sums(next, huber) : sums;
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
      law = next;
      sums = there;
    }
    return {law, sums.objective, false};
  }
};

DATAWALL_END_DETAIL
