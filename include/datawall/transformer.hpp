// What a decoder-only transformer holds and costs, and what a cluster can spend on it. All of it is
// constexpr.
#pragma once

#include "law.hpp"

/// Like DATAWALL_SETTER, for a field that a fraction or a NaN must not be cast into.
#define DATAWALL_WHOLE_SETTER(field)                                                                    \
  template <class Value>                                                                                \
  DATAWALL_NODISCARD DATAWALL_MEMBER constexpr Transformer with_##field(Value value) const {            \
    Transformer copy = *this;                                                                           \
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
  std::int64_t context{};  ///< the tokens of a training sequence
  std::int64_t experts = 1,
               active_experts = 1;  ///< feed-forward blocks in a layer, and those that a token uses
  bool gated = true;                ///< three feed-forward matrices, as in SwiGLU, and not two
  bool tied = false;                ///< one vocabulary matrix for the input and the output
  bool biases = false;              ///< in every norm, and every matrix of attention and feed-forward
  bool learned_positions = false;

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

/// Published models: Llama 2 7B, Llama 3 8B, Mixtral 8x7B and the smallest GPT-2.
namespace families {
inline constexpr Transformer llama2{32, 4096, 32, 32, 11008, 32000, 4096};
inline constexpr Transformer llama3{32, 4096, 32, 8, 14336, 128256, 8192};
inline constexpr Transformer mixtral{32, 4096, 32, 8, 14336, 32000, 32768, 8, 2};
inline constexpr Transformer gpt2{12, 768, 12, 12, 3072, 50257, 1024, 1, 1, false, true, true, true};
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

/// A count that grows with a model's depth.
struct ByDepth {
  double outside, layer;
  constexpr double at(double layers) const { return outside + layers * layer; }
};

struct Counts {
  ByDepth total, active, for_laws, flops;
};

constexpr Counts counts_of(const Transformer& model) {
  const double width = real(model.width);
  const double inner = real(model.feed_forward);
  const double keys = model.kv_heads == 0 ? width : width / real(model.heads) * real(model.kv_heads);
  const double inward = model.gated ? 2 : 1;
  const double bias = model.biases ? 1 : 0;
  const double norm = (1 + bias) * width;
  const double words = real(model.vocabulary) * width;
  // `shared` and `block` are the weights that multiply, in attention and the router and in one expert.
  const double shared = 2 * width * (width + keys) + (model.experts > 1 ? width * real(model.experts) : 0);
  const double block = (inward + 1) * width * inner;
  const double common = shared + 2 * norm + bias * 2 * (width + keys);
  const double expert = block + bias * (inward * inner + width);
  const double once = words + norm + (model.learned_positions ? real(model.context) * width : 0);
  const double outside = model.tied ? once : once + words;
  const double used = real(model.active_experts);
  return {{outside, common + real(model.experts) * expert},
          {outside, common + used * expert},
          {once, common + used * expert},
          {6 * words, 6 * (shared + used * block) + 12 * width * real(model.context)}};
}

constexpr Counts checked_counts(const Transformer& model) {
  require(model.layers > 0, "layers must be above 0, not {}", real(model.layers));
  require(model.width > 0, "width must be above 0, not {}", real(model.width));
  require(model.heads > 0, "heads must be above 0, not {}", real(model.heads));
  require(model.feed_forward > 0, "feed_forward must be above 0, not {}", real(model.feed_forward));
  require(model.vocabulary > 0, "vocabulary must be above 0, not {}", real(model.vocabulary));
  require(model.context > 0, "context must be above 0, not {}", real(model.context));
  require(model.width % model.heads == 0, "heads must divide width, but {} does not divide {}",
          real(model.heads), real(model.width));
  require(model.kv_heads == 0 || (model.kv_heads > 0 && model.heads % model.kv_heads == 0),
          "kv_heads must divide heads, but {} does not divide {}", real(model.kv_heads), real(model.heads));
  require(model.active_experts > 0 && model.active_experts <= model.experts,
          "active_experts must be from 1 to experts, not {} of {}", real(model.active_experts),
          real(model.experts));
  const Counts counts = counts_of(model);
  require(counts.total.at(real(model.layers)) <= most_whole,
          "a model may have at most 1e15 parameters, not {}", counts.total.at(real(model.layers)));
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
  return static_cast<std::int64_t>(detail::checked_counts(model).total.at(detail::real(model.layers)));
}

/// All but those of the experts that a token does not use.
DATAWALL_NODISCARD constexpr std::int64_t active_params(const Transformer& model) {
  return static_cast<std::int64_t>(detail::checked_counts(model).active.at(detail::real(model.layers)));
}

/// The N that the presets mean: the active parameters, with one vocabulary matrix even if there are two.
DATAWALL_NODISCARD constexpr double law_params(const Transformer& model) {
  return detail::checked_counts(model).for_laws.at(detail::real(model.layers));
}

/// To train: 6 for each weight that multiplies, and 12 layers width context for attention. To serve takes a
/// third of it.
DATAWALL_NODISCARD constexpr double flops_per_token(const Transformer& model) {
  return detail::checked_counts(model).flops.at(detail::real(model.layers));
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
