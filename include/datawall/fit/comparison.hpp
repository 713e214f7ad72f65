// Which law to trust: how well each does on runs that it was not fitted on.
#pragma once

#include <map>

#include "../plan/near_best.hpp"
#include "problem.hpp"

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

template <class Row>
bool is_cheaper(const Row& a, const Row& b) {
  return run_of(a).params * run_of(a).tokens < run_of(b).params * run_of(b).tokens;
}

/// As checked_laws, but a Fit stands for its law.
template <class Result>
auto laws_of(const Result& result) {
  if constexpr (holds_law<Result> && !is_law<Result> && !is_calibration<Result>) {
    return checked_laws(result.law);
  } else {
    return checked_laws(result);
  }
}

/// Among the first `count` runs, which are in order of compute: the one that safe_plan's rule picks from
/// several laws' predictions.
inline std::size_t safest(const std::vector<std::vector<double>>& predictions, std::size_t count,
                          double tolerance) {
  std::vector<double> regrets(count);
  for (const std::vector<double>& losses : predictions) {
    const double lowest = *std::min_element(losses.data(), losses.data() + count);
    for (std::size_t i = 0; i < count; ++i) regrets[i] = greater(regrets[i], losses[i] - lowest);
  }
  const double allowed = *std::min_element(regrets.begin(), regrets.end()) + tolerance;
  std::size_t cheapest = 0;
  while (regrets[cheapest] > allowed) ++cheapest;
  return cheapest;
}

/// Adds held-out runs, in order of compute, to the sums in `score`. `predictions` has a row of losses for
/// each law. There is a decision for each distinct compute: the run within it that is predicted best, or the
/// safest.
inline void add_decisions(Score& score, const std::vector<Observation>& runs,
                          const std::vector<std::vector<double>>& predictions, double tolerance) {
  std::size_t lowest = 0;
  double best = unlimited;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const auto& losses : predictions)
      score.mean_error += magnitude(losses[i] - runs[i].loss) / static_cast<double>(predictions.size());
    ++score.runs;
    if (predictions[0][i] < predictions[0][lowest]) lowest = i;
    best = lesser(best, runs[i].loss);
    if (i + 1 < runs.size() && !is_cheaper(runs[i], runs[i + 1])) continue;
    const double regret =
        runs[predictions.size() == 1 ? lowest : safest(predictions, i + 1, tolerance)].loss - best;
    score.mean_regret += regret;
    score.worst_regret = greater(score.worst_regret, regret);
    ++score.decisions;
  }
}

/// Fits on the rows that are not `held_out`, and scores the others.
template <class Fitter, class HeldOut>
void add_fold(Score& score, const std::vector<Observation>& rows, Fitter& fitter, HeldOut held_out) {
  std::vector<Observation> known;
  std::vector<Observation> unknown;
  for (const Observation& row : rows) (held_out(row.run) ? unknown : known).push_back(row);
  require(!unknown.empty(), "no run is held out");
  std::stable_sort(unknown.begin(), unknown.end(), is_cheaper<Observation>);
  const auto result = fitter(known);
  std::vector<std::vector<double>> predictions;
  for (const auto& law : laws_of(result)) {
    predictions.emplace_back();
    for (const Observation& row : unknown) predictions.back().push_back(loss(law, row.run));
  }
  add_decisions(score, unknown, predictions, default_tolerance * unit_of(result));
}

inline Score as_means(Score sums) {
  sums.mean_error /= static_cast<double>(sums.runs);
  sums.mean_regret /= static_cast<double>(sums.decisions);
  return sums;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// One row for each configuration, with the mean of its losses.
template <class Observations>
DATAWALL_NODISCARD std::vector<Observation> averaged(const Observations& observations) {
  std::map<std::tuple<double, double, double>, std::pair<double, double>> sums;
  for (const auto& [run, observed] : detail::sorted(detail::checked_observations(observations))) {
    auto& [sum, count] = sums[{run.params, run.unique_tokens, run.tokens}];
    sum += observed;
    ++count;
  }
  std::vector<Observation> rows;
  rows.reserve(sums.size());
  for (const auto& [run, sum] : sums)
    rows.push_back({{std::get<0>(run), std::get<1>(run), std::get<2>(run)}, sum.first / sum.second});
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
  const auto rows = averaged(observations);
  Score sums;
  for (const double unique : corpora)
    detail::add_fold(sums, rows, fitter, [&](const Run& run) { return run.unique_tokens == unique; });
  return detail::as_means(sums);
}

/// Holds out the models of `min_params` and up, to see how the law extrapolates.
template <class Observations, class Fitter>
DATAWALL_NODISCARD Score score_on_large_models(const Observations& observations, Fitter fitter,
                                               double min_params) {
  detail::check_params(min_params);
  Score sums;
  detail::add_fold(sums, averaged(observations), fitter,
                   [&](const Run& run) { return run.params >= min_params; });
  return detail::as_means(sums);
}

DATAWALL_END
