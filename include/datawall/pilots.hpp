// From a few small runs to a plan: calibrate a law, forecast a run, and choose the next runs to measure.
#pragma once

#include "fit/report.hpp"
#include "pilots/anchored.hpp"
#include "pilots/design.hpp"

DATAWALL_BEGIN

/// Fits a law to any runs, however few or alike. What they cannot tell stays near the `anchors`: a law, or a
/// range of laws of one type. A constant that is not above 0 and finite in the first anchor is held.
/// With no runs, it is the anchors and the doubt about them, which next_pilots can start from.
template <class Observations = std::vector<Observation>, class Anchors = std::array<BoundedLaw, 2>>
DATAWALL_NODISCARD auto calibrate(const Observations& observations,
                                  const Anchors& anchors = {presets::bounded_c4, presets::bounded_dolma}) {
  const auto laws = detail::laws_of(anchors);
  return detail::calibrated(detail::checked_observations(observations),
                            std::vector(laws.begin(), laws.end()));
}

/// An interval for the loss that a run will really get. It covers a run's noise, the doubt about the
/// constants, and the error of the form, which grows with the distance from the measured runs.
template <class Law>
DATAWALL_NODISCARD Interval forecast(const Calibration<Law>& known, const detail::RunOf<Law>& run,
                                     double level = 0.9) {
  detail::check_calibrated(known);
  return detail::forecast_of(known, run, detail::deviations_for(level));
}

/// The `count` runs, costing at most `pilot_flops` in all, that most reduce the expected regret of the plan
/// for `budget`. The costliest come first. Each is large enough to train, so there are fewer if `pilot_flops`
/// cannot pay for `count` of those, and it is refused if it pays for none.
template <class Law>
DATAWALL_NODISCARD std::vector<Run> next_pilots(const Calibration<Law>& known, const Budget& budget,
                                                double pilot_flops, long count) {
  detail::check_calibrated(known);
  detail::check_pilot_count(count);
  detail::require(detail::is_within(pilot_flops, 1e6, 1e50), "pilot_flops must be from 1e6 to 1e50, not {}",
                  pilot_flops);
  return detail::Design<Law>(known, budget).best_for(pilot_flops, static_cast<double>(count));
}

DATAWALL_END
