// How well a law explains its runs: R², and the runs that look diverged or mistyped.
#pragma once

#include "problem.hpp"

DATAWALL_BEGIN_DETAIL

/// The lower of the middle two.
template <class Values>
double median(Values values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The sum of squares about the mean. It is taken from the first value, so equal ones have none.
inline double variation_of(const std::vector<double>& values) {
  double mean = 0, sum = 0;
  for (const double value : values) mean += (value - values[0]) / static_cast<double>(values.size());
  for (const double value : values) sum += (value - values[0] - mean) * (value - values[0] - mean);
  return sum;
}

/// Whether `run` is no smaller and no shorter than `other`, and no more likely to overfit.
template <class AnyRun>
bool should_match(const AnyRun& run, const AnyRun& other) {
  const auto unique = [](const AnyRun& any) { return lesser(any.unique_tokens, tokens_drawn(any)); };
  const bool is_safer = tokens_drawn(run) * unique(other) <= 1.01 * tokens_drawn(other) * unique(run) &&
                        run.params * unique(other) <= 1.01 * other.params * unique(run);
  return run.params >= other.params && run.tokens >= other.tokens &&
         tokens_drawn(run) >= tokens_drawn(other) && (is_safer || tokens_drawn(run) <= 2 * unique(run));
}

/// The indices of the runs whose residuals, ln(expected / observed), are not from `least` to `most`. A fit of
/// few runs can bend to a wild one, so among up to 100 it also lists each run with 1.5 times the loss of a
/// smaller one that is not itself too good to be true. A mix with none of its source is expected to be far
/// off, and is never listed.
template <class Row>
std::vector<std::size_t> outliers_of(const std::vector<Row>& rows, const std::vector<double>& residuals,
                                     double least, double most) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    bool is_odd = residuals[i] < least || residuals[i] > most;
    for (std::size_t j = 0; j < rows.size() && rows.size() <= 100 && !is_odd; ++j) {
      is_odd = rows[i].loss > 1.5 * rows[j].loss && residuals[j] <= most &&
               should_match(run_of(rows[i]), run_of(rows[j]));
    }
    if (is_odd && tokens_drawn(run_of(rows[i])) > 0) found.push_back(i);
  }
  return found;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// R² for two ranges of losses of the same length. Empty if the observed ones do not vary.
template <class Predicted, class Observed>
DATAWALL_NODISCARD std::optional<double> r_squared(const Predicted& predicted, const Observed& observed) {
  using namespace detail;
  const auto guesses = span_of(predicted);
  std::vector<double> losses(span_of(observed).length);
  require(guesses.length == losses.size(), "the lengths differ: {} predicted losses, but {} observed",
          static_cast<double>(guesses.length), static_cast<double>(losses.size()));
  double unexplained = 0;
  for (std::size_t i = 0; i < losses.size(); ++i) {
    losses[i] = checked_observed(widened(std::data(observed)[i]), i);
    const double guess = widened(guesses[i]);
    require_at(i, is_within(guess, 0, 1e100), "a predicted loss must be from 0 to 1e100, not {}", guess);
    unexplained += (guess - losses[i]) * (guess - losses[i]);
  }
  const double spread = variation_of(losses);
  if (losses.empty() || spread <= 1e-24 * losses[0] * losses[0]) return std::nullopt;
  return some(1 - saturating_ratio(unexplained, spread));
}

DATAWALL_END
