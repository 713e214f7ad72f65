// For `fit_runs --fits`: the published laws fitted with no anchor, their held-out scores, and the best one's
// plan.
#pragma once

#include <datawall/fit.hpp>
#include <functional>

#include "measured.hpp"

namespace commands {
namespace free_fits {

using Observations = std::vector<dw::Observation>;

struct Candidate {
  std::string name, definition;
  std::optional<dw::Score> score;
  std::function<Json(std::ostream&, const dw::Budget&)>
      show_plan;  ///< empty if the fit is not one to plan from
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
Json show_plan(std::ostream& out, const Observations& runs, const dw::Fit<Law>& fit, dw::Budget budget) {
  // No further than the runs went. Chinchilla's law would take a repeated token for a fresh one.
  budget.max_epochs =
      std::min(budget.max_epochs, std::is_same_v<Law, dw::Chinchilla> ? 1 : fit.evidence.epochs);
  out << "Epochs are held to at most " << dw::format_epochs(budget.max_epochs) << ".\n";
  const auto resampled = dw::bootstrap(runs, fit, 500);
  const auto of_plan = [&](auto field) {
    return dw::interval(resampled, [&](const Law& law) { return field(dw::plan(law, budget)); });
  };
  const dw::Plan plan = dw::plan(fit.law, budget);
  out << resampled << "\n\n"
      << plan << "\nWith 90% intervals:\n"
      << "  parameters  " << of_plan([](const dw::Plan& p) { return p.run.params; }) << '\n'
      << "  epochs      " << of_plan([](const dw::Plan& p) { return p.epochs; }) << '\n'
      << "  loss        " << of_plan([](const dw::Plan& p) { return p.loss; }) << '\n';
  if (plan.run.params > 2 * fit.evidence.params) {
    out << "The largest model measured has " << dw::format_count(fit.evidence.params)
        << " parameters. The intervals assume that the law holds beyond it.\n";
  }
  if (plan.run.tokens < 1.001 * plan.run.params)
    out << "The plan is held at one token a parameter: do not trust this law here.\n";
  return json_of(plan.run).set("loss", plan.loss).set("flops", plan.flops);
}

/// A law that the runs cannot determine is left out, with the reason.
template <class Fitter>
void try_law(std::ostream& out, std::vector<Candidate>& candidates, const std::string& name,
             const Observations& runs, Fitter fitter) {
  out << "== " << name << '\n';
  try {
    const auto fit = fitter(runs);
    out << fit << '\n' << dw::definition(fit.law) << '\n';
    candidates.push_back({name, dw::definition(fit.law), std::nullopt, nullptr});
    const bool blind =
        std::is_same_v<decltype(fit.law), dw::Chinchilla> && fit.evidence.repeated_unique_tokens > 0;
    if (fit.converged && !fit.one_ratio && !blind)
      candidates.back().show_plan = [&runs, fit](std::ostream& to, const dw::Budget& budget) {
        return show_plan(to, runs, fit, budget);
      };
    candidates.back().score = held_out_score(runs, fitter);
  } catch (const std::domain_error& error) {
    out << (!candidates.empty() && candidates.back().name == name ? "Not scored, because on the runs left: "
                                                                  : "Not fitted: ")
        << error.what() << '\n';
  }
  out << '\n';
}

}  // namespace free_fits

inline void add_free_fits(Answer& answer, const free_fits::Observations& runs, const dw::Budget& budget) {
  using namespace free_fits;
  std::ostringstream out;
  out << '\n';
  std::vector<Candidate> candidates;
  try_law(out, candidates, "Chinchilla law", runs,
          [](const Observations& some) { return dw::fit_chinchilla(some); });
  try_law(out, candidates, "Decay law", runs, [](const Observations& some) { return dw::fit_decay(some); });
  try_law(out, candidates, "Overfit law", runs,
          [](const Observations& some) { return dw::fit_overfit(some); });

  if (!candidates.empty()) out << "== On held-out runs\n";
  const Candidate* best = nullptr;
  Json laws = Json::array();
  const auto rank = [](const Candidate& c) {
    return c.score ? std::pair(c.score->mean_regret, c.score->mean_error) : std::pair(dw::unlimited, 0.0);
  };
  for (const Candidate& candidate : candidates) {
    out << candidate.name << ": " << (candidate.score ? dw::to_string(*candidate.score) : "not scored")
        << '\n';
    Json law = Json::object({{"name", candidate.name}, {"definition", candidate.definition}});
    if (const auto& score = candidate.score)
      law.set("mean_error", score->mean_error)
          .set("mean_regret", score->mean_regret)
          .set("worst_regret", score->worst_regret);
    laws.push(law);
    // With no scores the last wins, which is the most cautious.
    if (candidate.show_plan && (best == nullptr || rank(candidate) <= rank(*best))) best = &candidate;
  }
  Json fits = Json::object({{"laws", laws}});
  if (best == nullptr) {
    out << "No free fit gives a plan: that needs one that converged, can tell the ratio, and allows "
           "for any repeats.\n";
  } else {
    out << "\n== " << best->name << ", for " << dw::format_count(budget.flops) << " FLOPs and "
        << dw::format_count(budget.unique_tokens) << " unique tokens\n";
    fits.set("best", best->name).set("plan", best->show_plan(out, budget));
  }
  answer.appendix = out.str();
  answer.record("fits", fits.set("report", answer.appendix));
}

}  // namespace commands
