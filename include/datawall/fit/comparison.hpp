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
double compute_of(const Row& row) {
  return run_of(row).params * run_of(row).tokens;
}

/// The laws in a fitter's result: a law, a Fit, or a range of laws.
template <class Result>
auto laws_in(const Result& result) {
  if constexpr (is_range<Result>) {
    return result;
  } else if constexpr (holds_law<Result> && !is_law<Result>) {
    return std::array{result.law};
  } else {
    return std::array{as_law(result)};
  }
}

/// Among the first `count` runs, which are in order of compute: the one that safe_plan's rule picks from
/// several laws' predictions.
inline std::size_t safest(const std::vector<std::vector<double>>& predictions, std::size_t count) {
  std::vector<double> regrets(count);
  for (const std::vector<double>& losses : predictions) {
    const double lowest = *std::min_element(losses.data(), losses.data() + count);
    for (std::size_t i = 0; i < count; ++i) regrets[i] = greater(regrets[i], losses[i] - lowest);
  }
  const double allowed = *std::min_element(regrets.begin(), regrets.end()) + default_tolerance;
  std::size_t cheapest = 0;
  while (regrets[cheapest] > allowed) ++cheapest;
  return cheapest;
}

/// Fits on the rows that are not `held_out`, and adds the others to the sums in `score`. There is a decision
/// for each distinct compute among them: the run with the lowest predicted loss within it, or the safest.
template <class Fitter, class HeldOut>
void add_fold(Score& score, const std::vector<Observation>& rows, Fitter& fitter, HeldOut held_out) {
  std::vector<Observation> known;
  std::vector<Observation> unknown;
  for (const Observation& row : rows) (held_out(row.run) ? unknown : known).push_back(row);
  require(!unknown.empty(), "no run is held out");
  std::stable_sort(unknown.begin(), unknown.end(),
                   [](const auto& a, const auto& b) { return compute_of(a) < compute_of(b); });
  const auto laws = laws_in(fitter(known));
  require(std::size(laws) > 0, "the fitter gave no law");
  std::vector<std::vector<double>> predictions;
  for (const auto& law : laws) {
    predictions.emplace_back();
    for (const Observation& row : unknown) predictions.back().push_back(loss(law, row.run));
  }
  std::size_t lowest = 0;
  double best = unlimited;
  for (std::size_t i = 0; i < unknown.size(); ++i) {
    for (const auto& losses : predictions)
      score.mean_error += magnitude(losses[i] - unknown[i].loss) / static_cast<double>(predictions.size());
    ++score.runs;
    if (predictions[0][i] < predictions[0][lowest]) lowest = i;
    best = lesser(best, unknown[i].loss);
    if (i + 1 < unknown.size() && compute_of(unknown[i + 1]) == compute_of(unknown[i])) continue;
    const double regret = unknown[predictions.size() == 1 ? lowest : safest(predictions, i + 1)].loss - best;
    score.mean_regret += regret;
    score.worst_regret = greater(score.worst_regret, regret);
    ++score.decisions;
  }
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

/// Holds out each corpus in turn. `fitter` takes a std::vector<Observation> and returns a Fit, a law, or a
/// range of laws to choose safely under.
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
