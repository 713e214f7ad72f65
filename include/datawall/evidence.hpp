// How far a run lies outside the runs that a law was fitted on.
#pragma once

#include "core/share_run.hpp"
#include "law.hpp"

namespace datawall {

/// The most that any measured run had.
struct Evidence {
  double params{};
  double unique_tokens{};           ///< seen
  double repeated_unique_tokens{};  ///< in a run of over 1.01 epochs, or 0 if there was none
  double epochs{};
  double flops{};
};

/// The factors by which a run exceeds the evidence: 1 where it does not.
struct Extrapolation {
  double params{};
  double corpus{};  ///< a run that repeats is held against the corpora that were repeated, if any were
  double epochs{};
  double flops{};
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
  return {run.params, seen, repeats_data(run) ? seen : 0, drawn / seen,
          training_flops(run.params, run.tokens)};
}

constexpr Evidence joined(const Evidence& a, const Evidence& b) {
  return {greater(a.params, b.params), greater(a.unique_tokens, b.unique_tokens),
          greater(a.repeated_unique_tokens, b.repeated_unique_tokens), greater(a.epochs, b.epochs),
          greater(a.flops, b.flops)};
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
  return {beyond(own.params, evidence.params),
          beyond(own.unique_tokens, repeated ? evidence.repeated_unique_tokens : evidence.unique_tokens),
          beyond(own.epochs, evidence.epochs), beyond(own.flops, evidence.flops)};
}

/// For a Fit, or anything else with an `evidence`. presets.hpp has the same for a preset.
template <class Fitted, class AnyRun = Run, class = decltype(Fitted::evidence)>
DATAWALL_NODISCARD constexpr Extrapolation extrapolation(const Fitted& fit, const AnyRun& run) {
  return extrapolation(fit.evidence, run);
}

DATAWALL_END
