// Fits of the three laws.
#pragma once

#include <string>

#include "coverage.hpp"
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
  std::vector<std::string>
      unidentified;                ///< constants that ran off to 0 or infinity, or that no run bears on
  std::vector<Rival<Law>> rivals;  ///< other minima, within 1% of the objective
  FitOptions options{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// Runs and options, checked and laid out for the fitter.
template <class Law>
struct Fitting {
  std::vector<Observation> rows;
  Descent<Law> descent;
  Law start;                                ///< with the held constants in place
  std::array<bool, size_of<Law>> wanted{};  ///< the constants that the caller left free

  Fitting(Span<const Observation> given, const FitOptions& options, const Law& from)
      : rows(sorted(given)), descent{Centre(rows), {}, options.tied}, start(from) {
    auto held = options.held;
    if (options.tied) {
      std::optional<double>& alpha = held[Field::alpha];
      const std::optional<double>& beta = held[Field::beta];
      require(!alpha || !beta || is_same(*alpha, *beta),
              "alpha is tied to beta, but they are held at {} and {}", alpha.value_or(0), beta.value_or(0));
      if (!alpha) alpha = beta;
    }
    for (std::size_t i = 0; i < size_of<Law>; ++i) {
      const std::optional<double> value = std::exchange(held[constant_at<Law>(i)], std::nullopt);
      if (value) *constants_of(start)[i] = *value;
      wanted[i] = !value && !(options.tied && i == Field::beta);
    }
    require(std::none_of(held.begin(), held.end(), [](const auto& value) { return value.has_value(); }),
            "a held constant is not one of this law's");
    start = descent.moved(start, {});
    static_cast<void>(form_of(start));
    descent.free = wanted;
    check_coverage(rows, descent);
  }
};

template <class Law>
void score(Fit<Law>& fit, Span<const Observation> given) {
  const auto form = form_of(fit.law);
  std::vector<double> predicted(given.length);
  std::vector<double> observed(given.length);
  for (std::size_t i = 0; i < given.length; ++i) {
    const Run& run = given[i].run;
    predicted[i] = value_at<double>(i, form, run.params, run.unique_tokens, run.tokens);
    observed[i] = given[i].loss;
    fit.residuals.push_back(ln(predicted[i] / observed[i]));
  }
  fit.r_squared = r_squared(predicted, observed).value_or(0);
}

/// With no `start`, the search is global.
template <class Law>
Fit<Law> fitted(Span<const Observation> given, const FitOptions& options, const std::optional<Law>& start) {
  Law ones{};
  for (double* constant : constants_of(ones)) *constant = 1;
  const Fitting<Law> problem(given, options, start.value_or(ones));
  const Sample all(problem.rows);
  std::vector<Minimum<Law>> minima;
  if (start) {
    minima = {problem.descent.from(problem.start, all, fine_tolerance, published_huber, 0.1)};
  } else {
    // An odd stride does not lock onto the period of a grid of runs as easily.
    const std::size_t stride = problem.rows.size() / 1500 * 2 + 1;
    minima = stride == 1 ? search(problem.descent, problem.start, all, all)
                         : search(problem.descent, problem.start, Sample(problem.rows, stride), all);
  }
  require(is_finite(minima.front().objective), "the law gives these runs no finite loss");

  std::vector<Settled<Law>> settled;
  settled.reserve(minima.size());
  for (const Minimum<Law>& minimum : minima)
    settled.push_back(with_runaways_settled(problem.descent, all, minimum));
  std::stable_sort(settled.begin(), settled.end(), is_lower<Law>);

  const Settled<Law>& best = settled.front();
  Fit<Law> fit{best.law, best.objective, 0, {}, best.converged, {}, {}, options};
  for (std::size_t i = 0; i < size_of<Law>; ++i) {
    if (problem.wanted[i] && !best.free[i]) fit.unidentified.emplace_back(Descent<Law>::range(i).name);
  }
  for (const Minimum<Law>& other : settled) {
    const auto is_other = [&](const Rival<Law>& rival) { return differs(rival.law, other.law); };
    if (other.objective > best.objective * rival_factor || !differs(best.law, other.law)) continue;
    if (std::all_of(fit.rivals.begin(), fit.rivals.end(), is_other))
      fit.rivals.push_back({other.law, other.objective});
  }
  score(fit, given);
  return fit;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// Each of these takes a contiguous range of Observation, and needs no starting guess.
template <class Observations>
DATAWALL_NODISCARD Fit<Chinchilla> fit_chinchilla(const Observations& observations,
                                                  const FitOptions& options = {}) {
  return detail::fitted<Chinchilla>(detail::checked_observations(observations), options, std::nullopt);
}

template <class Observations>
DATAWALL_NODISCARD Fit<DecayLaw> fit_decay(const Observations& observations, const FitOptions& options = {}) {
  return detail::fitted<DecayLaw>(detail::checked_observations(observations), options, std::nullopt);
}

template <class Observations>
DATAWALL_NODISCARD Fit<OverfitLaw> fit_overfit(const Observations& observations,
                                               const FitOptions& options = {}) {
  return detail::fitted<OverfitLaw>(detail::checked_observations(observations), options, std::nullopt);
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

/// The minimum nearest to a given law, of any of the three kinds.
template <class Observations, class Law>
DATAWALL_NODISCARD Fit<Law> fit_from(const Observations& observations, const Law& start,
                                     const FitOptions& options = {}) {
  return detail::fitted<Law>(detail::checked_observations(observations), options, start);
}

DATAWALL_END
