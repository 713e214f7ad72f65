// How far a run lies outside the runs that a law was fitted on.
#pragma once

#include "../math/functions.hpp"
#include "share_run.hpp"

namespace datawall {

/// The most that any measured run had, and then the least. A least value of 0 is not known.
struct Evidence {
  double params{};
  double unique_tokens{};           ///< seen
  double repeated_unique_tokens{};  ///< in a run of over 1.01 epochs, or 0 if there was none
  double epochs{};
  double flops{};
  double least_params{};
  double least_repeated_unique_tokens{};
};

/// The factors by which a run lies outside the evidence: 1 where it does not.
struct Extrapolation {
  double params{};
  double corpus{};  ///< a run that repeats is held against the corpora that were repeated, if any were
  double epochs{};
  double flops{};
  bool params_below = false, corpus_below = false;  ///< whether that factor is below the least measured
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

template <class AnyRun>
constexpr bool repeats_data(const AnyRun& run) {
  return tokens_drawn(run) / 1.01 > run.unique_tokens;
}

/// Of one checked run. In a mix, the unique tokens and the epochs are the scarce source's.
template <class AnyRun>
constexpr Evidence evidence_from(const AnyRun& run) {
  const double drawn = greater(tokens_drawn(run), least_count);
  const double seen = lesser(run.unique_tokens, drawn);
  const double repeated = repeats_data(run) ? seen : 0;
  return {run.params, seen, repeated, drawn / seen, 6 * run.params * run.tokens, run.params, repeated};
}

constexpr Evidence joined(const Evidence& a, const Evidence& b) {
  const auto least = [](double x, double y) { return x > 0 && y > 0 ? lesser(x, y) : greater(x, y); };
  return {greater(a.params, b.params),
          greater(a.unique_tokens, b.unique_tokens),
          greater(a.repeated_unique_tokens, b.repeated_unique_tokens),
          greater(a.epochs, b.epochs),
          greater(a.flops, b.flops),
          least(a.least_params, b.least_params),
          least(a.least_repeated_unique_tokens, b.least_repeated_unique_tokens)};
}

constexpr Extrapolation joined(const Extrapolation& a, const Extrapolation& b) {
  const Extrapolation &size = a.params > b.params ? a : b, &data = a.corpus > b.corpus ? a : b;
  return {size.params,       data.corpus,      greater(a.epochs, b.epochs), greater(a.flops, b.flops),
          size.params_below, data.corpus_below};
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// For a range of ShareObservation, or of anything with a `run`, such as Observation.
template <class Observations>
DATAWALL_NODISCARD constexpr Evidence evidence_of(const Observations& observations) {
  Evidence most{};
  std::size_t i = 0;
  for (const auto& row : observations)
    most = detail::joined(most, detail::evidence_from(detail::checked(detail::run_of(row), i++)));
  return most;
}

/// For a Run or a ShareRun.
template <class AnyRun = Run>
DATAWALL_NODISCARD constexpr Extrapolation extrapolation(const Evidence& evidence, const AnyRun& run) {
  const auto beyond = [](double value, double most) {
    detail::require(detail::is_within(most, detail::least_count, 1e101),
                    "evidence needs counts that are finite and above 0, not {}", most);
    return detail::greater(value / most, 1);
  };
  const Evidence own = detail::evidence_from(detail::checked(run));
  const bool repeated = own.repeated_unique_tokens > 0 && evidence.repeated_unique_tokens > 0;
  const Extrapolation above{
      beyond(own.params, evidence.params),
      beyond(own.unique_tokens, repeated ? evidence.repeated_unique_tokens : evidence.unique_tokens),
      beyond(own.epochs, evidence.epochs), beyond(own.flops, evidence.flops)};
  const double of_corpus = repeated ? evidence.least_repeated_unique_tokens / own.unique_tokens : 0;
  return detail::joined({evidence.least_params / own.params, of_corpus, 1, 1, true, true}, above);
}

/// For a Fit, or anything else with an `evidence`. presets.hpp has the same for a preset.
template <class Fitted, class AnyRun = Run, class = decltype(Fitted::evidence)>
DATAWALL_NODISCARD constexpr Extrapolation extrapolation(const Fitted& fit, const AnyRun& run) {
  return extrapolation(fit.evidence, run);
}

DATAWALL_END
