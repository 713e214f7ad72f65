// The best share of a scarce source in a mix, from small mixed runs. `forecast` and `extrapolation` take a
// ShareRun too.
#pragma once

#include "pilots.hpp"

namespace datawall {

using ShareCalibration = Calibration<ShareLaw>;

struct ShareRange {
  double min_share{}, max_share{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// The best share of a run, and those within `tolerance` of it. It searches over the share's logarithm.
inline std::pair<double, ShareRange> best_shares(const ShareCalibration& known, const ShareRun& given,
                                                 double tolerance) {
  const ShareRun run = checked(given);
  check_calibrated(known);
  const auto hooks = checked_hooks(known.law);
  const auto share_at = [](double at) { return at < 0 ? lesser(exp_of(at), 1) : 1; };
  const auto loss_at = [&](double at) {
    return checked_loss(hooks.loss(run.params, run.unique_tokens, run.tokens, share_at(at)));
  };
  // Other data holds harm off, but no run shows that it does so for hundreds of epochs.
  const double one_epoch = ln(lesser(run.unique_tokens, run.tokens) / run.tokens), low = one_epoch - 5;
  const double high = lesser(one_epoch + ln(greater(2 * known.evidence.epochs, 16)), 0);
  Probe best{high, loss_at(high)};
  for (double reach = high - low; reach > 1e-7; reach /= 32) {  // ever finer grids around the best so far
    const double from = greater(best.at - reach, low), to = lesser(best.at + reach, high);
    for (int i = 0; i <= 64; ++i) {
      const double at = lesser(from + (to - from) * i / 64, to), value = loss_at(at);
      if (value < best.value) best = {at, value};
    }
  }
  const auto furthest = [&](double end) {
    const auto spare = [&](double part) {
      return best.value + tolerance - loss_at(best.at + part * (end - best.at));
    };
    const double part = first_reaching(spare, 0, 1, 1.0 / 64);
    return part == 1 && end < low ? 0 : share_at(best.at + part * (end - best.at));
  };
  return {share_at(best.at), {furthest(low - 30), furthest(high)}};
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The loss on the scarce domain.
DATAWALL_NODISCARD constexpr double loss(const ShareLaw& law, const ShareRun& run) {
  const ShareRun valid = detail::checked(run);
  return detail::checked_loss(
      detail::checked_hooks(law).loss(valid.params, valid.unique_tokens, valid.tokens, valid.share));
}

/// The part of that loss which comes of memorising the source.
DATAWALL_NODISCARD constexpr double overfitting(const ShareLaw& law, const ShareRun& run) {
  ShareLaw harmless = law;
  harmless.harm = 0;
  return detail::greater(loss(law, run) - loss(harmless, run), 0);
}

/// As `calibrate`, from a contiguous range of ShareObservation.
template <class Observations = std::vector<ShareObservation>>
DATAWALL_NODISCARD ShareCalibration calibrate_share(const Observations& observations,
                                                    const std::vector<ShareLaw>& anchors = {
                                                        presets::share_wikipedia, presets::share_code}) {
  for (const ShareLaw& anchor : anchors) detail::checked_hooks(anchor);
  return detail::calibrated(detail::checked_observations<ShareObservation>(observations), anchors);
}

/// The share of `tokens` that gives the lowest loss on a source of `unique_tokens`. It keeps the source to 16
/// epochs, or to twice as many as the runs had if that is more.
DATAWALL_NODISCARD inline double best_share(const ShareCalibration& known, double params,
                                            double unique_tokens, double tokens) {
  return detail::best_shares(known, {params, unique_tokens, tokens}, 0).first;
}

/// The shares around that one whose loss is within `tolerance` of its own.
DATAWALL_NODISCARD inline ShareRange near_best_shares(const ShareCalibration& known, double params,
                                                      double unique_tokens, double tokens,
                                                      double tolerance = default_tolerance) {
  detail::check_tolerance(tolerance);
  return detail::best_shares(known, {params, unique_tokens, tokens}, tolerance).second;
}

/// Small runs that repeat the source as often as the target would at the same share: the model, the source
/// and the tokens are each divided by `shrink`. Their shares span a factor of 4 about the best one so far.
DATAWALL_NODISCARD inline std::vector<ShareRun> proxy_runs(const ShareCalibration& known, double params,
                                                           double unique_tokens, double tokens, double shrink,
                                                           long count = 5) {
  detail::require(detail::is_within(shrink, 1, 1e9), "shrink must be from 1 to 1e9, not {}", shrink);
  detail::check_pilot_count(count);
  const double best = best_share(known, params, unique_tokens, tokens);
  const double most = count == 1 ? best : detail::lesser(1.6 * best, 1);
  const double source = detail::lesser(detail::checked_corpus(unique_tokens), tokens);
  std::vector<ShareRun> runs;
  for (long left = count - 1; left >= 0; --left) {
    const double way = static_cast<double>(left) / detail::greater(static_cast<double>(count - 1), 1);
    runs.push_back({params / shrink, source / shrink, tokens / shrink, most * std::pow(4, -way)});
  }
  return runs;
}

/// "124M parameters, 3.74B tokens, 30% of them from a source of 117M: 9.6 epochs"
DATAWALL_NODISCARD inline std::string to_string(const ShareRun& run) {
  const ShareRun valid = detail::checked(run);
  const std::string epochs = format_epochs(detail::tokens_drawn(valid) / valid.unique_tokens);
  return format_count(valid.params) + " parameters, " + format_count(valid.tokens) + " tokens, " +
         detail::significant(100 * valid.share, 3) + "% of them from a source of " +
         format_count(valid.unique_tokens) + ": " + epochs + (epochs == "1" ? " epoch" : " epochs");
}

DATAWALL_END
