// A language with 38B tokens, beside 2T of English and 200B of code, at 1e23 FLOPs.
#pragma once

#include <datawall/presets.hpp>
#include <datawall/print.hpp>
#include <iostream>

inline void scarce_language() {
  namespace dw = datawall;
  const auto& laws = dw::presets::recipes;
  const auto plan_for = [&](double importance) {
    // The importance is the part of the loss that we care about that is on text in the language.
    const std::vector<dw::Source> sources{{2e12}, {200e9}, dw::Source{38e9}.with_importance(importance)};
    return dw::safe_plan(laws, dw::Budget{}.with_flops(1e23), sources);
  };

  const auto plan = plan_for(0.2);
  std::cout << "If a fifth of what we care about is the language, train\n"
            << dw::format_count(plan.run.params) << " parameters on " << dw::format_count(plan.run.tokens)
            << " tokens, for " << dw::format_count(plan.flops) << " FLOPs\n"
            << dw::to_string(laws, plan.run.params, plan.mix, {"English", "Code", "Language"})
            << "\n\nHow much that choice matters\n";
  for (const double importance : {0.05, 0.1, 0.2, 0.4}) {
    const auto other = plan_for(importance);
    std::cout << "Importance " << importance << ": " << dw::format_count(100 * other.mix.weights[2])
              << "% of the tokens, " << dw::format_epochs(other.mix.epochs[2]) << " epochs\n";
  }
}
