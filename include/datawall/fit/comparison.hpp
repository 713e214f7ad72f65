// Which law to trust: R², and how well each does on runs that it was not fitted on.
#pragma once

#include <map>

#include "../solve/hedge.hpp"
#include "residuals.hpp"

namespace datawall {

/// Repeated configurations are averaged first. Errors and regrets are in the unit of the loss.
struct Score {
  double mean_error{};   ///< of |predicted - observed|
  double mean_regret{};  ///< what following the law costs, against the best run that was in the budget
  double worst_regret{};
  std::size_t runs{}, decisions{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

inline bool is_cheaper(const Run& a, const Run& b) { return a.params * a.tokens < b.params * b.tokens; }

/// As checked_laws, but a Fit stands for its law.
template <class Result>
auto laws_of(const Result& result) {
  if constexpr (holds_law<Result> && !is_law<Result> && !is_calibration<Result>) {
    return checked_laws(result.law);
  } else {
    return checked_laws(result);
  }
}

/// Adds held-out runs, in order of compute, to the sums in `score`. There is a decision for each distinct
/// compute: the cheapest run within it whose worst regret is within `tolerance` of the least.
template <class Laws>
void add_decisions(Score& score, const std::vector<Observation>& runs, const Laws& laws, double tolerance) {
  std::vector<double> lowest(laws.size(), unlimited), predicted(laws.size());
  const Regret<typename Laws::value_type> regret{laws.data(), lowest.data(), laws.size()};
  std::vector<std::pair<std::vector<double>, double>> choices;  // as each law predicts them, and as measured
  double best = unlimited;
  for (std::size_t i = 0; i < runs.size(); ++i, ++score.runs) {
    bool may_win = choices.empty();  // a run cannot, if every law prefers a cheaper one
    for (std::size_t k = 0; k < laws.size(); ++k) {
      predicted[k] = loss(laws[k], runs[i].run);
      lowest[k] = lesser(lowest[k], predicted[k]);
      may_win = may_win || predicted[k] < choices.back().first[k];
      score.mean_error += magnitude(predicted[k] - runs[i].loss) / static_cast<double>(laws.size());
    }
    if (may_win) choices.emplace_back(predicted, runs[i].loss);
    best = lesser(best, runs[i].loss);
    if (i + 1 < runs.size() && !is_cheaper(runs[i].run, runs[i + 1].run)) continue;
    const auto worst = [&](const auto& choice) { return regret.of([&](auto k) { return choice.first[k]; }); };
    double least = unlimited;
    for (const auto& choice : choices) least = lesser(least, worst(choice));
    auto chosen = choices.begin();
    while (worst(*chosen) > least + tolerance) ++chosen;
    score.mean_regret += chosen->second - best;
    score.worst_regret = greater(score.worst_regret, chosen->second - best);
    ++score.decisions;
  }
}

/// For each fold, fits on the rows that are not `held_out(run, fold)`, and scores the others.
template <class Fitter, class HeldOut>
Score scored(const std::vector<Observation>& rows, Fitter& fitter, const std::vector<double>& folds,
             HeldOut held_out) {
  Score score;
  for (const double fold : folds) {
    std::vector<Observation> known, unknown;
    for (const Observation& row : rows) (held_out(row.run, fold) ? unknown : known).push_back(row);
    require(!unknown.empty(), "no run is held out");
    std::stable_sort(unknown.begin(), unknown.end(),
                     [](auto& a, auto& b) { return is_cheaper(a.run, b.run); });
    const auto result = fitter(known);
    const auto laws = laws_of(result);
    add_decisions(score, unknown, laws, laws.size() > 1 ? default_tolerance * unit_of(result) : 0);
  }
  score.mean_error /= static_cast<double>(score.runs);
  score.mean_regret /= static_cast<double>(score.decisions);
  return score;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// R² for two ranges of losses of the same length. Empty if the observed ones do not vary.
template <class Predicted, class Observed>
DATAWALL_NODISCARD std::optional<double> r_squared(const Predicted& predicted, const Observed& observed) {
  using namespace detail;
  const auto guesses = span_of(predicted);
  std::vector<double> losses(span_of(observed).length);
  require(guesses.length == losses.size(), "the lengths differ: {} predicted losses, but {} observed",
          static_cast<double>(guesses.length), static_cast<double>(losses.size()));
  double unexplained = 0;
  for (std::size_t i = 0; i < losses.size(); ++i) {
    losses[i] = checked_observed(widened(std::data(observed)[i]), i);
    const double guess = widened(guesses[i]);
    require_at(i, is_within(guess, 0, 1e100), "a predicted loss must be from 0 to 1e100, not {}", guess);
    unexplained += (guess - losses[i]) * (guess - losses[i]);
  }
  const double spread = variation_of(losses);
  if (losses.empty() || spread <= 1e-24 * losses[0] * losses[0]) return std::nullopt;
  return some(1 - saturating_ratio(unexplained, spread));
}

/// One row for each configuration, with the mean of its losses.
template <class Observations>
DATAWALL_NODISCARD std::vector<Observation> averaged(const Observations& observations) {
  std::map<std::array<double, 3>, std::pair<double, double>> sums;
  for (const auto& [run, observed] : detail::sorted(detail::checked_observations(observations))) {
    auto& [sum, count] = sums[{run.params, run.unique_tokens, run.tokens}];
    sum += observed, ++count;
  }
  std::vector<Observation> rows;
  rows.reserve(sums.size());
  for (const auto& [run, sum] : sums) rows.push_back({{run[0], run[1], run[2]}, sum.first / sum.second});
  return rows;
}

/// The unique-token counts with the most runs: up to three, with at least five different runs each.
template <class Observations>
DATAWALL_NODISCARD std::vector<double> main_corpora(const Observations& observations) {
  std::map<double, int> runs;
  for (const Observation& row : averaged(observations)) ++runs[row.run.unique_tokens];
  std::vector<double> corpora;
  for (const auto& [unique, count] : runs) {
    if (count >= 5) corpora.push_back(unique);
  }
  std::stable_sort(corpora.begin(), corpora.end(), [&](double a, double b) { return runs[a] > runs[b]; });
  if (corpora.size() > 3) corpora.resize(3);
  return corpora;
}

/// Holds out each corpus in turn. `fitter` takes a std::vector<Observation> and returns a Fit or a law, or
/// else a Calibration or a range of laws to choose safely under.
template <class Observations, class Fitter>
DATAWALL_NODISCARD Score score_on_corpora(const Observations& observations, Fitter fitter,
                                          const std::vector<double>& corpora) {
  detail::require(!corpora.empty(), "there is no corpus to hold out");
  const auto held_out = [](const Run& run, double unique) { return run.unique_tokens == unique; };
  return detail::scored(averaged(observations), fitter, corpora, held_out);
}

/// Holds out the models of `min_params` and up, to see how the law extrapolates.
template <class Observations, class Fitter>
DATAWALL_NODISCARD Score score_on_large_models(const Observations& observations, Fitter fitter,
                                               double min_params) {
  detail::check_params(min_params);
  const auto held_out = [](const Run& run, double least) { return run.params >= least; };
  return detail::scored(averaged(observations), fitter, {min_params}, held_out);
}

DATAWALL_END
