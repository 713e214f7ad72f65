// A config is of its family, and keeps its limits at its true cost.
#pragma once

#include "input.hpp"

namespace fuzz {

/// Counted matrix by matrix.
inline double flops_a_token(const dw::Transformer& model) {
  const std::int64_t keys = model.width / model.heads * model.kv_heads;
  const std::int64_t attention = 2 * model.width * model.width + 2 * model.width * keys;
  const std::int64_t blocks = model.active_experts * (model.gated ? 3 : 2) * model.width * model.feed_forward;
  const std::int64_t router = model.experts > 1 ? model.width * model.experts : 0;
  const std::int64_t weights = model.layers * (attention + blocks + router) + model.vocabulary * model.width;
  return static_cast<double>(6 * weights + 12 * model.layers * model.width * model.context);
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
      .with_gated(in.ConsumeBool())
      .with_tied(in.ConsumeBool())
      .with_biases(in.ConsumeBool());
}

inline void fuzz_config(Input& in) {
  const dw::Transformer family = family_from(in);
  std::vector<dw::BoundedLaw> laws(in.size(1, 2));
  for (dw::BoundedLaw& law : laws) law = in.usual_law();
  const dw::Budget b = in.ConsumeBool() ? in.usual_budget() : in.budget();
  const double step = std::round(in.number(1, 1e7));
  const dw::Config config = dw::configure(laws, b, family, step, in.limit(0, 1e-3, 0.1));
  const dw::Transformer& model = config.model;
  const double tokens = config.run.tokens;

  EXPECT(model.width == family.width / family.heads * model.heads);
  EXPECT(model.heads == family.heads / family.kv_heads * model.kv_heads);
  EXPECT(model.layers * family.width <= 2 * family.layers * model.width);
  EXPECT(2 * model.layers * family.width >= family.layers * model.width);
  EXPECT(config.steps >= 1 && tokens == static_cast<double>(config.steps) * step);
  EXPECT(config.run.params == dw::law_params(model));
  EXPECT(agree(config.flops, flops_a_token(model) * (tokens + b.inference_tokens / 3)));
  EXPECT(config.flops <= b.flops);
  EXPECT(oracle::meets_limits(config, b, dw::unlimited));
  oracle::Wide highest = 0;
  for (const dw::BoundedLaw& law : laws) highest = std::max(highest, exact_loss(law, config.run));
  EXPECT(agree(config.loss, highest, 1e-9));
  const double wasted = accepted([&] { return dw::wasted_share(laws, b, model, tokens); });
  EXPECT(wasted >= 0 && wasted < 1);
}

}  // namespace fuzz
