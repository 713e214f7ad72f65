// What a decoder-only transformer holds and costs, and what a cluster can spend on it. All of it is
// constexpr.
#pragma once

#include "law.hpp"

/// Like DATAWALL_SETTER, for a field that a fraction or a NaN must not be cast into.
#define DATAWALL_WHOLE_SETTER(field)                                                                    \
  template <class Value>                                                                                \
  DATAWALL_NODISCARD DATAWALL_MEMBER constexpr auto with_##field(Value value) const {                   \
    auto copy = *this;                                                                                  \
    copy.field =                                                                                        \
        detail::whole(detail::widened(value), #field " must be a whole number from 0 to 1e15, not {}"); \
    return copy;                                                                                        \
  }

DATAWALL_BEGIN_DETAIL

/// Doubles count exactly up to here.
inline constexpr double most_whole = 1e15;

constexpr double rounded_down(double x) { return static_cast<double>(static_cast<std::int64_t>(x)); }
constexpr double rounded_up(double x) { return rounded_down(x) < x ? rounded_down(x) + 1 : x; }

constexpr std::int64_t whole(double x, const char* cause) {
  require(is_within(x, 0, most_whole) && rounded_down(x) == x, cause, x);
  return static_cast<std::int64_t>(x);
}

DATAWALL_END_DETAIL

namespace datawall {

/// Each layer has attention, a feed-forward block and two norms. One more norm comes before the output.
struct Transformer {
  std::int64_t layers{}, width{}, heads{};
  std::int64_t kv_heads = 0;  ///< 0 for as many as `heads`
  std::int64_t feed_forward{}, vocabulary{};
  std::int64_t context{};           ///< the tokens of a training sequence
  std::int64_t experts = 1;         ///< the feed-forward blocks that a layer's router chooses from
  std::int64_t active_experts = 1;  ///< those of them that a token uses
  bool gated = true;                ///< three feed-forward matrices, as in SwiGLU, and not two
  bool tied = false;                ///< one vocabulary matrix for the input and the output
  bool biases = false;              ///< in every norm, and every matrix of attention and feed-forward
  bool learned_positions = false;
  std::int64_t head_size = 0;       ///< 0 for width / heads
  std::int64_t shared_experts = 0;  ///< more feed-forward blocks, which every token uses
  std::int64_t window = 0;          ///< the most tokens that a token attends to; 0 for the whole context
  std::int64_t full_attention_every = 0;  ///< with 6, each sixth layer has no window; 0 for none
  bool causal_discount = false;           ///< whether the FLOPs leave out the masked part of attention
  bool qk_norm = false;                   ///< norms of a head's size on the queries and the keys, as in Qwen3
  bool post_norms = false;                ///< two more norms in a layer, as in Gemma

  DATAWALL_WHOLE_SETTER(layers)
  DATAWALL_WHOLE_SETTER(width)
  DATAWALL_WHOLE_SETTER(heads)
  DATAWALL_WHOLE_SETTER(kv_heads)
  DATAWALL_WHOLE_SETTER(feed_forward)
  DATAWALL_WHOLE_SETTER(vocabulary)
  DATAWALL_WHOLE_SETTER(context)
  DATAWALL_WHOLE_SETTER(experts)
  DATAWALL_WHOLE_SETTER(active_experts)
  DATAWALL_SETTER(Transformer, gated)
  DATAWALL_SETTER(Transformer, tied)
  DATAWALL_SETTER(Transformer, biases)
  DATAWALL_SETTER(Transformer, learned_positions)
  DATAWALL_WHOLE_SETTER(head_size)
  DATAWALL_WHOLE_SETTER(shared_experts)
  DATAWALL_WHOLE_SETTER(window)
  DATAWALL_WHOLE_SETTER(full_attention_every)
  DATAWALL_SETTER(Transformer, causal_discount)
  DATAWALL_SETTER(Transformer, qk_norm)
  DATAWALL_SETTER(Transformer, post_norms)
};

/// How a run is laid out on its devices.
struct Launch {
  std::int64_t tokens_per_step{};
  std::int64_t tensor_parallel = 1;  ///< divides the heads, the kv heads and the feed-forward width
  std::int64_t pipeline_stages = 1;  ///< divides the layers

