// Fits of any law.
#pragma once

#include "coverage.hpp"
#include "outliers.hpp"
#include "r_squared.hpp"
#include "search.hpp"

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
  const Point<room>& start = model.start;
  std::vector<Observation> rows;
  Sample<room> all;
  Descent<room> descent{&model, model.wanted};

  template <class Law>
  Fitting(Span<const Observation> given, const FitOptions& options, const Law& from)
      : model(from, options), rows(sorted(given)), all(model, rows) {
    static_cast<void>(checked_law(with_constants<Law>(start)));
    check_coverage(rows, all, descent, start);
  }

  /// All that a Fit says of the constants, with a Point in place of each law. With no `starts` to draw, it is
  /// the minimum nearest to `start`.
  Fit<Point<room>> best(int starts) const {
    const std::vector<Minimum<room>> found =
        starts == 0 ? std::vector{descent.from(start, all, fine_tolerance, published_huber, 0.1)}
        : stride_for(rows.size()) == 1
            ? search(descent, start, all, all, starts)
            : search(descent, start, Sample<room>(model, thinned(rows)), all, starts);
    require(is_finite(found.front().objective), "the law gives these runs no finite loss");
    std::vector<Ending<room>> endings;
    endings.reserve(found.size());
    for (const Minimum<room>& minimum : found) endings.push_back(with_runaways_ended(descent, all, minimum));
    std::stable_sort(endings.begin(), endings.end(), is_lower<room>);
    const Ending<room>& lowest = endings.front();
    const auto of_runs = [&](const Minimum<room>& minimum) {
      return all.sums(minimum.point, published_huber).objective;
    };
    Fit<Point<room>> fit{lowest.point, of_runs(lowest), 0, {}, lowest.converged, {}, {}};
    const std::size_t a = place_of(model.ranges, "A");
    const std::size_t b = place_of(model.ranges, "B");
    const auto is_given = [&](std::size_t i) { return i < model.size && !model.rests_on_runs(i); };
    fit.one_ratio = !is_given(a) && !is_given(b) && is_nearly_one_ratio(rows);
    for (std::size_t i = 0; i < model.size; ++i) {
      if ((model.wanted[i] && !lowest.free[i]) || (fit.one_ratio && (i == a || i == b)))
        fit.unidentified.emplace_back(model.ranges[i].name);
    }
    for (const Ending<room>& other : endings) {
      const auto is_other = [&](const auto& known) { return descent.differs(known.law, other.point); };
      if (other.objective <= lowest.objective * rival_factor && is_other(fit) &&
          std::all_of(fit.rivals.begin(), fit.rivals.end(), is_other))
        fit.rivals.push_back({other.point, of_runs(other)});
    }
    return fit;
  }
};

template <class Law>
Fit<Law> fitted(Span<const Observation> given, const FitOptions& options, const Law& from, int starts) {
  const auto best = Fitting<room_for<Law>>(given, options, from).best(starts);
  const Law law = with_constants<Law>(best.law);
  const std::vector<double> residuals = residuals_of(law, given);
  std::vector<double> predicted(given.length), observed(given.length), misses(given.length);
  for (std::size_t i = 0; i < given.length; ++i) {
    observed[i] = given[i].loss;
    predicted[i] = observed[i] * exp_of(residuals[i]);
    misses[i] = magnitude(residuals[i]);
  }
  const double large = greater(0.1, 10 * median(std::move(misses)));
  Fit<Law> fit{law, best.objective, 0, residuals, best.converged, best.unidentified, {}, options};
  for (const auto& rival : best.rivals)
    fit.rivals.push_back({with_constants<Law>(rival.law), rival.objective});
  fit.r_squared = r_squared(predicted, observed).value_or(0);
  fit.evidence = evidence_of(given);
  fit.outliers = outliers_of(given, residuals, -large, large);
  fit.one_ratio = best.one_ratio;
  return fit;
}

/// Each constant at its default, or else in the middle of its range. One that is pinned keeps that value.
template <class Law>
Law middling() {
  Point<size_of<Law>> point{};
  std::size_t i = 0;
  for (const Listed& constant : constants_of(Law{})) {
    const Range range = range_of(constant);
    point[i++] = range.usual > 0 ? range.usual : part_way(range, 0.5);
  }
  return with_constants<Law>(point);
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
