// Models and configs as people read them.
#pragma once

#include "configure.hpp"
#include "print.hpp"

DATAWALL_BEGIN_DETAIL

template <>
inline constexpr bool is_printable<Transformer> = true;
template <>
inline constexpr bool is_printable<Config> = true;

inline std::string counted(std::int64_t count, const std::string& thing) {
  return std::to_string(count) + " " + thing + (count == 1 ? "" : "s");
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// "32 layers, width 4096, 32 heads, 8 kv heads, feed-forward 14336: 8.03B parameters in all"
DATAWALL_NODISCARD inline std::string to_string(const Transformer& model) {
  const bool grouped = model.kv_heads != 0 && model.kv_heads != model.heads;
  const std::string experts =
      ", " + std::to_string(model.active_experts) + " of " + detail::counted(model.experts, "expert");
  return detail::counted(model.layers, "layer") + ", width " + std::to_string(model.width) + ", " +
         detail::counted(model.heads, "head") +
         (grouped ? ", " + detail::counted(model.kv_heads, "kv head") : "") + ", feed-forward " +
         std::to_string(model.feed_forward) + (model.experts > 1 ? experts : "") + ": " +
         format_count(detail::real(count_params(model))) + " parameters in all";
}

/// The model, and on a second line the steps and the plan.
DATAWALL_NODISCARD inline std::string to_string(const Config& config) {
  return to_string(config.model) + "\n" + detail::counted(config.steps, "step") + "; N is " +
         to_string(static_cast<const Plan&>(config));
}

DATAWALL_END
