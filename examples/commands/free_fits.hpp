// For `fit_runs --fits`: the published laws fitted with no anchor, their held-out scores, and the best one's
// plan.
#pragma once

#include <datawall/fit.hpp>
#include <functional>
#include <iostream>

namespace free_fits {

namespace dw = datawall;
using Observations = std::vector<dw::Observation>;

struct Candidate {
  std::string name;
  std::optional<dw::Score> score;
  std::function<void(const dw::Budget&)> show_plan;  ///< empty if the fit is not one to plan from
};

/// By corpus if there are several with enough runs, and else on the largest fifth of the models.
template <class Fitter>
dw::Score held_out_score(const Observations& runs, Fitter fitter) {
  const std::vector<double> corpora = dw::main_corpora(runs);
  const bool repeats = std::any_of(runs.begin(), runs.end(),
                                   [](const auto& row) { return row.run.tokens > row.run.unique_tokens; });
  if (repeats && corpora.size() > 1) return dw::score_on_corpora(runs, fitter, corpora);
  std::vector<double> sizes;
  for (const dw::Observation& row : runs) sizes.push_back(row.run.params);
  std::sort(sizes.begin(), sizes.end());
  return dw::score_on_large_models(runs, fitter, sizes[sizes.size() * 4 / 5]);
}

template <class Law>
void show_plan(const Observations& runs, const dw::Fit<Law>& fit, dw::Budget budget) {
  // No further than the runs went. Chinchilla's law would take a repeated token for a fresh one.
  budget.max_epochs = std::is_same_v<Law, dw::Chinchilla> ? 1 : fit.evidence.epochs;
  std::cout << "Epochs are held to at most " << dw::format_epochs(budget.max_epochs) << ".\n";
  const auto resampled = dw::bootstrap(runs, fit, 500);
  const auto of_plan = [&](auto field) {
    return dw::interval(resampled, [&](const Law& law) { return field(dw::plan(law, budget)); });
  };
  const dw::Plan plan = dw::plan(fit.law, budget);
  std::cout << resampled << "\n\n"
            << plan << "\nWith 90% intervals:\n"
            << "  parameters  " << of_plan([](const dw::Plan& p) { return p.run.params; }) << '\n'
            << "  epochs      " << of_plan([](const dw::Plan& p) { return p.epochs; }) << '\n'
            << "  loss        " << of_plan([](const dw::Plan& p) { return p.loss; }) << '\n';
  if (plan.run.params > 2 * fit.evidence.params) {
    std::cout << "The largest model measured has " << dw::format_count(fit.evidence.params)
              << " parameters. The intervals assume that the law holds beyond it.\n";
  }
  if (plan.run.tokens < 1.001 * plan.run.params)
    std::cout << "The plan is held at one token a parameter: do not trust this law here.\n";
}

/// A law that the runs cannot determine is left out, with the reason.
template <class Fitter>
void try_law(std::vector<Candidate>& candidates, const std::string& name, const Observations& runs,
             Fitter fitter) {
  std::cout << "== " << name << '\n';
  try {
    const auto fit = fitter(runs);
    std::cout << fit << '\n' << dw::definition(fit.law) << '\n';
    candidates.push_back({name, std::nullopt, nullptr});
    const bool blind =
        std::is_same_v<decltype(fit.law), dw::Chinchilla> && fit.evidence.repeated_unique_tokens > 0;
    if (fit.converged && !fit.one_ratio && !blind)
      candidates.back().show_plan = [&runs, fit](const dw::Budget& budget) { show_plan(runs, fit, budget); };
    candidates.back().score = held_out_score(runs, fitter);
  } catch (const std::domain_error& error) {
    std::cout << (!candidates.empty() && candidates.back().name == name
                      ? "Not scored, because on the runs left: "
                      : "Not fitted: ")
              << error.what() << '\n';
  }
  std::cout << '\n';
}

inline void report(const Observations& runs, const dw::Budget& budget) {
  std::vector<Candidate> candidates;
  try_law(candidates, "Chinchilla law", runs,
          [](const Observations& some) { return dw::fit_chinchilla(some); });
  try_law(candidates, "Decay law", runs, [](const Observations& some) { return dw::fit_decay(some); });
  try_law(candidates, "Overfit law", runs, [](const Observations& some) { return dw::fit_overfit(some); });

  if (!candidates.empty()) std::cout << "== On held-out runs\n";
  const Candidate* best = nullptr;
  const auto rank = [](const Candidate& c) {
    return c.score ? std::pair(c.score->mean_regret, c.score->mean_error) : std::pair(dw::unlimited, 0.0);
  };
  for (const Candidate& candidate : candidates) {
    std::cout << candidate.name << ": " << (candidate.score ? dw::to_string(*candidate.score) : "not scored")
              << '\n';
    // With no scores the last wins, which is the most cautious.
    if (candidate.show_plan && (best == nullptr || rank(candidate) <= rank(*best))) best = &candidate;
  }
  if (best == nullptr) {
    std::cout << "No free fit gives a plan: that needs one that converged, can tell the ratio, and allows "
                 "for any repeats.\n";
    return;
  }
  std::cout << "\n== " << best->name << ", for " << dw::format_count(budget.flops) << " FLOPs and "
            << dw::format_count(budget.unique_tokens) << " unique tokens\n";
  best->show_plan(budget);
}

}  // namespace free_fits
