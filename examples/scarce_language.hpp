// A language with 38B tokens, beside 2T of English and 200B of code, at 1e23 FLOPs.
#pragma once

#include <datawall/presets.hpp>
#include <datawall/print.hpp>
#include <iostream>

inline void scarce_language() {
  namespace dw = datawall;
  const auto& laws = dw::presets::recipes;
  const auto plan_for = [&](double worth) {
    // The worths are assumptions: a token of the language matters more to us than one of English.
    const std::vector<dw::Source> sources{
        {2e12}, dw::Source{200e9}.with_worth(0.98), dw::Source{38e9}.with_worth(worth)};
    return dw::safe_plan(laws, dw::Budget{}.with_flops(1e23), sources);
  };

  const auto plan = plan_for(2);
  std::cout << "If a token of the language is worth 2 of English, train\n"
            << dw::format_count(plan.run.params) << " parameters on " << dw::format_count(plan.run.tokens)
            << " tokens, for " << dw::format_count(plan.flops) << " FLOPs\n"
            << dw::to_string(laws, plan.run.params, plan.mix, {"English", "Code", "Language"})
            << "\n\nHow much that guess matters\n";
  for (const double worth : {1.0, 1.25, 2.0, 4.0}) {
    const auto other = plan_for(worth);
    std::cout << "Worth " << worth << ": " << dw::format_count(100 * other.mix.weights[2])
              << "% of the tokens, " << dw::format_epochs(other.mix.epochs[2]) << " epochs\n";
  }
}
