// LLaMA 1's blend (Touvron et al. 2023), beside the best one for its 65B model.
#pragma once

#include <datawall/presets.hpp>
#include <datawall/print.hpp>
#include <iostream>

inline void llama_blend() {
  namespace dw = datawall;
  const auto& laws = dw::presets::recipes;
  constexpr double params = 65e9;
  constexpr double tokens = 1.4e12;
  constexpr std::array<double, 7> weights{67, 15, 4.5, 4.5, 4.5, 2.5, 2};
  // The paper gives epochs, not sizes: a size is the source's tokens over its epochs.
  constexpr std::array<dw::Source, 7> sources{{{938e9 / 1.10},
                                               {210e9 / 1.06},
                                               {63e9 / 0.64},
                                               {63e9 / 2.45},
                                               {63e9 / 2.23},
                                               {35e9 / 1.06},
                                               {28e9 / 1.03}}};
  constexpr auto llama = dw::blend(sources, weights, tokens);
  static_assert(llama.epochs[llama.most_repeated] <= 4, "a source is repeated for more than 4 epochs");

  const std::vector<std::string> names{"CommonCrawl", "C4",    "GitHub",       "Wikipedia",
                                       "Books",       "arXiv", "StackExchange"};
  std::cout << "LLaMA 1\n"
            << dw::to_string(laws, params, llama, names)
            << "\n\nThe best mix, if every source has the same worth and none has an importance\n"
            << dw::to_string(laws, params, dw::best_mix(laws, params, sources, tokens), names) << '\n';
}
