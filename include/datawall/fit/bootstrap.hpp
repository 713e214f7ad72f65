// Uncertainty, from refits on runs drawn with replacement.
#pragma once

#include <cmath>

#include "fitting.hpp"

namespace datawall {

struct Interval {
  double low{}, estimate{}, high{};
  double standard_error{};  ///< `unlimited` if any resample is
  bool pinned{};            ///< it has no width: the quantity is held or on a limit, and not measured
};

template <class Law>
struct Bootstrap {
  Law law{};              ///< fitted on all the runs
  std::vector<Law> laws;  ///< one for each resample
  double spent{};         ///< the free constants, over the runs
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

inline double normal_share(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

inline double normal_quantile(double share) {
  return first_reaching([=](double z) { return share - normal_share(z); }, -8, 8);
}

/// How many standard deviations to each side hold this share of a normal distribution.
inline double deviations_for(double level) {
  require(is_within(level, 1e-9, 1 - 1e-9), "level must be between 0 and 1, not {}", level);
  return normal_quantile((1 + level) / 2);
}

/// The same runs, in any order, leave the same residuals.
inline void check_same_runs(std::vector<double> fitted, std::vector<double> given) {
  require(given.size() == fitted.size(), "the fit was of {} runs, not these {}",
          static_cast<double>(fitted.size()), static_cast<double>(given.size()));
  std::sort(fitted.begin(), fitted.end());
  std::sort(given.begin(), given.end());
  for (std::size_t i = 0; i < given.size(); ++i)
    require(magnitude(fitted[i] - given[i]) < 1e-12, "these are not the runs that were fitted");
}

/// The bias-corrected percentile interval; plain percentiles are too wide for so robust an objective. A fit
/// of under ten runs a constant absorbs much of their noise, so the interval is then widened.
inline Interval interval_of(std::vector<double> values, double estimate, double spent, double level) {
  const double spread = deviations_for(level);
  const auto count = static_cast<double>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    require_at(i, !is_nan(values[i]), "the quantity is not a number");
  std::sort(values.begin(), values.end());
  const bool bounded = is_within(greater(magnitude(values.front()), magnitude(values.back())) + 1, 1, 1e150);
  const auto ties = std::equal_range(values.begin(), values.end(), estimate);
  const auto rank =
      static_cast<double>((ties.first - values.begin()) + (ties.second - values.begin()) + 1) / 2;
  const double shift = 2 * normal_quantile(rank / (count + 1));
  const auto at = [&](double z) {
    return values[static_cast<std::size_t>(clamped(normal_share(z) * (count + 1) - 0.5, 0, count - 1))];
  };
  const double stretch = spent > 0.1 ? 1 + spent * spent : 1;
  const auto widened = [&](double end) {  // in the logarithm if there is one, and never past the resamples
    if (stretch == 1 || !bounded) return end;
    const double further = values.front() > 0 && estimate > 0
                               ? estimate * exp_of(clamped(stretch * ln(end / estimate), -300, 300))
                               : estimate + stretch * (end - estimate);
    return clamped(further, values.front(), values.back());
  };
  const double low = lesser(widened(at(shift - spread)), estimate);
  const double high = greater(widened(at(shift + spread)), estimate);
  return {low, estimate, high, bounded ? std::sqrt(variation_of(values) / (count - 1)) : unlimited,
          high - low <= 1e-12 * magnitude(estimate)};
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// Refits with the fit's own options. Each resample descends from the fit and from its rivals, and keeps the
/// lowest. The same seed gives the same resamples everywhere.
template <class Observations, class Law>
DATAWALL_NODISCARD Bootstrap<Law> bootstrap(const Observations& observations, const Fit<Law>& fit,
                                            long resamples = 1000, std::uint64_t seed = 0) {
  detail::require(resamples >= 2 && resamples <= 1'000'000, "resamples must be from 2 to a million, not {}",
                  static_cast<double>(resamples));
  const auto given = detail::checked_observations(observations);
  detail::check_same_runs(fit.residuals, detail::residuals_of(fit.law, given));
  detail::Fitting<detail::room_for<Law>> problem(given, fit.options, fit.law);
  std::vector starts{problem.model.start};
  for (const Rival<Law>& rival : fit.rivals) starts.push_back(detail::point_of(rival.law));
  // At the end of its range a constant has no slope to come back by, so it also starts from within.
  auto runaways = problem.descent;
  for (std::size_t i = 0; i < runaways.size; ++i)
    runaways.free[i] &= starts[0][i] <= runaways.range(i).low || starts[0][i] >= runaways.range(i).high;
  detail::Random within(0), random(seed);
  if (!fit.unidentified.empty()) starts.push_back(random_start(runaways, problem.all, starts[0], within));

  auto& sample = problem.all;
  const auto moving = std::count(problem.descent.free.begin(), problem.descent.free.end(), true);
  Bootstrap<Law> result{fit.law, {}, static_cast<double>(moving) / sample.runs};
  for (long i = 0; i < resamples; ++i) {
    std::fill(sample.weights.begin(), sample.weights.end(), 0);
    for (std::size_t draw = 0; draw < given.size(); ++draw)
      ++sample.weights[static_cast<std::size_t>(random.between(0, sample.runs))];
    detail::Minimum<detail::room_for<Law>> best{starts[0], unlimited, false, {}};
    for (const auto& start : starts)
      best = (std::min)(best, problem.descent.from(start, sample, detail::rough_tolerance / 10));
    result.laws.push_back(detail::with_constants<Law>(best.point));
  }
  return result;
}

/// The interval of anything computed from a law: `quantity` takes a law and returns a number.
template <class Law, class Quantity, class = std::enable_if_t<!std::is_convertible_v<Quantity, ConstantName>>>
DATAWALL_NODISCARD Interval interval(const Bootstrap<Law>& resampled, Quantity quantity, double level = 0.9) {
  detail::require(resampled.laws.size() >= 2, "an interval needs at least 2 resamples");
  std::vector<double> values;
  for (const Law& law : resampled.laws) values.push_back(static_cast<double>(quantity(law)));
  return detail::interval_of(std::move(values), static_cast<double>(quantity(resampled.law)), resampled.spent,
                             level);
}

/// The interval of one of the law's constants.
template <class Law>
DATAWALL_NODISCARD Interval interval(const Bootstrap<Law>& resampled, const ConstantName& constant,
                                     double level = 0.9) {
  const std::size_t i = detail::checked_place(detail::constants_of(resampled.law), constant.text);
  const auto value = [i](const Law& law) { return detail::point_of(law)[i]; };
  return interval(resampled, value, level);
}

DATAWALL_END