  DATAWALL_WHOLE_SETTER(tokens_per_step)
  DATAWALL_WHOLE_SETTER(tensor_parallel)
  DATAWALL_WHOLE_SETTER(pipeline_stages)
};

struct Cluster {
  double devices{};
  double peak_flops{};   ///< of one device, a second
  double utilisation{};  ///< model FLOPs utilisation, with attention counted as flops_per_token does
  double days{};

  DATAWALL_SETTER(Cluster, devices)
  DATAWALL_SETTER(Cluster, peak_flops)
  DATAWALL_SETTER(Cluster, utilisation)
  DATAWALL_SETTER(Cluster, days)
};

/// Published models: Llama 2 7B, Llama 3 8B, Mixtral 8x7B, the smallest GPT-2, Qwen3 8B and 30B-A3B.
namespace families {
inline constexpr Transformer llama2{32, 4096, 32, 32, 11008, 32000, 4096};
inline constexpr Transformer llama3{32, 4096, 32, 8, 14336, 128256, 8192};
inline constexpr Transformer mixtral{32, 4096, 32, 8, 14336, 32000, 32768, 8, 2};
inline constexpr Transformer gpt2{12, 768, 12, 12, 3072, 50257, 1024, 1, 1, false, true, true, true};
inline constexpr Transformer qwen3 = Transformer{36, 4096, 32, 8, 12288, 151936, 4096}.with_qk_norm(true);
inline constexpr Transformer qwen3_moe =
    Transformer{48, 2048, 32, 4, 768, 151936, 4096, 128, 8}.with_head_size(128).with_qk_norm(true);
}  // namespace families

/// Dense bf16 FLOPs a second. docs/configs.md has the sources.
namespace accelerators {
inline constexpr double a100 = 312e12, h100 = 989e12, h200 = 989e12, b200 = 2250e12;  // SXM boards
inline constexpr double mi300x = 1307e12, tpu_v5p = 459e12, tpu_v6e = 918e12;
}  // namespace accelerators

}  // namespace datawall
#undef DATAWALL_WHOLE_SETTER

DATAWALL_BEGIN_DETAIL

constexpr double real(std::int64_t count) { return static_cast<double>(count); }

constexpr std::int64_t kv_heads_of(const Transformer& model) {
  return model.kv_heads == 0 ? model.heads : model.kv_heads;
}
constexpr std::int64_t head_size_of(const Transformer& model) {
  return model.head_size == 0 ? model.width / model.heads : model.head_size;
}

/// The keys that one query meets on average, summed over the layers.
constexpr double keys_attended(const Transformer& model) {
  const double context = real(model.context);
  const double window = model.window == 0 ? context : lesser(real(model.window), context);
  const double full = model.full_attention_every == 0 ? 0 : real(model.layers / model.full_attention_every);
  const double windowed = real(model.layers) - full;
  if (!model.causal_discount) return full * context + windowed * window;
  return full * context / 2 + windowed * (window - window * window / (2 * context));
}

struct Counts {
  double total, active, for_laws;  ///< count_params, active_params and law_params
  double flops;                    ///< to train on one token
};

constexpr Counts counts_of(const Transformer& model) {
  const double layers = real(model.layers), width = real(model.width), inner = real(model.feed_forward);
  const double head = real(head_size_of(model));
  const double queries = head * real(model.heads), keys = head * real(kv_heads_of(model));
  const double inward = model.gated ? 2 : 1;
  const double bias = model.biases ? 1 : 0;
  const double norm = (1 + bias) * width;
  const double used = real(model.active_experts) + real(model.shared_experts);
  // The weights that multiply: in one feed-forward block, in a layer, and for the vocabulary.
  const double block = (inward + 1) * width * inner;
  const double router = model.experts > 1 ? width * real(model.experts) : 0;
  const double matrices = 2 * width * (queries + keys) + router + used * block;
  const double words = real(model.vocabulary) * width;
  const double block_biases = bias * (inward * inner + width);
  const double layer = matrices + used * block_biases + bias * (queries + 2 * keys + width) +
                       (model.post_norms ? 4 : 2) * norm + (model.qk_norm ? 2 * head : 0);
  const double for_laws =
      layers * layer + words + norm + (model.learned_positions ? real(model.context) * width : 0);
  const double active = model.tied ? for_laws : for_laws + words;
  const double idle = layers * real(model.experts - model.active_experts) * (block + block_biases);
  return {active + idle, active, for_laws,
          6 * (layers * matrices + words) + 12 * queries * keys_attended(model)};
}

