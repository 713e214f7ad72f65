// The model types of Hugging Face's transformers that a Transformer can describe, and their fields' names.
#pragma once

#include <cstdint>

namespace commands {

struct ModelType {
  enum Trait : unsigned {
    sparse = 1U << 0,
    shared_experts = 1U << 1,
    classic = 1U << 2,  ///< as in GPT-2: biases, no gate, and neither kv heads nor a size of head
    learned_positions = 1U << 3,
    qk_norm = 1U << 4,
    post_norms = 1U << 5,
    window_on_all = 1U << 6,
    window_by_layer = 1U << 7,     ///< `layer_types` says which layers have the window
    window_switch = 1U << 8,       ///< there is no window without `use_sliding_window`
    heads_divide_width = 1U << 9,  ///< even where `head_dim` is given
    tied_by_default = 1U << 10,
    biased_blocks = 1U << 11,
    read_only = 1U << 12,  ///< it has small vectors or settings that a Transformer cannot state
  };

  const char* name;
  const char* architecture;
  unsigned traits;
  /// What transformers takes where the file is silent. 0 means what it does in a Transformer.
  std::int64_t context, kv_heads = 0, head_size = 0, window = 0, full_attention_every = 0;
  const char* experts_field = "num_local_experts";
  const char* feed_forward_field = "intermediate_size";
  const char* shared_field = "shared_intermediate_size";

  constexpr bool has(unsigned any) const { return (traits & any) != 0; }
};

/// A model is written as the first of these that holds it.
inline const auto& model_types() {
  using T = ModelType;
  constexpr unsigned qwen = T::window_by_layer | T::window_switch;
  constexpr unsigned gemma = T::post_norms | T::window_by_layer | T::heads_divide_width | T::tied_by_default;
  constexpr unsigned olmo = T::post_norms | T::read_only;  // its norms on queries and keys span all the heads
  static constexpr ModelType types[] = {
      {"llama", "LlamaForCausalLM", T::heads_divide_width, 2048},
      {"mistral", "MistralForCausalLM", T::window_on_all, 131072, 8, 0, 4096},
      {"ministral", "MinistralForCausalLM", T::window_by_layer, 131072, 8, 0, 4096},
      {"qwen3", "Qwen3ForCausalLM", qwen | T::qk_norm, 32768, 32, 128, 4096},
      {"gemma2", "Gemma2ForCausalLM", gemma, 8192, 4, 256, 4096, 2},
      {"gemma3_text", "Gemma3ForCausalLM", gemma | T::qk_norm, 131072, 4, 256, 4096, 6},
      {"mixtral", "MixtralForCausalLM", T::sparse | T::window_on_all, 131072, 8},
      {"qwen3_moe", "Qwen3MoeForCausalLM", T::sparse | T::qk_norm | T::window_on_all | T::window_switch,
       32768, 4, 0, 4096, 0, "num_experts", "moe_intermediate_size"},
      {"granitemoeshared", "GraniteMoeSharedForCausalLM", T::sparse | T::shared_experts, 2048},
      {"gpt2", "GPT2LMHeadModel", T::classic | T::learned_positions | T::tied_by_default, 1024, 0, 0, 0, 0,
       "", "n_inner"},
      {"gpt_neox", "GPTNeoXForCausalLM", T::classic, 2048},
      {"qwen2", "Qwen2ForCausalLM", qwen | T::read_only, 32768, 32, 0, 4096},
      {"qwen2_moe", "Qwen2MoeForCausalLM", qwen | T::sparse | T::shared_experts | T::read_only, 32768, 16, 0,
       4096, 0, "num_experts", "moe_intermediate_size", "shared_expert_intermediate_size"},
      {"gemma", "GemmaForCausalLM", T::tied_by_default | T::read_only, 8192, 16, 256},
      {"gpt_oss", "GptOssForCausalLM", T::sparse | T::biased_blocks | T::window_by_layer | T::read_only,
       131072, 8, 64, 128, 2},
      {"phi3", "Phi3ForCausalLM", T::window_on_all | T::read_only, 4096},
      {"olmo2", "Olmo2ForCausalLM", olmo, 2048},
      {"olmo3", "Olmo3ForCausalLM", olmo | T::window_by_layer, 2048, 0, 0, 4096, 4},
      {"olmoe", "OlmoeForCausalLM", olmo | T::sparse, 4096, 0, 0, 0, 0, "num_experts"},
      {"smollm3", "SmolLM3ForCausalLM", qwen | T::tied_by_default | T::read_only, 32768, 4},
      {"granite", "GraniteForCausalLM", T::read_only, 2048},
  };
  return types;
}

struct SizeFields {
  const char *layers, *width, *heads, *context;
};

constexpr SizeFields size_fields(const ModelType& type) {
  if (type.has(ModelType::learned_positions)) return {"n_layer", "n_embd", "n_head", "n_positions"};
  return {"num_hidden_layers", "hidden_size", "num_attention_heads", "max_position_embeddings"};
}

}  // namespace commands
