// The planner command: advice from the presets, for someone who has no runs of their own yet.
#pragma once

#include <datawall/presets.hpp>
#include <iostream>

#include "../support/count.hpp"
#include "advice.hpp"

namespace commands {

constexpr const char* planner_help = R"(usage: planner FLOPS UNIQUE_TOKENS [options]

Says what to train, by laws fitted on public runs. Write counts like 25e9, 25B or 1.4T.

  planner 1e22 25B
  planner 2T --devices 512 --accelerator H100 --days 21
  planner 200M --family llama3 --tokens 40B
  planner 1e23 --source web=2T --source basque=4B,importance=0.3

The laws
  --law NAME                recipes (the default, safe under the next three), bounded_c4,
                            bounded_dolma, bounded_small, muennighoff or lovelace_c4
)";

/// The range of all the recipes' runs together.
inline dw::Evidence evidence_of_recipes() {
  dw::Evidence all = dw::preset_evidence(dw::presets::recipes[0]);
  for (const dw::BoundedLaw& law : dw::presets::recipes) {
    const dw::Evidence one = dw::preset_evidence(law);
    using E = dw::Evidence;
    for (const auto most : {&E::params, &E::unique_tokens, &E::repeated_unique_tokens, &E::epochs, &E::flops})
      all.*most = std::max(all.*most, one.*most);
    for (const auto least : {&E::least_params, &E::least_repeated_unique_tokens})
      all.*least = std::min(all.*least, one.*least);
  }
  return all;
}

template <class Law>
Knowledge published(const Law& law, const std::string& name) {
  return {std::make_shared<AdvisorOf<Law>>(std::vector{law}, 1), {name}, dw::preset_evidence(law)};
}

inline Knowledge preset_named(const std::string& typed) {
  using namespace dw::presets;
  const std::string name = plain_name(typed);
  if (name == "recipes")
    return {advisor_of({recipes.begin(), recipes.end()}),
            {recipe_names.begin(), recipe_names.end()},
            evidence_of_recipes()};
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    if (name == recipe_names[i]) return {advisor_of({recipes[i]}), {name}, dw::preset_evidence(recipes[i])};
  }
  if (name == "muennighoff") return published(muennighoff, name);
  if (name == "lovelace_c4") return published(lovelace_c4, name);
  throw std::invalid_argument("--law \"" + typed + "\" is not a law: see planner --help");
}

inline void planner(Arguments arguments) {
  if (support::take_flag(arguments, "--help")) {
    std::cout << planner_help << shared_help;
    return;
  }
  if (arguments.empty() || arguments == Arguments{"--json"})
    arguments.insert(arguments.end(), {"1e22", "25B"});
  const std::string law = support::take_option(arguments, "--law").value_or("recipes");
  const Question question = question_of(arguments, "planner");
  if ((question.budget.flops > 0 && question.budget.flops < 1e12) || question.budget.unique_tokens < 1e6)
    throw std::invalid_argument("the laws say nothing below 1e12 FLOPs or 1M unique tokens");

  Advice advice = advise(question, preset_named(law));
  if (plain_name(law) == "muennighoff" && advice.choice.epochs() > 4)
    advice.answer.warn(
        "This law never predicts overfitting, however often the data is repeated. The default laws do.");
  advice.answer.suggest(
      "To fit the laws to your own training, run a few pilots: fit_runs --no-runs lists them.");
  deliver(question, advice);
}

}  // namespace commands
