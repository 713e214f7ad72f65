// What to train with this compute and this many unique tokens. The planner command says more.
#pragma once

#include <datawall/presets.hpp>
#include <datawall/print.hpp>
#include <iostream>

inline void planner(double flops = 1e22, double unique_tokens = 25e9) {
  namespace dw = datawall;
  using dw::presets::recipes;  // laws fitted on public runs, which overfit at different rates
  const auto budget = dw::Budget{}.with_flops(flops).with_unique_tokens(unique_tokens);
  const dw::Plan plan = dw::safe_plan(recipes, budget);
  const dw::Run papers = dw::plan(dw::presets::muennighoff, budget).run;

  std::ostringstream out;
  out << std::fixed << std::setprecision(2) << "Train " << plan.run << ", for "
      << dw::format_count(plan.flops) << " FLOPs.\nThe loss is at most " << plan.loss
      << ", and overfitting adds at most " << dw::overfitting(recipes, plan.run)
      << ".\nRuns that are nearly as good have " << dw::near_best(recipes, budget, 0.01)
      << ".\nMuennighoff's law, which has no overfitting, would train " << papers
      << ".\nOverfitting could add " << dw::overfitting(recipes, papers) << " to that run's loss.\n";
  std::cout << out.str();
}
