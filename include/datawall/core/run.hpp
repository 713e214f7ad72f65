// A run, and the checks on its counts and its loss.
#pragma once

#include "error.hpp"

namespace datawall {

/// N parameters trained on D tokens, drawn from U unique ones.
template <class T>
struct BasicRun {
  T params{};
  T unique_tokens{};
  T tokens{};

  DATAWALL_SETTER(BasicRun, params)
  DATAWALL_SETTER(BasicRun, unique_tokens)
  DATAWALL_SETTER(BasicRun, tokens)
};
using Run = BasicRun<double>;

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

DATAWALL_INLINE constexpr void check_params(double params, std::size_t index = no_index) {
  require_at(index, is_count(params), "params must be finite and above 0 (1e-50 to 1e50), not {}", params);
}

DATAWALL_INLINE constexpr void check_tokens(double tokens, std::size_t index = no_index) {
  require_at(index, is_count(tokens), "tokens must be finite and above 0 (1e-50 to 1e50), not {}", tokens);
}

DATAWALL_INLINE constexpr double checked_corpus(double unique, std::size_t index = no_index) {
  require_at(index, is_positive(unique) && bits_of(unique) >= bits_of(least_count),
             "unique_tokens must be above 0 (at least 1e-50), not {}", unique);
  return DATAWALL_LIKELY(bits_of(unique) < bits_of(unlimited)) ? unique : unlimited;
}

/// Returns the unique tokens, with infinity made `unlimited`.
DATAWALL_INLINE constexpr double check_run(double params, double unique, double tokens, std::size_t index) {
  check_params(params, index);
  const double corpus = checked_corpus(unique, index);
  check_tokens(tokens, index);
  return corpus;
}

/// The run in doubles, with infinite unique tokens made `unlimited`.
template <class T>
DATAWALL_INLINE constexpr Run checked(const BasicRun<T>& run, std::size_t index = no_index) {
  const double params = widened(run.params);
  const double tokens = widened(run.tokens);
  return {params, check_run(params, widened(run.unique_tokens), tokens, index), tokens};
}

constexpr double tokens_per_step(double batch_size, double sequence_length) {
  require(is_count(batch_size), "batch_size must be finite and above 0, not {}", batch_size);
  require(is_count(sequence_length), "sequence_length must be finite and above 0, not {}", sequence_length);
  return batch_size * sequence_length;
}

/// A kernel's powers stop at a least and a greatest value. Results that reach them are refused.
DATAWALL_INLINE constexpr double checked_loss(double loss, std::size_t index = no_index) {
  require_at(index, is_within(loss, 1e-200, 1e100), "the law gives this run a loss outside 1e-200 to 1e100");
  return loss;
}

/// Whether all are from 2^-16 to 2^112: counts that need no closer look, and fit a float.
template <class... Counts>
DATAWALL_INLINE constexpr bool are_usual(Counts... counts) {
  using T = Real<Counts...>;
  using Bits = typename Layout<T>::Bits;
  constexpr Bits least = Layout<T>::one - 16 * Layout<T>::unit;
  return ((conversion::bits_in(static_cast<T>(counts)) - least) | ...) < 128 * Layout<T>::unit;
}

DATAWALL_END_DETAIL
