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
  const dw::Source web{15e12};
  const dw::Source curated = dw::Source{500e6}.with_worth(3);  // an assumption; overfitting does not use it
  const auto pretraining = dw::blend(std::vector<dw::Source>{web}, {1}, 1.9e12);
  const auto seen_for = [&](double epochs) {
    const double tokens = epochs * curated.unique_tokens;
    return dw::blend(std::vector<dw::Source>{web, curated}, {annealing - tokens, tokens}, annealing,
                     pretraining);
  };

  std::ostringstream out;
  out << "Epochs  Overfitting on the set  Loss of the mix\n" << std::fixed << std::setprecision(3);
  for (const int epochs : {1, 2, 4, 8, 16, 104}) {
    out << std::setw(6) << epochs << std::setw(24) << dw::overfitting(laws, params, seen_for(epochs))[1]
        << std::setw(17) << dw::loss(laws, params, seen_for(epochs)) << '\n';
  }

  int most = 1;
  while (dw::overfitting(laws, params, seen_for(most + 1))[1] <= 0.02) ++most;
  const auto mix =
      dw::best_mix(std::vector<dw::Source>{web, curated.with_max_epochs(most)}, annealing, pretraining);
  out << "\nTo lose at most 0.02 nats on text like the set, stop at " << most << " epochs\n"
      << dw::to_string(laws, params, mix, {"Web", "Curated"}) << '\n';
  std::cout << out.str();
}
