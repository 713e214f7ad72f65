// The reasons for a plan: why compute is left over, what limits the loss, and what else would do.
#pragma once

#include <datawall/presets.hpp>

#include "describe.hpp"

namespace commands {

inline Question with_more_data(Question question, double factor) {
  question.budget.unique_tokens *= factor;
  for (dw::Source& source : question.sources) source.unique_tokens *= factor;
  return question;
}

constexpr const char* held_by_size = "this size by --max-params";

/// The option that holds the run where it is, or nothing.
inline std::string binding_limit(const Question& question, const Choice& choice) {
  const dw::Budget& limits = question.budget;
  for (std::size_t i = 0; i < question.sources.size(); ++i) {
    if (choice.mix->epochs[i] > 0.97 * question.sources[i].max_epochs)
      return dw::format_epochs(question.sources[i].max_epochs) + " epochs of " + question.source_names[i] +
             " by its max-epochs";
  }
  if (!choice.mix && choice.epochs() > 0.97 * limits.max_epochs)
    return dw::format_epochs(limits.max_epochs) + " epochs by --max-epochs";
  const double size = choice.model ? static_cast<double>(dw::count_params(*choice.model)) : choice.run.params;
  if (limits.min_params < limits.max_params && size > 0.9 * limits.max_params) return held_by_size;
  return "";
}

/// To two digits or so, the least corpus on which the plan would spend nine tenths of the budget.
inline std::optional<double> corpus_to_spend_budget(const Subject& subject) {
  const Question& question = subject.question;
  const auto spends = [&](double factor) {
    return choose(subject.laws, with_more_data(question, factor)).flops >= 0.9 * question.budget.flops;
  };
  // With as many unique tokens as the smallest model could train on, nothing is repeated.
  double low = 1, high = question.budget.flops / 6e6 / question.budget.unique_tokens;
  if (high <= low || !spends(high)) return std::nullopt;
  while (high > 1.05 * low) {
    const double middle = std::sqrt(low * high);
    (spends(middle) ? high : low) = middle;
  }
  return high * question.budget.unique_tokens;
}

/// Whether training twice as long would add overfitting that matters.
inline bool is_near_overfitting(const Subject& subject, const Choice& choice) {
  if (choice.mix) return overfitting_of(subject.laws, choice) > subject.noticeable();
  const Choice longer = with_tokens(choice, 2 * choice.run.tokens, subject.question);
  return choice.epochs() > 1 &&
         overfitting_of(subject.laws, longer) > overfitting_of(subject.laws, choice) + subject.noticeable();
}

/// The plan leaves compute either because the rest gains less than the tolerance, or because it risks more
/// than it gains.
inline void explain_left_over(Answer& answer, const Subject& subject, const Choice& choice) {
  Question exact = subject.question;
  exact.tolerance = 0;
  const Choice most = choose(subject.laws, exact);
  if (most.flops < 1.1 * choice.flops || most.flops < 0.5 * exact.budget.flops) {
    answer.record("left_over_because", std::string("overfitting"));
    return answer.say(Topic::compute,
                      "The rest is left: a larger or longer run risks more by overfitting than it gains.");
  }
  const Spread change = difference(subject.losses(most), subject.losses(choice));
  answer.record("left_over_because", std::string("little gain"));
  answer.record("with_no_tolerance", json_of(subject, most).set("loss_change", change.json()));
  const bool repeats = !most.mix && most.epochs() > 1;
  answer.say(Topic::compute,
             std::string(repeats ? "The rest buys little, since repeated tokens are worth less than new ones"
                                 : "The rest buys little") +
                 ":\n--tolerance 0 spends " + percent(std::min(most.flops / exact.budget.flops, 1.0)) + ", " +
                 change.as_change() + ".");
}

inline void explain_spending(Answer& answer, const Subject& subject, const Choice& choice) {
  const std::string held = binding_limit(subject.question, choice);
  if (!held.empty()) {
    answer.record("held_at", held);
    answer.say(Topic::compute, "The run is held at " + held + ".");
  }
  if (choice.flops > 0.9 * subject.question.budget.flops) return;
  if (held.empty() || held == held_by_size) {
    explain_left_over(answer, subject, choice);
    if (is_near_overfitting(subject, choice)) suggest_weight_decay(answer);
  }
  if (const std::optional<double> corpus = choice.mix ? std::nullopt : corpus_to_spend_budget(subject)) {
    answer.record("unique_tokens_to_spend_budget", *corpus);
    answer.say(Topic::compute,
               "About " + dw::format_count(*corpus) + " unique tokens would put the whole budget to use.");
  }
}

/// `best` has each law's lowest loss for the question as it stands.
inline void explain_limit(Answer& answer, const Subject& subject, const std::vector<double>& best) {
  Question richer = subject.question;
  richer.budget.flops *= 2;
  const Spread data = difference(best, subject.best_losses(with_more_data(subject.question, 2)));
  const Spread compute = difference(best, subject.best_losses(richer));
  const std::string limit = std::max(data.most, compute.most) < subject.noticeable() / 2
                                ? "Neither data nor compute"
                            : data.least + data.most > compute.least + compute.most ? "Data"
                                                                                    : "Compute";
  answer.record("limit", limit.size() > 7 ? std::string("neither") : plain_name(limit));
  answer.record("gain",
                Json::object({{"twice_the_data", data.json()}, {"twice_the_compute", compute.json()}}));
  answer.say(Topic::limit, limit + " is the limit. Twice the unique tokens would lower the loss by " +
                               data.text() + ",\nand twice the compute by " + compute.text() + ".");
}

inline void explain_leeway(Answer& answer, const Subject& subject, const dw::Run& run) {
  const double within = std::max(subject.question.tolerance.value_or(0), subject.noticeable());
  const dw::NearBest range = subject.laws.near_best(subject.question.budget, within);
  answer.record("near_best", Json::object({{"min_params", range.min_params},
                                           {"max_params", range.max_params},
                                           {"min_epochs", range.min_epochs},
                                           {"max_epochs", range.max_epochs},
                                           {"tolerance", within}}));
  const std::string sizes =
      dw::format_count(range.min_params) + " to " + dw::format_count(range.max_params) + " parameters";
  answer.say(Topic::leeway, "Runs as good as the best, to within " + dw::format_count(within) + ", have " +
                                (range.max_epochs > 1 ? dw::to_string(range) : sizes) + ".");
  if (run.params < 0.99 * range.min_params || run.params > 1.01 * range.max_params)
    answer.say(Topic::leeway, "Very different sizes are nearly as safe, so the plan takes one between them.");
}

/// What two published laws would train, and what our laws expect of that.
inline void explain_others(Answer& answer, const Subject& subject, const std::vector<double>& losses) {
  const dw::Budget& budget = subject.question.budget;
  Json json = Json::object();
  const auto compare = [&](const char* key, const std::string& name, const dw::Run& run) {
    const Spread change = difference(subject.losses({run}), losses);
    json.set(key, json_of(run).set("loss_change", change.json()));
    answer.say(Topic::others,
               name + summary_of(subject.question, {run}) + ",\n  " + change.as_change() + ".");
  };
  compare(
      "chinchilla", "Chinchilla's law would train ",
      dw::chinchilla_optimum(dw::presets::besiroglu, budget.flops).with_unique_tokens(budget.unique_tokens));
  compare("muennighoff", "Muennighoff's would train ", dw::plan(dw::presets::muennighoff, budget).run);
  answer.record("others", json);
}

inline void explain(Answer& answer, const Subject& subject, const Choice& choice) {
  const Question& question = subject.question;
  const std::vector<double> losses = subject.losses(choice), best = subject.best_losses(question);
  explain_spending(answer, subject, choice);
  explain_limit(answer, subject, best);
  if (!choice.model && !choice.mix) {
    explain_leeway(answer, subject, choice.run);
    const dw::Budget& limits = question.budget;
    if (limits.min_params == 0 && limits.max_params == dw::unlimited && limits.inference_tokens == 0)
      explain_others(answer, subject, losses);  // Chinchilla's law knows no such limits
  }
  if (choice.run.tokens < 1.01 * choice.run.params)
    answer.warn("The run has only one token a parameter, where no law can be trusted.");

  const double regret = std::max(difference(losses, best).most, 0.0);
  answer.record("regret", regret);
  if (regret > question.tolerance.value_or(0) + 5 * subject.noticeable()) {
    answer.warn(std::string(subject.knowledge.forecast ? "Your runs fit several laws, which" : "The laws") +
                " disagree here. The plan is a compromise,\nand its loss may be " + with_decimals(regret, 2) +
                " above the best run's. Pilots would narrow that.");
  }
}

}  // namespace commands
