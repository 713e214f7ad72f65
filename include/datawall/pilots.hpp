// From a few small runs to a plan: calibrate a law, forecast a run, and choose the next runs to measure.
#pragma once

#include "fit/report.hpp"
#include "pilots/anchored.hpp"
#include "pilots/design.hpp"

DATAWALL_BEGIN

/// Fits a law to any runs, however few or alike. What they cannot tell stays near the `anchors`: a law, or a
/// range of laws of one type. A constant that is not above 0 and finite in the first anchor is held.
/// With no runs, it is the anchors and the doubt about them, which next_pilots can start from.
template <class Observations, class Anchors>
DATAWALL_NODISCARD auto calibrate(const Observations& observations, const Anchors& anchors) {
  const auto laws = detail::laws_in(anchors);
  for (const auto& anchor : laws) static_cast<void>(detail::checked_law(anchor));
  return detail::calibrated(detail::checked_observations(observations),
                            std::vector(std::begin(laws), std::end(laws)));
}

/// The bounded law, anchored on the presets.
template <class Observations = std::vector<Observation>>
DATAWALL_NODISCARD Calibration<> calibrate(const Observations& observations) {
  return calibrate(observations, presets::recipes);
}

/// An interval for the loss that a run will really get. It covers a run's noise, the doubt about the
/// constants, and the error of the form, which grows with the distance from the measured runs.
template <class Law>
DATAWALL_NODISCARD Interval forecast(const Calibration<Law>& known, const detail::RunOf<Law>& run,
                                     double level = 0.9) {
  detail::check_level(level);
  detail::check_calibrated(known);
  return detail::forecast_of(known, run, detail::normal_quantile((1 + level) / 2));
}

/// The `count` runs, costing at most `pilot_flops` in all, that most reduce the expected regret of the plan
/// for `budget`. The costliest come first.
template <class Law>
DATAWALL_NODISCARD std::vector<Run> next_pilots(const Calibration<Law>& known, const Budget& budget,
                                                double pilot_flops, long count) {
  detail::check_calibrated(known);
  detail::check_pilot_count(count);
  detail::require(detail::is_within(pilot_flops, 1e6, 1e50), "pilot_flops must be from 1e6 to 1e50, not {}",
                  pilot_flops);
  const detail::Design<Law> design(known, budget);
  std::pair<double, std::vector<Run>> best;
  for (const double range : {1, 10, 100}) {  // from the costliest pilot to the cheapest
    std::vector<double> costs;
    double total = 0;
    for (long i = 0; i < count; ++i)
      total += costs.emplace_back(
          std::pow(range, -static_cast<double>(i) / detail::greater(static_cast<double>(count - 1), 1)));
    for (double& cost : costs) cost *= pilot_flops / total * (1 - 1e-9);
    auto found = design.best_at(costs);
    if (range == 1 || found.first < best.first) best = std::move(found);
  }
  std::stable_sort(best.second.begin(), best.second.end(),
                   [](const Run& a, const Run& b) { return a.params * a.tokens > b.params * b.tokens; });
  return best.second;
}

DATAWALL_END
