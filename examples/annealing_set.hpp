// How often can an 8B model see an annealing set of 500M tokens? It joins for the last 100B tokens of 2T.
#pragma once

#include <datawall/presets.hpp>
#include <datawall/print.hpp>
#include <iomanip>
#include <iostream>

inline void annealing_set() {
  namespace dw = datawall;
  const auto& laws = dw::presets::recipes;
  const double params = 8e9;
  const double annealing = 100e9;
  const std::vector<dw::Source> sources{{15e12}, dw::Source{500e6}.with_importance(0.1)};
  const auto pretraining = dw::blend(sources, {1, 0}, 1.9e12);

  std::ostringstream out;
  const auto best = dw::best_mix(laws, params, sources, annealing, pretraining);
  out << "If a tenth of what we care about is text like the set, see it for "
      << dw::format_epochs(best.epochs[1]) << " epochs\n"
      << dw::to_string(laws, params, best, {"Web", "Curated"})
      << "\n\nThe recipes disagree on the nats that such text loses to overfitting\nEpochs";
  for (const char* name : dw::presets::recipe_names) out << std::setw(15) << name;
  for (const int epochs : {2, 4, 8, 16}) {
    const double tokens = epochs * sources[1].unique_tokens;
    const auto mix = dw::blend(sources, {annealing - tokens, tokens}, annealing, pretraining);
    out << '\n' << std::setw(6) << epochs << std::fixed << std::setprecision(3);
    for (const auto& law : laws) out << std::setw(15) << dw::overfitting(law, params, mix)[1];
  }
  std::cout << out.str() << '\n';
}
