// The models of a family, and the steps that a budget allows each.
#pragma once

#include "../transformer.hpp"

DATAWALL_BEGIN_DETAIL

constexpr std::int64_t groups_of(const Transformer& model) {
  return model.kv_heads == 0 ? model.heads : model.kv_heads;
}

/// The family's model with this many groups of heads, which is its number of kv heads. The feed-forward
/// width keeps its ratio, to a multiple of 128 if the family's is one.
constexpr Transformer with_groups(Transformer model, std::int64_t groups) {
  const std::int64_t own = groups_of(model);
  const std::int64_t grain = model.feed_forward % 128 == 0 ? 128 : 1;
  const double grains = real(model.feed_forward / grain) * real(groups) / real(own);
  model.feed_forward = grain * static_cast<std::int64_t>(greater(grains + 0.5, 1));
  model.width = model.width / own * groups;
  model.heads = model.heads / own * groups;
  model.kv_heads = groups;
  return model;
}

constexpr double true_flops(double token_flops, double tokens, const Limits& limits) {
  return token_flops * tokens + token_flops * limits.served();
}

/// A shape of the family, and then the steps chosen for it. No groups means none.
struct Trial {
  std::int64_t groups = 0;
  double layers = 0, params = 0, token_flops = 0, least_steps = 0, most_steps = 0;
  double log_params = 0, log_least_tokens = 0, log_most_tokens = 0;
  double steps = 0, loss = unlimited, flops = unlimited;
};

/// The shapes and steps that a family and the limits allow.
struct Shapes {
  Transformer family;
  Limits limits;
  double flops, tokens_per_step, own_layer;

  // nvcc's constant evaluation fails if a member's default initialiser reads another member.
  constexpr Shapes(const Transformer& model, const Limits& allowed, double budget, double step)
      : family(model),
        limits(allowed),
        flops(budget),
        tokens_per_step(step),
        own_layer(counts_of(model).layer) {}

  /// The widest shape that has `low` to `high` parameters and can be trained for at most `most_flops`.
  constexpr Trial widest(double low, double high, double most_flops) const {
    low = greater(low, limits.least_params), high = lesser(high, limits.most_params);
    if (low > high) return {};
    // A fixed size is N, as in any plan. A cap is on every parameter.
    const double cap =
        limits.least_params == limits.most_params ? most_whole : lesser(limits.most_params, most_whole);
    const double own = real(groups_of(family));
    // Size goes with the cube of the width, so no wider shape than this is small enough.
    const double scale = Estimate::power(2 * high / (real(family.layers) * own_layer), 1. / 3).value;
    for (auto groups = static_cast<std::int64_t>(lesser(1.01 * own * scale + 1, 1e5)); groups > 0; --groups) {
      const Counts counts = counts_of(with_groups(family, groups).with_layers(0));
      const double usual = real(family.layers) * real(groups) / own;
      if (counts.for_laws + 2 * usual * counts.layer < low) break;
      const double layers = rounded_up(greater(usual / 2, (low - counts.for_laws) / counts.layer));
      const Counts deep = counts_of(with_groups(family, groups).with_layers(layers));
      const double params = deep.for_laws;
      if (layers > 2 * usual || params > high || deep.total > cap) continue;
      Trial trial = with_steps({groups, layers, params, deep.flops}, most_flops);
      if (trial.least_steps > trial.most_steps) continue;
      trial.log_params = Estimate::log_of(params);
      trial.log_least_tokens = Estimate::log_of(trial.least_steps * tokens_per_step);
      trial.log_most_tokens = Estimate::log_of(trial.most_steps * tokens_per_step);
      return trial;
    }
    return {};
  }

  /// The range of steps, to the last bit.
  constexpr Trial with_steps(Trial trial, double most_flops) const {
    const double fewest = limits.tokens_per_param * trial.params;
    trial.least_steps = rounded_up(clamped(fewest / tokens_per_step, 1, 2 * most_whole));
    if (trial.least_steps * tokens_per_step < fewest) ++trial.least_steps;
    const double most = lesser(limits.most_tokens, most_flops / trial.token_flops - limits.served());
    trial.most_steps = rounded_down(clamped(most / tokens_per_step, 0, most_whole)) + 1;
    for (int tries = 0; tries < 50; ++tries) {
      const double tokens = trial.most_steps * tokens_per_step;
      if (tokens <= limits.most_tokens && true_flops(trial.token_flops, tokens, limits) <= most_flops)
        return trial;
      trial.most_steps -= real(std::int64_t{1} << tries / 2);
    }
    return trial.most_steps = 0, trial;
  }
};

DATAWALL_END_DETAIL
