// Fits of any law.
#pragma once

#include "comparison.hpp"
#include "coverage.hpp"

namespace datawall {

template <class Law>
struct Rival {
  Law law{};
  double objective{};
};

template <class Law>
struct Fit {
  Law law{};
  double objective{};  ///< the sum over runs of Huber(ln predicted - ln observed), with delta = 1e-3
  double r_squared{};  ///< of the losses themselves
  std::vector<double> residuals;  ///< ln predicted - ln observed, in the order given
  bool converged{};
  std::vector<std::string> unidentified;  ///< constants that ran off, or that no run bears on
  std::vector<Rival<Law>> rivals;         ///< other minima, within 1% of the objective
  FitOptions options{};
  Evidence evidence{};                  ///< for `extrapolation`
  std::vector<std::size_t> outliers{};  ///< indices of runs that look diverged or mistyped; still fitted
  bool one_ratio{};                     ///< tokens a parameter hardly vary, so the best ratio is unknown
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// Runs and options, checked and laid out for the fitter.
template <std::size_t room>
struct Fitting {
  Model<room> model;
  std::vector<Observation> rows;
  Sample<room> all;
  Descent<room> descent{&model, model.wanted};

  template <class Law>
  Fitting(const std::vector<Observation>& given, const FitOptions& options, const Law& from)
      : model(from, options), rows(sorted(given)), all(model, rows) {
    static_cast<void>(checked_law(with_constants<Law>(model.start)));
    check_coverage(rows, all, descent);
  }

  /// The lowest minimum, and then its rivals. With no `starts` to draw, it is the nearest to the model's
  /// start.
  std::vector<Minimum<room>> minima(int starts) const {
    std::vector<Minimum<room>> found =
        starts == 0
            ? std::vector{descent.from(model.start, all, fine_tolerance, published_huber, 0.1)}
            : distinct(descent, rough_minima(descent, Sample<room>(model, thinned(rows)), starts), 1.05);
    for (Minimum<room>& minimum : found) minimum = finished(descent, all, minimum.point);
    found = distinct(descent, found, rival_factor);
    for (Minimum<room>& minimum : found)  // without the pulls
      minimum.objective = all.sums(minimum.point, published_huber).objective;
    return found;
  }
};

template <class Law>
Fit<Law> fitted(const std::vector<Observation>& given, const FitOptions& options, const Law& from,
                int starts) {
  const Fitting<room_for<Law>> problem(given, options, from);
  const auto& model = problem.model;
  const auto found = problem.minima(starts);
  const Law law = with_constants<Law>(found[0].point);
  Fit<Law> fit{law, found[0].objective, 0, residuals_of(law, given), found[0].converged, {}, {}, options};
  for (std::size_t i = 1; i < found.size(); ++i)
    fit.rivals.push_back({with_constants<Law>(found[i].point), found[i].objective});
  fit.evidence = evidence_of(given);

  const std::size_t a = place_of(model.ranges, "A"), b = place_of(model.ranges, "B");
  const auto is_given = [&](std::size_t i) { return i < model.size && !model.rests_on_runs(i); };
  fit.one_ratio = !is_given(a) && !is_given(b) && levels(problem.rows, tokens_per_param, 2) == 1;
  for (std::size_t i = 0; i < model.size; ++i) {
    if ((model.wanted[i] && !found[0].free[i]) || (fit.one_ratio && (i == a || i == b)))
      fit.unidentified.emplace_back(model.ranges[i].name);
  }

  std::vector<double> predicted(given.size()), observed(given.size()), misses(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    observed[i] = given[i].loss;
    predicted[i] = observed[i] * exp_of(fit.residuals[i]);
    misses[i] = magnitude(fit.residuals[i]);
  }
  fit.r_squared = r_squared(predicted, observed).value_or(0);
  const double large = greater(0.1, 10 * median(std::move(misses)));
  fit.outliers = outliers_of(given, fit.residuals, -large, large);
  return fit;
}

/// Each constant at its default, or else in the middle of its range. One that is pinned keeps that value.
template <class Law>
Law middling() {
  Law law{};
  law.constants([](const char* name, double& value, double low, double high) {
    const Range range = range_of({name, value, low, high});
    if (range.usual == 0) value = part_way(range, 0.5);
  });
  return law;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The lowest minimum for any law, from a contiguous range of Observation. It needs no starting guess.
template <class Given, class Observations, class Law = detail::LawOf<Given>>
DATAWALL_NODISCARD Fit<Law> fit_law(const Observations& observations, const FitOptions& options = {}) {
  if constexpr (!detail::is_law<Given>) detail::refuse_as_law<Given>();
  return detail::fitted(detail::checked_observations(observations), options, detail::middling<Law>(),
                        detail::Hooks<Law>::starts);
}

template <class Observations>
DATAWALL_NODISCARD Fit<Chinchilla> fit_chinchilla(const Observations& observations,
                                                  const FitOptions& options = {}) {
  return fit_law<Chinchilla>(observations, options);
}

template <class Observations>
DATAWALL_NODISCARD Fit<DecayLaw> fit_decay(const Observations& observations, const FitOptions& options = {}) {
  return fit_law<DecayLaw>(observations, options);
}

template <class Observations>
DATAWALL_NODISCARD Fit<OverfitLaw> fit_overfit(const Observations& observations,
                                               const FitOptions& options = {}) {
  return fit_law<OverfitLaw>(observations, options);
}

/// It is pulled weakly to Chinchilla's exponent, to harm that goes with N/U, and to the ceiling of a
/// vocabulary of 50,000 in nats. That matters only with few runs. The caller's own pulls come after these.
template <class Observations>
DATAWALL_NODISCARD Fit<BoundedLaw> fit_bounded(const Observations& observations, FitOptions options = {}) {
  options.pulls.insert(options.pulls.begin(), {{"alpha", 0.35, 0.1}, {"gamma", 1, 0.1}, {"M", 9, 0.1}});
  return fit_law<BoundedLaw>(observations, options);
}

/// With the base held fixed.
template <class Observations>
DATAWALL_NODISCARD Fit<DecayLaw> fit_decay(const Observations& observations, const Chinchilla& base) {
  return fit_decay(observations, FitOptions{}.hold(base));
}

template <class Observations>
DATAWALL_NODISCARD Fit<OverfitLaw> fit_overfit(const Observations& observations, const Chinchilla& base) {
  return fit_overfit(observations, FitOptions{}.hold(base));
}

/// The minimum nearest to a given law.
template <class Observations, class Law>
DATAWALL_NODISCARD Fit<detail::LawOf<Law>> fit_from(const Observations& observations, const Law& start,
                                                    const FitOptions& options = {}) {
  return detail::fitted(detail::checked_observations(observations), options, detail::as_law(start), 0);
}

DATAWALL_END
