// The verdict on a run that the user already has: its waste, and what to change.
#pragma once

#include "describe.hpp"

namespace commands {

/// For a size with no model: by the law that finds the least waste.
inline double wasted_share_at_6n(const Subject& subject, const Choice& given) {
  double needed = 0;
  for (const auto& law : subject.each) {
    const dw::Target target = subject.question.budget.to_target(law->loss(given.run));
    needed = std::max(needed, law->cheapest_plan(target).value_or(dw::Plan{{}, 0, given.flops}).flops);
  }
  return std::max(1 - needed / given.flops, 0.0);
}

inline double check_waste(Answer& answer, const Subject& subject, const Choice& given) {
  const double wasted =
      given.model ? subject.laws.wasted_share(subject.question.budget, *given.model, given.run.tokens)
                  : wasted_share_at_6n(subject, given);
  answer.record("wasted_share", wasted);
  answer.say(Topic::compute, wasted < 0.01
                                 ? "Wasted: under 1%. No cheaper run is sure to be as good."
                                 : "Wasted: " + percent(wasted) + ". A run with " + percent(1 - wasted) +
                                       " of this compute would be as good, by every law.");
  return wasted;
}

/// Where the same model does best to stop, if that is earlier.
inline Choice stopped_in_time(const Subject& subject, const Choice& given) {
  const double params = memorising_params(given);
  const auto budget = dw::Budget{dw::training_flops(params, given.run.tokens), given.run.unique_tokens}
                          .with_max_epochs(subject.question.budget.max_epochs)
                          .with_min_tokens_per_param(0);
  const dw::Plan plan = subject.laws.safe_plan(with_size(budget, params), subject.question.tolerance);
  return with_tokens(given, plan.run.tokens, subject.question);
}

inline void check_limits(Answer& answer, const Question& question, const Choice& given) {
  if (question.budget.flops > 0 && given.flops > question.budget.flops)
    answer.warn("The run is over the budget.");
  if (!given.mix && given.epochs() > question.budget.max_epochs)
    answer.warn("The run has more epochs than --max-epochs.");
  if (!given.model) return;
  const dw::Transformer& model = *given.model;
  const std::int64_t split = question.launch.tensor_parallel;
  if (model.heads % split != 0 || model.kv_heads % split != 0 || model.feed_forward % split != 0)
    answer.warn("--tensor-parallel does not divide the model's heads, kv heads and feed-forward width.");
  if (model.layers % question.launch.pipeline_stages != 0)
    answer.warn("--pipeline-stages does not divide the model's layers.");
}

/// The subject's budget is the user's, or else the cost of the given run.
inline void check(Answer& answer, const Subject& subject, const Choice& given) {
  const Question& question = subject.question;
  const double wasted = check_waste(answer, subject, given);
  const std::vector<double> losses = subject.losses(given), best = subject.best_losses(question);
  Json changes = Json::object();
  const auto offer = [&](const char* key, const std::string& action, const Choice& other) {
    const Spread change = difference(subject.losses(other), losses);
    Json json = json_of(subject, other).set("loss_change", change.json());
    changes.set(key, other.model ? json.set("model", json_of(*other.model)) : json);
    const double share = other.flops / given.flops;
    answer.say(Topic::change,
               action + "\n  That takes " +
                   (std::abs(share - 1) < 0.02 ? "the same" : percent(share) + " of this run's") +
                   " compute, " + change.as_change() + ".");
  };

  const Choice shorter = stopped_in_time(subject, given);
  const auto regret = [&](const Choice& choice) { return difference(subject.losses(choice), best).most; };
  const bool should_stop = shorter.run.tokens < 0.8 * given.run.tokens && regret(shorter) < regret(given);
  if (should_stop) {
    offer("stop_earlier",
          "Keep the model, and stop at " + dw::format_count(shorter.run.tokens) + " tokens, " +
              dw::format_epochs(shorter.epochs()) + " epochs.",
          shorter);
  }
  const Choice better = choose(subject.laws, question);
  if (regret(given) - regret(better) > subject.noticeable() ||
      (wasted > 0.1 && better.flops < 0.9 * given.flops) || given.flops > question.budget.flops) {
    offer("replan",
          (should_stop ? "Or train " : "Train ") + summary_of(question, better) + "." +
              (better.model ? "\n  " + dw::to_string(*better.model) + "." : ""),
          better);
    if (better.run.params > 1.5 * given.run.params && question.budget.inference_tokens == 0)
      answer.suggest(
          "If the model is small so as to be cheap to serve, give --inference-tokens or --max-params.");
  } else if (!should_stop) {
    answer.say(Topic::change, "Nothing: no other size or length is clearly better.");
  }
  answer.record("changes", changes);
  if (overfitting_of(subject.laws, given) > 2 * subject.noticeable()) suggest_weight_decay(answer);
}

}  // namespace commands
