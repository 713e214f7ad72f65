// A config is of its family, can be launched, and keeps its limits at its true cost.
#pragma once

#include "input.hpp"

namespace fuzz {

inline std::int64_t head_size(const dw::Transformer& model) {
  return model.head_size > 0 ? model.head_size : model.width / model.heads;
}

/// Counted matrix by matrix.
inline double flops_a_token(const dw::Transformer& model) {
  const std::int64_t queries = head_size(model) * model.heads;
  const std::int64_t attention = 2 * model.width * (queries + head_size(model) * model.kv_heads);
  const std::int64_t blocks = (model.active_experts + model.shared_experts) * (model.gated ? 3 : 2) *
                              model.width * model.feed_forward;
  const std::int64_t router = model.experts > 1 ? model.width * model.experts : 0;
  const std::int64_t weights = model.layers * (attention + blocks + router) + model.vocabulary * model.width;
  return static_cast<double>(6 * weights +
                             (model.causal_discount ? 6 : 12) * model.layers * queries * model.context);
}

inline dw::Transformer family_from(Input& in) {
  const std::size_t groups = in.size(1, 16);
  const std::size_t heads = groups * in.size(1, 8);
  const std::size_t width = heads * 32 * in.size(1, 4);
  const std::size_t experts = in.ConsumeBool() ? in.size(1, 16) : 1;
  return dw::Transformer{}
      .with_layers(in.size(1, 80))
      .with_width(width)
      .with_heads(heads)
      .with_kv_heads(groups)
      .with_feed_forward(in.size(width, 4 * width))
      .with_vocabulary(in.size(256, 256'000))
      .with_context(in.size(128, 65'536))
      .with_experts(experts)
      .with_active_experts(in.size(1, experts))
      .with_shared_experts(experts > 1 ? in.size(0, 2) : 0)
      .with_head_size(64 * in.size(0, 4))
      .with_causal_discount(in.ConsumeBool())
      .with_gated(in.ConsumeBool())
      .with_tied(in.ConsumeBool())
      .with_biases(in.ConsumeBool());
}

inline void fuzz_config(Input& in) {
  const dw::Transformer family = family_from(in);
  std::vector<dw::BoundedLaw> laws(in.size(1, 3));
  for (dw::BoundedLaw& law : laws) law = in.usual_law();
  const dw::Budget b = in.ConsumeBool() ? in.usual_budget() : in.budget();
  const double step = std::round(in.number(1, 1e7));
  const auto launch = dw::Launch{}
                          .with_tokens_per_step(step)
                          .with_tensor_parallel(in.ConsumeBool() ? in.size(1, 16) : 1)
                          .with_pipeline_stages(in.ConsumeBool() ? in.size(1, 16) : 1);
  const dw::Config config = in.ConsumeBool() ? dw::configure(laws, b, family, launch)
                                             : dw::configure(laws, b, family, launch, in.limit(0, 1e-3, 0.1));
  const dw::Transformer& model = config.model;
  const double tokens = config.run.tokens;

  EXPECT(head_size(model) == head_size(family));
  EXPECT(model.kv_heads ==
         (family.kv_heads == family.heads ? model.heads : std::min(model.heads, family.kv_heads)));
  EXPECT(4 * model.layers * family.width >= 3 * family.layers * model.width ||
         (model.layers >= 72 && model.width <= 170 * model.layers));
  EXPECT(model.heads % model.kv_heads == 0 && model.kv_heads % launch.tensor_parallel == 0);
  EXPECT(launch.tensor_parallel == 1 || model.feed_forward % (64 * launch.tensor_parallel) == 0);
  EXPECT(model.layers % launch.pipeline_stages == 0);
  EXPECT(config.steps >= 1 && tokens == static_cast<double>(config.steps) * step);
  EXPECT(config.run.params == dw::law_params(model));
  EXPECT(agree(config.flops, flops_a_token(model) * (tokens + b.inference_tokens / 3)));
  EXPECT(config.flops <= b.flops);
  const bool is_fixed = b.min_params == b.max_params;
  EXPECT(oracle::meets_limits(
      config, is_fixed ? b.with_min_params(b.min_params / 2).with_max_params(2 * b.max_params) : b,
      dw::unlimited));
  EXPECT(is_fixed || static_cast<double>(dw::count_params(model)) <= b.max_params);
  // The harm is that of a model with every expert at work.
  const dw::Run all = config.run.with_params(dw::law_params(model.with_active_experts(model.experts)));
  oracle::Wide highest = 0;
  for (const dw::BoundedLaw& law : laws) {
    dw::BoundedLaw harmless = law;
    harmless.harm = 0;
    highest = std::max(highest,
                       exact_loss(harmless, config.run) + exact_loss(law, all) - exact_loss(harmless, all));
  }
  EXPECT(agree(config.loss, highest, 1e-9));
  const double wasted = accepted([&] { return dw::wasted_share(laws, b, model, tokens); });
  EXPECT(wasted >= 0 && wasted < 1);
}

}  // namespace fuzz
