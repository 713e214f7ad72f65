// Models and configs as people read them.
#pragma once

#include "configure.hpp"
#include "print.hpp"

DATAWALL_BEGIN

/// "32 layers, width 4096, 32 heads, 8 kv heads, feed-forward 14336: 8.03B parameters in all"
DATAWALL_NODISCARD inline std::string to_string(const Transformer& model) {
  using detail::counted;
  const std::string params = format_count(detail::real(count_params(model)));
  std::string text = counted(model.layers, "layer") + ", width " + std::to_string(model.width) + ", " +
                     counted(model.heads, "head");
  if (detail::head_size_of(model) * model.heads != model.width)
    text += " of " + std::to_string(model.head_size);
  if (detail::kv_heads_of(model) != model.heads) text += ", " + counted(model.kv_heads, "kv head");
  text += ", feed-forward " + std::to_string(model.feed_forward);
  if (model.experts > 1)
    text += ", " + std::to_string(model.active_experts) + " of " + counted(model.experts, "expert");
  if (model.shared_experts > 0) text += ", " + counted(model.shared_experts, "shared expert");
  if (model.window > 0) text += ", window " + std::to_string(model.window);
  return text + ": " + params + " parameters in all";
}

/// What to change if the vocabulary holds over half of the active parameters. Else it is empty.
DATAWALL_NODISCARD inline std::string vocabulary_warning(const Transformer& model) {
  const double active = detail::real(active_params(model));
  const double words = detail::real(model.vocabulary * model.width) * (model.tied ? 1 : 2);
  if (2 * words <= active) return "";
  return "The vocabulary is " + std::to_string(static_cast<int>(100 * words / active)) + "% of the " +
         (model.experts > 1 ? "active " : "") + "parameters. Use a smaller vocabulary" +
         (model.tied ? "." : ", or tie its two matrices.");
}

/// The model; on a second line the steps and the plan; and on a third any vocabulary_warning.
DATAWALL_NODISCARD inline std::string to_string(const Config& config) {
  const std::string warning = vocabulary_warning(config.model);
  return to_string(config.model) + "\n" + detail::counted(config.steps, "step") + "; N is " +
         to_string(static_cast<const Plan&>(config)) + (warning.empty() ? "" : "\n") + warning;
}

DATAWALL_END
