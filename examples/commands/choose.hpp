// From a question to a run, and from a run to its loss.
#pragma once

#include <algorithm>
#include <datawall/print_config.hpp>

#include "advice.hpp"

namespace commands {

inline dw::Budget with_size(const dw::Budget& budget, double params) {
  return budget.with_min_params(params).with_max_params(params);
}

/// The FLOPs to train on one token. To serve one takes a third of that.
inline double token_cost(const Choice& choice) {
  return choice.model ? dw::flops_per_token(*choice.model) : 6 * choice.run.params;
}

/// The size that sets the overfitting: experts memorise with all their weights, active or not.
inline double memorising_params(const Choice& choice) {
  return choice.model ? dw::law_params(choice.model->with_active_experts(choice.model->experts))
                      : choice.run.params;
}

/// For a mix, that of the source which has the most, on text like its own.
inline double overfitting_of(const Advisor& laws, const Choice& choice) {
  if (!choice.mix) return laws.overfitting(choice.run.with_params(memorising_params(choice)));
  const std::vector<double> each = laws.overfitting(memorising_params(choice), *choice.mix);
  return *std::max_element(each.begin(), each.end());
}

/// Under one law. Experts add the overfitting of their idle weights.
inline double loss_of(const Advisor& law, const Choice& choice) {
  const double active = choice.run.params;
  if (!choice.mix) return law.loss(choice.run) - law.overfitting(choice.run) + overfitting_of(law, choice);
  const std::vector<double> own = law.overfitting(active, *choice.mix);
  const std::vector<double> all = law.overfitting(memorising_params(choice), *choice.mix);
  double loss = law.loss(active, *choice.mix);
  for (std::size_t i = 0; i < own.size(); ++i) loss += choice.mix->weights[i] * (all[i] - own[i]);
  return loss;
}

/// The same model on this many tokens.
inline Choice with_tokens(Choice choice, double tokens, const Question& question) {
  choice.run.tokens = tokens;
  choice.flops = token_cost(choice) * (tokens + question.budget.inference_tokens / 3);
  return choice;
}

/// The shape of the question's family that can be launched and is nearest to a size.
inline dw::Transformer shape_near(const Advisor& laws, const Question& question, double params) {
  const dw::Budget ample{1e3 * params * params, dw::unlimited};
  return laws
      .configure(with_size(ample, params), *question.family, question.launch.with_tokens_per_step(1), 0)
      .model;
}

/// The shape that is nearest to a size as people state it, which counts all the weights.
inline dw::Transformer shape_of_size(const Advisor& laws, const Question& question, double size) {
  const auto ratio = [&](const dw::Transformer& model) {
    return size / static_cast<double>(dw::count_params(model));
  };
  dw::Transformer best = shape_near(laws, question, size);
  for (double low = size / 1e3, high = size; high > 1.002 * low;) {  // in the parameters that the laws count
    const double middle = std::sqrt(low * high);
    try {
      const dw::Transformer model = shape_near(laws, question, middle);
      (ratio(model) > 1 ? low : high) = middle;
      if (std::abs(std::log(ratio(model))) < std::abs(std::log(ratio(best)))) best = model;
    } catch (const std::domain_error&) {  // the family has nothing so small
      low = middle;
    }
  }
  return best;
}

/// The nearest shape within the limits on the size.
inline dw::Transformer allowed_shape_near(const Advisor& laws, const Question& question, double params) {
  const dw::Budget& limits = question.budget;
  for (int tries = 0; tries < 200; ++tries) {
    const dw::Transformer model = shape_near(laws, question, params);
    const bool is_large = static_cast<double>(dw::count_params(model)) > limits.max_params;
    if (limits.min_params == limits.max_params || (!is_large && dw::law_params(model) >= limits.min_params))
      return model;
    params *= is_large ? 0.98 : 1.02;
  }
  throw std::invalid_argument("no shape of the family lies between --min-params and --max-params");
}

/// The library plans a mix at 6N a token. So plan it again with what attention leaves of the budget, take the
/// nearest shape, and find the weights for that shape and its whole steps.
inline Choice configured_mix(const Advisor& laws, const Question& question) {
  const dw::Budget& budget = question.budget;
  Choice choice;
  double usable = 1;
  for (int pass = 0; pass < 2; ++pass) {
    Mix mix;
    choice.run =
        laws.safe_plan(budget.with_flops(usable * budget.flops), question.sources, question.tolerance, mix);
    choice.model = allowed_shape_near(laws, question, choice.run.params);
    choice.run.params = dw::law_params(*choice.model);
    usable = 6 * choice.run.params / token_cost(choice);
  }
  choice.tokens_per_step = question.launch.tokens_per_step;
  const auto step = static_cast<double>(choice.tokens_per_step);
  const double affordable = budget.flops / token_cost(choice) - budget.inference_tokens / 3;
  const double steps = std::floor(std::min(choice.run.tokens, affordable) / step);
  if (steps < 1)
    throw std::invalid_argument("the run is shorter than one step: give fewer --tokens-per-step");
  choice.mix = laws.best_mix(memorising_params(choice), question.sources, steps * step);
  return with_tokens(choice, steps * step, question);
}

/// The safe run for a question.
inline Choice choose(const Advisor& laws, const Question& question) {
  if (!question.sources.empty()) {
    if (question.family) return configured_mix(laws, question);
    Choice choice;
    choice.run = laws.safe_plan(question.budget, question.sources, question.tolerance, choice.mix.emplace());
    return with_tokens(choice, choice.run.tokens, question);
  }
  if (!question.family) {
    const dw::Plan plan = laws.safe_plan(question.budget, question.tolerance);
    return {plan.run, plan.flops};
  }
  const dw::Config config =
      laws.configure(question.budget, *question.family, question.launch, question.tolerance);
  return {config.run, config.flops, config.model, std::nullopt, question.launch.tokens_per_step};
}

/// The run that --tokens describes. For a mix, only the weights are left to choose.
inline Choice given_run(const Advisor& laws, const Question& question) {
  if (!question.params && !question.names_model)
    throw std::invalid_argument("--tokens checks a run, so it needs --model, --family or --params");
  Choice choice;
  if (question.family)
    choice.model = question.params ? shape_of_size(laws, question, *question.params) : *question.family;
  choice.run = {choice.model ? dw::law_params(*choice.model) : *question.params,
                question.budget.unique_tokens};
  if (!question.sources.empty())
    choice.mix = laws.best_mix(memorising_params(choice), question.sources, *question.tokens);
  return with_tokens(choice, *question.tokens, question);
}

/// Whole sequences: up to about 4M tokens, and few enough for 10,000 steps. On a cluster, each copy of the
/// model gets as many as the others, unless even one each would leave under 2,000 steps or pass 16M tokens.
inline double usual_step(const Advisor& laws, const Question& question) {
  const double tokens = laws.safe_plan(question.budget, question.tolerance).run.tokens;
  auto step = static_cast<double>(question.family->context);
  const double replicas =
      question.cluster ? question.cluster->devices / devices_a_replica(question.launch) : 1;
  if (replicas * step <= std::min(tokens / 2e3, 16777216.0)) step *= replicas;
  while (2 * step <= std::min(tokens / 1e4, 4194304.0)) step *= 2;
  return step;
}

}  // namespace commands
