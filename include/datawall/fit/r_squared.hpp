// How much of the spread in observed losses a law's predictions explain.
#pragma once

#include "problem.hpp"

DATAWALL_BEGIN

/// R² for two ranges of losses of the same length. Empty if the observed ones do not vary.
template <class Predicted, class Observed>
DATAWALL_NODISCARD std::optional<double> r_squared(const Predicted& predicted, const Observed& observed) {
  const auto guesses = detail::span_of(predicted);
  const auto losses = detail::span_of(observed);
  const auto count = static_cast<double>(losses.length);
  detail::require(guesses.length == losses.length, "the lengths differ: {} predicted losses, but {} observed",
                  static_cast<double>(guesses.length), count);
  if (losses.length == 0) return std::nullopt;
  const double first = detail::widened(losses[0]);
  double mean = 0;  // from the first, so that equal losses have no spread however many they are
  for (std::size_t i = 0; i < losses.length; ++i)
    mean += (detail::checked_observed(detail::widened(losses[i]), i) - first) / count;
  mean += first;
  double unexplained = 0;
  double spread = 0;
  for (std::size_t i = 0; i < losses.length; ++i) {
    const double guess = detail::widened(guesses[i]);
    const double loss = detail::widened(losses[i]);
    detail::require_at(i, detail::is_within(guess, 0, 1e100),
                       "a predicted loss must be from 0 to 1e100, not {}", guess);
    unexplained += (guess - loss) * (guess - loss);
    spread += (loss - mean) * (loss - mean);
  }
  if (spread <= 1e-24 * mean * mean) return std::nullopt;
  return detail::some(1 - detail::saturating_ratio(unexplained, spread));
}

DATAWALL_END
