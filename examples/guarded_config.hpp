// A training config that does not compile if it wastes its data or its budget.
#pragma once

#include <datawall/presets.hpp>
#include <datawall/print_config.hpp>
#include <iostream>

namespace config {
namespace dw = datawall;
using dw::presets::recipes;

constexpr auto cluster =
    dw::Cluster{}.with_devices(64).with_peak_flops(dw::accelerators::h100).with_utilisation(0.4).with_days(1);
constexpr auto budget = dw::Budget{}.with_flops(dw::training_flops(cluster)).with_unique_tokens(25e9);
constexpr auto model = dw::Transformer{}
                           .with_layers(28)
                           .with_width(3072)
                           .with_heads(24)
                           .with_kv_heads(8)
                           .with_feed_forward(8192)
                           .with_vocabulary(128256)
                           .with_context(4096)
                           .with_tied(true);
constexpr int steps = 43'000, batch_size = 512;

constexpr double tokens = dw::tokens_for_steps(steps, batch_size, model.context);
constexpr dw::Run run{dw::law_params(model), budget.unique_tokens, tokens};
constexpr double harm = dw::overfitting(recipes, run);
constexpr double waste = dw::wasted_share(recipes, budget, model, tokens);

static_assert(dw::training_flops(model, tokens) <= budget.flops, "over budget");
static_assert(dw::epochs(budget.unique_tokens, tokens) <= 4, "more than 4 epochs");
static_assert(harm <= 0.02, "repetition costs over 0.02 nats");
static_assert(waste <= 0.15, "another size reaches this loss for 15% less compute");
}  // namespace config

inline void guarded_config() {
  using namespace config;
  std::cout << model << '\n'
            << run << "\nIt takes "
            << dw::format_count(100 * dw::training_flops(model, tokens) / budget.flops)
            << "% of the budget and wastes " << dw::format_count(100 * waste)
            << "% of that. Repetition costs at most " << dw::format_count(harm) << " nats.\n";
}