constexpr Counts checked_counts(const Transformer& model) {
  require(model.layers > 0, "layers must be above 0, not {}", real(model.layers));
  require(model.width > 0, "width must be above 0, not {}", real(model.width));
  require(model.heads > 0, "heads must be above 0, not {}", real(model.heads));
  require(model.feed_forward > 0, "feed_forward must be above 0, not {}", real(model.feed_forward));
  require(model.vocabulary > 0, "vocabulary must be above 0, not {}", real(model.vocabulary));
  require(model.context > 0, "context must be above 0, not {}", real(model.context));
  require((model.head_size | model.shared_experts | model.window | model.full_attention_every) >= 0,
          "head_size, shared_experts, window and full_attention_every must be 0 or more");
  require(model.head_size > 0 || model.width % model.heads == 0,
          "heads must divide width unless head_size is set, but {} does not divide {}", real(model.heads),
          real(model.width));
  require(model.kv_heads == 0 || (model.kv_heads > 0 && model.heads % model.kv_heads == 0),
          "kv_heads must divide heads, but {} does not divide {}", real(model.kv_heads), real(model.heads));
  require(model.active_experts > 0 && model.active_experts <= model.experts,
          "active_experts must be from 1 to experts, not {} of {}", real(model.active_experts),
          real(model.experts));
  const Counts counts = counts_of(model);
  require(counts.total <= most_whole, "a model may have at most 1e15 parameters, not {}", counts.total);
  return counts;
}

constexpr double flops_a_device_day(const Cluster& cluster) {
  require(is_count(cluster.peak_flops) && cluster.peak_flops >= 1e6,
          "peak_flops must be finite and in FLOPs a second, like 989e12, not {}", cluster.peak_flops);
  require(is_within(cluster.utilisation, least_count, 1),
          "utilisation must be above 0 and at most 1, like 0.4, not {}", cluster.utilisation);
  return cluster.peak_flops * cluster.utilisation * 86'400;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// Every parameter, as a checkpoint holds them.
DATAWALL_NODISCARD constexpr std::int64_t count_params(const Transformer& model) {
  return static_cast<std::int64_t>(detail::checked_counts(model).total);
}

/// All but those of the experts that a token does not use.
DATAWALL_NODISCARD constexpr std::int64_t active_params(const Transformer& model) {
  return static_cast<std::int64_t>(detail::checked_counts(model).active);
}

/// The N that the presets mean: the active parameters, with one vocabulary matrix even if there are two.
DATAWALL_NODISCARD constexpr double law_params(const Transformer& model) {
  return detail::checked_counts(model).for_laws;
}

/// To train: 6 for each weight that multiplies, and for attention 12 layers heads head_size context, less
/// for a window or the causal discount. To serve takes a third of it.
DATAWALL_NODISCARD constexpr double flops_per_token(const Transformer& model) {
  return detail::checked_counts(model).flops;
}

template <class D>
DATAWALL_NODISCARD constexpr double training_flops(const Transformer& model, D tokens) {
  detail::check_tokens(detail::widened(tokens));
  return flops_per_token(model) * detail::widened(tokens);
}

/// The cluster's budget.
DATAWALL_NODISCARD constexpr double training_flops(const Cluster& cluster) {
  detail::require(detail::is_count(cluster.devices), "devices must be finite and above 0, not {}",
                  cluster.devices);
  detail::require(detail::is_count(cluster.days), "days must be finite and above 0, not {}", cluster.days);
  return cluster.devices * cluster.days * detail::flops_a_device_day(cluster);
}

/// What `flops` take on the cluster's kind of device. Its `devices` and `days` are not used.
template <class C>
DATAWALL_NODISCARD constexpr double device_days(const Cluster& cluster, C flops) {
  detail::check_flops(detail::widened(flops));
  return detail::widened(flops) / detail::flops_a_device_day(cluster);
}

DATAWALL_END
