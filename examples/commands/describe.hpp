// What is said of any run, chosen or given: its model, mix, cost and loss, and how far to trust them.
#pragma once

#include "choose.hpp"

namespace commands {

/// A question and what is known, while the answer is written.
struct Subject {
  Question question;
  const Knowledge& knowledge;
  const Advisor& laws = *knowledge.laws;
  std::vector<std::shared_ptr<const Advisor>> each = laws.each();

  std::vector<double> losses(const Choice& choice) const {
    std::vector<double> values;
    for (const auto& law : each) values.push_back(loss_of(*law, choice));
    return values;
  }

  /// The lowest loss that each law can reach by its own best run.
  std::vector<double> best_losses(Question asked) const {
    asked.tolerance = 0;
    std::vector<double> values;
    for (const auto& law : each) values.push_back(loss_of(*law, choose(*law, asked)));
    return values;
  }

  /// A forecast is of a dense model on one corpus. A mix or experts move it as they move the likeliest law.
  Forecast forecast(const Choice& choice) const {
    const Forecast loss = knowledge.forecast(choice.run);
    const double shift = loss_of(*each.front(), choice) / each.front()->loss(choice.run);
    return {shift * loss.low, shift * loss.estimate, shift * loss.high};
  }

  /// A difference in loss that is worth a word: 0.01 nats.
  double noticeable() const { return 0.01 * laws.unit(); }
};

/// Of a - b, law by law.
inline Spread difference(const std::vector<double>& a, const std::vector<double>& b) {
  Spread spread;
  for (std::size_t i = 0; i < a.size(); ++i) spread.add(a[i] - b[i]);
  return spread;
}

inline Json json_of(const Subject& subject, const Choice& choice) {
  const std::vector<double> losses = subject.losses(choice);
  return json_of(choice.run)
      .set("loss", subject.knowledge.forecast ? subject.forecast(choice).estimate
                                              : *std::max_element(losses.begin(), losses.end()))
      .set("overfitting", overfitting_of(subject.laws, choice))
      .set("flops", choice.flops);
}

inline Json json_of(const dw::Transformer& model) {
  return Json::object({{"layers", model.layers},
                       {"width", model.width},
                       {"heads", model.heads},
                       {"kv_heads", model.kv_heads > 0 ? model.kv_heads : model.heads},
                       {"head_size", model.head_size > 0 ? model.head_size : model.width / model.heads},
                       {"feed_forward", model.feed_forward},
                       {"vocabulary", model.vocabulary},
                       {"context", model.context},
                       {"window", model.window},
                       {"experts", model.experts},
                       {"active_experts", model.active_experts},
                       {"shared_experts", model.shared_experts},
                       {"gated", model.gated},
                       {"tied", model.tied},
                       {"biases", model.biases},
                       {"learned_positions", model.learned_positions},
                       {"total_params", dw::count_params(model)},
                       {"flops_per_token", dw::flops_per_token(model)}});
}

inline void describe_model(Answer& answer, const Question& question, const dw::Transformer& model) {
  const double params = dw::law_params(model), cost = dw::flops_per_token(model);
  answer.record("model", json_of(model));
  answer.say(Topic::model, dw::to_string(model) + "\nVocabulary " + std::to_string(model.vocabulary) +
                               (model.tied ? " (tied)" : " (untied)") + ", context " +
                               std::to_string(model.context) + ". A token costs " + dw::format_count(cost) +
                               " FLOPs, attention included.");
  if (model.experts > 1 || !model.tied) {
    answer.say(Topic::model, "The laws count " + dw::format_count(params) +
                                 " of its parameters: one vocabulary matrix" +
                                 (model.experts > 1 ? ", and only the active experts." : " of the two."));
  }
  if (const std::string warning = dw::vocabulary_warning(model); !warning.empty())
    answer.warn(warning + (model.tied ? "\nTry --vocabulary 16384." : "\nTry --vocabulary 32000 --tied."));
  if (cost > 12 * params)
    answer.warn("Attention takes most of the compute at this context. Try a shorter --context.");
  if (model.experts > 1) {
    answer.warn(
        "The laws were fitted on dense models. The loss here is that of the active weights,\n"
        "and the overfitting that of all of them, which is the cautious reading.");
  }
  if (question.kv_heads.value_or(0) > 0 &&
      *question.kv_heads != static_cast<double>(model.kv_heads > 0 ? model.kv_heads : model.heads))
    answer.warn("The model does not have the --kv-heads that you gave: they do not fit its heads.");
}

inline void describe_steps(Answer& answer, const Question& question, const Choice& choice) {
  const std::int64_t step = choice.tokens_per_step, context = choice.model->context;
  const auto steps = static_cast<std::int64_t>(std::llround(choice.run.tokens / static_cast<double>(step)));
  answer.record("steps", steps);
  answer.record("tokens_per_step", step);
  answer.say(Topic::steps,
             std::to_string(steps) + " steps of " + std::to_string(step) + " tokens" +
                 (step % context == 0 ? " (" + std::to_string(step / context) + " sequences)." : "."));
  if (steps < 1000)
    answer.warn(
        "So few steps may not reach the laws' loss. Try fewer --tokens-per-step, or a shorter --context.");
  if (!question.cluster) return;
  const double replicas = question.cluster->devices / devices_a_replica(question.launch);
  if (std::fmod(static_cast<double>(step), replicas * static_cast<double>(context)) != 0) {
    answer.warn("A step does not give whole sequences to each of the " + with_decimals(replicas, 0) +
                " copies of the model.\nUse fewer --devices, more --tensor-parallel or --pipeline-stages, or "
                "other --tokens-per-step.");
  }
}

inline void describe_mix(Answer& answer, const Subject& subject, const Choice& choice) {
  const Mix& mix = *choice.mix;
  const std::vector<std::string>& names = subject.question.source_names;
  const std::vector<double> overfitting = subject.laws.overfitting(memorising_params(choice), mix);
  std::size_t widest = 6;
  for (const std::string& name : names) widest = std::max(widest, name.size());
  const auto row = [&](const std::string& name, std::initializer_list<std::string> cells) {
    std::string line = name + std::string(widest - name.size(), ' ');
    for (const std::string& cell : cells)
      line += std::string(13 - std::min<std::size_t>(cell.size(), 12), ' ') + cell;
    answer.say(Topic::mix, line);
  };
  row("Source", {"Weight", "Tokens", "Epochs", "Overfitting"});
  Json json = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    char weight[16];
    std::snprintf(weight, sizeof weight, "%#.4g", mix.weights[i]);
    row(names[i], {weight, dw::format_count(mix.tokens[i]), dw::format_epochs(mix.epochs[i]),
                   with_decimals(overfitting[i], 3)});
    json.set(names[i], Json::object({{"share", mix.weights[i]},
                                     {"tokens", mix.tokens[i]},
                                     {"epochs", mix.epochs[i]},
                                     {"overfitting", overfitting[i]}}));
  }
  answer.say(Topic::mix,
             "Give the weights to your data loader. Each is a share of the tokens, not of the documents.");
  answer.record("mix", json);
  const auto is_plain = [](const dw::Source& source) { return source.importance == dw::Source{}.importance; };
  if (names.size() > 1 && std::all_of(mix.sources.begin(), mix.sources.end(), is_plain))
    answer.suggest(
        "If one source matters for its own sake, as a language may, give it an importance, like "
        ",importance=0.3");
}

