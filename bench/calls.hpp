// A call of each public function that has no peer. They are timed both compiled and in cling.
#pragma once

#include <array>
#include <datawall/datawall.hpp>

namespace bench {

/// Passes `time` a name and a function of x, a number from 1 to 1,000.
template <class Time>
void each_call(Time time) {
  namespace dw = datawall;
  using dw::presets::lovelace_c4;
  using dw::presets::muennighoff;
  using Sources = std::array<dw::Source, 3>;
  constexpr double u = 25e9;
  time("`effective_tokens`", [](double x) { return dw::effective_tokens(u, x * 1e9); });
  time("`marginal_value`", [](double x) { return dw::marginal_value(u, x * 1e9); });
  time("`epochs`", [](double x) { return dw::epochs(u, x * 1e9); });
  time("`repeats`", [](double x) { return dw::repeats(u, x * 1e9); });
  time("`regime`", [](double x) { return dw::regime(u, x * 1e9); });
  time("`effective_share`", [](double x) { return dw::effective_share(u, x * 1e9); });
  time("`effective_ceiling`", [](double x) { return dw::effective_ceiling(x * 1e9); });
  time("`half_life`", [](double x) { return dw::half_life(x); });
  time("`tokens_for_effective`", [](double x) { return dw::tokens_for_effective(u, x * 4e8); });
  time("`epochs_at_marginal_value`", [](double x) { return dw::epochs_at_marginal_value(1 / x); });
  time("`chinchilla_loss`",
       [](double x) { return dw::chinchilla_loss(muennighoff.chinchilla, x * 1e7, x * 1e9); });
  time("`effective_params`", [](double x) {
    return dw::effective_params(muennighoff, dw::Run{x * 1e7, u, 1e11});
  });
  time("`loss_floor`", [](double x) { return dw::loss_floor(muennighoff, x * 1e9); });
  time("`training_flops`", [](double x) { return dw::training_flops(x * 1e7, 1e11); });
  time("`tokens_for_steps`", [](double x) { return dw::tokens_for_steps(x, 512, 2048); });
  time("`steps_for_tokens`", [](double x) { return dw::steps_for_tokens(x * 1e9, 512, 2048); });
  time("`plan`, decay law", [](double x) { return dw::plan(muennighoff, dw::Budget{x * 1e20, u}); });
  time("`plan`, overfit law", [](double x) { return dw::plan(lovelace_c4, dw::Budget{x * 1e20, u}); });
  time("`cheapest_plan`, decay law", [](double x) {
    return dw::cheapest_plan(muennighoff, dw::Target{2.16 + x / 1e3, u});
  });
  time("`cheapest_plan`, overfit law", [](double x) {
    return dw::cheapest_plan(lovelace_c4, dw::Target{2.3 + x / 1e3, u});
  });
  time("`reachable_loss`", [](double x) {
    return dw::reachable_loss(muennighoff, dw::Budget{1e22, x * 1e9});
  });
  time("`saturation_flops`", [](double x) {
    return dw::saturation_flops(muennighoff, dw::Budget{1e22, x * 1e9}, 0.01);
  });
  time("`unique_tokens_needed`", [](double x) {
    return dw::unique_tokens_needed(muennighoff, dw::Budget{x * 1e20, u}, 3.2);
  });
  time("`chinchilla_optimum`", [](double x) { return dw::chinchilla_optimum(muennighoff, x * 1e20); });
  time("`is_data_constrained`", [](double x) {
    return dw::is_data_constrained(muennighoff, dw::Budget{x * 1e20, u});
  });
  time("`data_constrained_flops`", [](double x) { return dw::data_constrained_flops(muennighoff, x * 1e9); });
  time("`suited_params`", [](double x) { return dw::suited_params(muennighoff, x * 1e9, 4); });
  time("`next_flop`", [](double x) { return dw::next_flop(muennighoff, dw::Run{x * 1e7, u, 1e11}); });
  time("`wasted_flops`", [](double x) { return dw::wasted_flops(muennighoff, dw::Run{x * 1e7, u, 1e11}); });
  time("`blend` of 3", [](double x) { return dw::blend(Sources{{{u}, {1e9}, {1e11}}}, {1, 2, 3}, x * 1e9); });
  time("`best_mix` of 3", [](double x) { return dw::best_mix(Sources{{{u}, {1e9}, {1e11}}}, x * 1e9); });
  time("`unimax` of 3", [](double x) { return dw::unimax(Sources{{{u}, {1e9}, {1e11}}}, x * 1e9); });
  time("`to_string` of a run", [](double x) { return dw::to_string(dw::Run{x * 1e7, u, 1e11}); });
}

}  // namespace bench
