// A model as a Hugging Face config.json. Writing needs no library. Reading is in model_file.cpp, and needs
// nlohmann_json. A file or model that cannot be handled throws std::invalid_argument, which names the cause.
#pragma once

#include <cmath>
#include <datawall/transformer.hpp>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include "model_types.hpp"

namespace commands {

/// The context is the longest that the file allows without scaling its positions.
datawall::Transformer read_model(const std::string& path);

/// Writes the file at `original` with the sizes of `model`, so that its type and other settings stay. If that
/// type cannot hold the model, it is write_model.
void write_model_like(const std::string& path, const datawall::Transformer& model,
                      const std::string& original);

namespace model_file {

inline constexpr std::int64_t most_layers = 10'000;

inline bool has_window(const datawall::Transformer& model, std::int64_t layer_from_one) {
  return model.window > 0 &&
         (model.full_attention_every == 0 || layer_from_one % model.full_attention_every != 0);
}

inline bool holds(const ModelType& type, const datawall::Transformer& model) {
  using T = ModelType;
  const bool classic = type.has(T::classic);
  const bool plain_heads = (model.kv_heads == 0 || model.kv_heads == model.heads) &&
                           (model.head_size == 0 || model.head_size * model.heads == model.width);
  const bool window_fits = model.window == 0 || type.has(T::window_by_layer) ||
                           (type.has(T::window_on_all) && model.full_attention_every == 0);
  return !type.has(T::read_only) && window_fits && model.gated != classic && model.biases == classic &&
         (plain_heads || !classic) && type.has(T::sparse) == (model.experts > 1) &&
         type.has(T::shared_experts) == (model.shared_experts > 0) &&
         type.has(T::learned_positions) == model.learned_positions && type.has(T::qk_norm) == model.qk_norm &&
         type.has(T::post_norms) == model.post_norms &&
         (model.width % model.heads == 0 || !type.has(T::heads_divide_width));
}

inline const ModelType& type_for(const datawall::Transformer& model) {
  for (const ModelType& type : model_types()) {
    if (holds(type, model)) return type;
  }
  std::string features = model.gated ? "a gate" : "no gate";
  for (const auto& [present, name] : {std::pair{model.biases, "biases"},
                                      {model.learned_positions, "learned_positions"},
                                      {model.kv_heads != 0 && model.kv_heads != model.heads, "kv_heads"},
                                      {model.head_size > 0, "head_size"},
                                      {model.experts > 1, "experts"},
                                      {model.shared_experts > 0, "shared_experts"},
                                      {model.window > 0, "window"},
                                      {model.full_attention_every > 0, "full_attention_every"},
                                      {model.qk_norm, "qk_norm"},
                                      {model.post_norms, "post_norms"}}) {
    if (present) features += std::string(", ") + name;
  }
  throw std::invalid_argument("no model_type that can be written has all of these: " + features);
}

inline std::string layer_types(const datawall::Transformer& model) {
  if (model.layers > most_layers) throw std::invalid_argument("layer_types may list at most 10000 layers");
  std::string list;
  for (std::int64_t layer = 1; layer <= model.layers; ++layer)
    list += (layer == 1 ? "[" : ", ") +
            std::string(has_window(model, layer) ? R"("sliding_attention")" : R"("full_attention")");
  return list + "]";
}

inline std::int64_t head_size(const datawall::Transformer& model) {
  return model.head_size == 0 ? model.width / model.heads : model.head_size;
}

/// Each field that states the model's shape, with its value as JSON.
inline std::map<std::string, std::string> shape_fields(const ModelType& type,
                                                       const datawall::Transformer& model) {
  using std::to_string;
  using T = ModelType;
  const SizeFields names = size_fields(type);
  std::map<std::string, std::string> fields{{names.layers, to_string(model.layers)},
                                            {names.width, to_string(model.width)},
                                            {names.heads, to_string(model.heads)},
                                            {names.context, to_string(model.context)},
                                            {type.feed_forward_field, to_string(model.feed_forward)},
                                            {"vocab_size", to_string(model.vocabulary)},
                                            {"tie_word_embeddings", model.tied ? "true" : "false"}};
  if (!type.has(T::classic)) {
    fields["num_key_value_heads"] = to_string(model.kv_heads == 0 ? model.heads : model.kv_heads);
    fields["head_dim"] = to_string(head_size(model));
  }
  if (type.has(T::sparse)) {
    fields[type.experts_field] = to_string(model.experts);
    fields["num_experts_per_tok"] = to_string(model.active_experts);
  }
  if (type.has(T::shared_experts))
    fields[type.shared_field] = to_string(model.shared_experts * model.feed_forward);
  if (type.has(T::window_switch)) fields["use_sliding_window"] = model.window > 0 ? "true" : "false";
  if (type.has(T::window_on_all | T::window_by_layer))
    fields["sliding_window"] = model.window > 0 ? to_string(model.window) : "null";
  if (type.has(T::window_by_layer)) {
    fields["layer_types"] = layer_types(model);
    // These types build a sliding mask even if no layer uses it.
    if (model.window == 0 && !type.has(T::window_switch)) fields["sliding_window"] = to_string(model.context);
  }
  return fields;
}

inline void save(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) throw std::invalid_argument("cannot write " + path);
}

}  // namespace model_file

/// The model's shape. Everything else, such as token ids and the base of the rotary positions, is left at the
/// defaults of transformers.
inline std::string model_json(const datawall::Transformer& model) {
  static_cast<void>(datawall::count_params(model));  // refuses a model that is not valid
  const ModelType& type = model_file::type_for(model);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << "{\n  \"architectures\": [\"" << type.architecture << "\"],\n  \"model_type\": \"" << type.name
      << '"';
  for (const auto& [field, value] : model_file::shape_fields(type, model))
    out << ",\n  \"" << field << "\": " << value;
  // Gemma and Granite do not scale attention by the size of a head unless they are told to.
  const std::int64_t head = model_file::head_size(model);
  if (model.post_norms) out << ",\n  \"query_pre_attn_scalar\": " << head;
  if (model.shared_experts > 0)
    out << ",\n  \"attention_multiplier\": " << std::showpoint << 1 / std::sqrt(static_cast<double>(head));
  out << "\n}\n";
  return out.str();
}

inline void write_model(const std::string& path, const datawall::Transformer& model) {
  model_file::save(path, model_json(model));
}

}  // namespace commands
