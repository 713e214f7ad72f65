// A run that mixes a scarce source with other data, which is never repeated.
#pragma once

#include "run.hpp"

namespace datawall {

struct ShareRun {
  double params{};
  double unique_tokens{};  ///< of the scarce source
  double tokens{};         ///< of the whole run
  double share = 1;        ///< the scarce source's part of those, from 0 to 1

  DATAWALL_SETTER(ShareRun, params)
  DATAWALL_SETTER(ShareRun, unique_tokens)
  DATAWALL_SETTER(ShareRun, tokens)
  DATAWALL_SETTER(ShareRun, share)
};

/// A ShareRun, and the loss that it got on the scarce domain.
struct ShareObservation {
  double params{}, unique_tokens{}, tokens{}, share{}, loss{};

  DATAWALL_SETTER(ShareObservation, params)
  DATAWALL_SETTER(ShareObservation, unique_tokens)
  DATAWALL_SETTER(ShareObservation, tokens)
  DATAWALL_SETTER(ShareObservation, share)
  DATAWALL_SETTER(ShareObservation, loss)
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

constexpr ShareRun checked(const ShareRun& run, std::size_t index = no_index) {
  const double unique = check_run(run.params, run.unique_tokens, run.tokens, index);
  require_at(index, is_zero(run.share) || is_within(run.share, 0, 1), "share must be from 0 to 1, not {}",
             run.share);
  return run.with_unique_tokens(unique);
}

template <class Row>
constexpr auto run_of(const Row& row) {
  return row.run;
}
constexpr ShareRun run_of(const ShareObservation& row) {
  return {row.params, row.unique_tokens, row.tokens, row.share};
}

/// The tokens that are drawn from a run's unique ones.
constexpr double tokens_drawn(const Run& run) { return run.tokens; }
constexpr double tokens_drawn(const ShareRun& run) { return run.share * run.tokens; }

DATAWALL_END_DETAIL
