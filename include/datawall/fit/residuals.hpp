// What is read from a fit's misses: their spread, and the runs that look diverged or mistyped.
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