inline void describe_cost(Answer& answer, const Question& question, const Choice& choice) {
  const double budget = question.budget.flops;
  if (budget > 0) answer.record("budget_flops", budget);
  const double share = budget > 0 ? choice.flops / budget : 0;
  answer.say(Topic::compute,
             dw::format_count(choice.flops) + " FLOPs" +
                 (question.budget.inference_tokens > 0 ? " with inference" : "") +
                 (budget == 0 ? "."
                  : share > 0.995 && share < 1.005
                      ? ", the whole budget."
                      : ", " + percent(share) + " of the budget of " + dw::format_count(budget) + "."));
  if (!question.cluster) return;
  const double device_days = dw::device_days(*question.cluster, choice.flops);
  const double days = device_days / question.cluster->devices;
  answer.record("utilisation", question.cluster->utilisation);
  answer.record("days", days);
  answer.record("device_days", device_days);
  answer.say(Topic::compute,
             "At " + percent(question.cluster->utilisation) + " utilisation that is " +
                 (days < 1 ? dw::format_count(24 * days) + " hours" : dw::format_count(days) + " days") +
                 " on the cluster, or " + dw::format_count(device_days) + " device-days.");
}

inline void describe_preset_losses(Answer& answer, const Subject& subject, const Choice& choice) {
  const std::vector<std::string>& names = subject.knowledge.presets;
  const std::vector<double> losses = subject.losses(choice);
  Spread spread;
  Json json = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    spread.add(losses[i]);
    json.set(names[i],
             Json::object({{"loss", losses[i]}, {"overfitting", overfitting_of(*subject.each[i], choice)}}));
  }
  answer.record("laws", json);
  answer.say(Topic::loss,
             spread.text() + " nats, by " +
                 (names.size() > 1 ? "laws fitted on " + std::to_string(names.size()) + " sets of public runs"
                                   : "the law " + names[0]) +
                 ". Your data will shift it.");
}

inline void describe_overfitting(Answer& answer, const Subject& subject, const Choice& choice) {
  Spread spread;
  for (const auto& law : subject.each) spread.add(overfitting_of(*law, choice));
  answer.record("overfitting_range", spread.json());
  if (choice.mix || choice.epochs() <= 1) return;
  answer.say(Topic::loss, "Overfitting to the repeated data accounts for " + spread.text() + " of it.");
}

inline void describe_evidence(Answer& answer, const Knowledge& knowledge, const Choice& choice) {
  dw::Extrapolation beyond = dw::extrapolation(knowledge.evidence, choice.run);
  if (choice.mix && choice.mix->epochs[choice.mix->most_repeated] > 1) {  // its corpus is the one at risk
    const std::size_t i = choice.mix->most_repeated;
    const double flops = beyond.flops;
    beyond = dw::extrapolation(
        knowledge.evidence,
        dw::Run{choice.run.params, choice.mix->sources[i].unique_tokens, choice.mix->tokens[i]});
    beyond.flops = flops;
  }
  describe_extrapolation(answer, beyond);
  if (!knowledge.presets.empty() && ((beyond.params > 5 && !beyond.params_below) || beyond.flops > 30))
    answer.warn("The runs behind these laws are far smaller. Check with pilots before you spend the budget.");
}

/// "7B parameters, 137B tokens, 5.5 epochs". A model's parameters are all of them, as on its card. A mix's
/// epochs are those of its most repeated source.
inline std::string summary_of(const Question& question, const Choice& choice) {
  dw::Run run = choice.run;
  if (choice.model) run.params = static_cast<double>(dw::count_params(*choice.model));
  const std::size_t i = choice.mix ? choice.mix->most_repeated : 0;
  const double epochs = choice.mix ? choice.mix->epochs[i] : choice.epochs();
  if (!choice.mix && epochs > 0.95) return dw::to_string(run);
  return dw::format_count(run.params) + " parameters, " + dw::format_count(run.tokens) + " tokens, " +
         (epochs > 1 ? "with " + dw::format_epochs(epochs) + " epochs of " + question.source_names[i]
                     : "with none repeated");
}

inline void describe(Answer& answer, const Subject& subject, const Choice& choice) {
  answer.record("plan", json_of(subject, choice));
  if (choice.model) describe_model(answer, subject.question, *choice.model);
  if (choice.tokens_per_step > 0) describe_steps(answer, subject.question, choice);
  if (choice.mix) describe_mix(answer, subject, choice);
  describe_cost(answer, subject.question, choice);
  if (subject.knowledge.forecast) {
    describe_forecast(answer, subject.forecast(choice));
  } else {
    describe_preset_losses(answer, subject, choice);
  }
  describe_overfitting(answer, subject, choice);
  describe_evidence(answer, subject.knowledge, choice);
}

inline void suggest_weight_decay(Answer& answer) {
  answer.suggest(
      "Overfitting limits this run, and stronger weight decay moves the limit. In one study, raising it\n"
      "from 0.033 to 1.0 moved the best run of 1.48B parameters on 1B tokens from 8 epochs to 20.");
}

}  // namespace commands
