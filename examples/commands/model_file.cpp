// Reads a Hugging Face config.json.
#include "model_file.hpp"

#include <nlohmann/json.hpp>
#include <optional>

namespace commands {
namespace {

using datawall::Transformer;
using Json = nlohmann::ordered_json;
using T = ModelType;

constexpr std::size_t most_bytes = 1 << 20;
constexpr int most_depth = 32;

/// The fields of one file. Each complaint names the file and the field.
class Fields {
 public:
  Fields(std::string path, Json json) : path_(std::move(path)), json_(std::move(json)) {}

  explicit Fields(const std::string& path) : path_(path) {
    std::ifstream file(path, std::ios::binary);
    std::string text(most_bytes + 1, '\0');
    file.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!file.is_open() || file.bad()) throw std::invalid_argument("cannot read " + path);
    text.resize(static_cast<std::size_t>(file.gcount()));
    if (text.size() > most_bytes) refuse("a config.json may have at most 1 MiB");
    std::string field;
    const auto follow = [&](int depth, Json::parse_event_t event, const Json& parsed) {
      if (depth == 1 && event == Json::parse_event_t::key) field = shown(parsed);
      if (depth > most_depth) refuse(field + " is nested over 32 deep");
      return true;
    };
    try {
      json_ = Json::parse(text, follow);
    } catch (const Json::exception& error) {
      const std::string why = error.what();
      refuse("not valid JSON" + (field.empty() ? "" : " at or after " + field) + ": " +
             why.substr(why.find(' ') + 1, 200));
    }
    if (!json_.is_object()) refuse("not a JSON object with a model_type");
  }

  const Json& json() const { return json_; }

  /// Null if it is absent.
  const Json& operator[](const std::string& name) const {
    static const Json null;
    return json_.contains(name) ? json_.at(name) : null;
  }

  [[noreturn]] void refuse(const std::string& why) const { throw std::invalid_argument(path_ + ": " + why); }

  [[noreturn]] void expected(const std::string& name, const std::string& what) const {
    refuse(json_.contains(name) ? name + " must be " + what + ", not " + shown(json_.at(name))
                                : name + " is missing");
  }

  std::int64_t whole(const std::string& name, std::int64_t least = 1,
                     std::int64_t most = 1'000'000'000) const {
    const double value = (*this)[name].is_number() ? (*this)[name].get<double>() : -1;
    if (value < static_cast<double>(least) || value > static_cast<double>(most) || value != std::floor(value))
      expected(name, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    return static_cast<std::int64_t>(value);
  }

  /// As in transformers, a null is not the type's default, but "none" or "as the other fields imply": 0.
  std::int64_t whole_or(const std::string& name, std::int64_t absent) const {
    return !json_.contains(name) ? absent : (*this)[name].is_null() ? 0 : whole(name);
  }

  bool flag(const std::string& name, bool absent = false) const {
    if ((*this)[name].is_null()) return absent;
    if (!(*this)[name].is_boolean()) expected(name, "true or false");
    return (*this)[name].get<bool>();
  }

  static std::string shown(const Json& value) {
    const std::string text = value.dump(-1, ' ', true);
    return text.size() > 60 ? text.substr(0, 57) + "..." : text;
  }

 private:
  std::string path_;
  Json json_;
};

/// Refuses what a Transformer has no field for, and would so miscount.
void refuse_other_architectures(const Fields& fields) {
  for (const auto& [name, what] :
       {std::pair{"kv_lora_rank", "latent attention"},
        {"q_lora_rank", "latent attention"},
        {"linear_num_key_heads", "linear attention"},
        {"attention_chunk_size", "chunked attention"},
        {"mamba_d_state", "state-space layers"},
        {"state_size", "state-space layers"},
        {"first_k_dense_replace", "dense layers among sparse ones"},
        {"mlp_only_layers", "dense layers among sparse ones"},
        {"decoder_sparse_step", "dense layers among sparse ones"},
        {"num_nextn_predict_layers", "layers that predict further tokens"},
        {"add_cross_attention", "cross-attention"},
        {"is_encoder_decoder", "an encoder"},
        {"text_config", "more than a text model; save that part as a file of its own"}}) {
    const Json& value = fields[name];
    const int harmless = std::string(name) == "decoder_sparse_step" ? 1 : 0;
    if (!value.empty() && value != harmless && value != false)
      fields.refuse(std::string("cannot count this model: ") + name + " means " + what);
  }
}

const ModelType& type_of(const Fields& fields) {
  std::string names;
  for (const ModelType& type : model_types()) {
    if (fields["model_type"] == type.name) return type;
    names += (names.empty() ? "" : ", ") + std::string(type.name);
  }
  fields.expected("model_type", "one that can be counted (" + names + ")");
}

/// The context before the rotary positions were stretched, if they were.
std::optional<std::int64_t> unscaled_context(const Fields& fields, const std::string& path) {
  const std::string name = "original_max_position_embeddings";
  for (const Json* holder : {&fields["rope_scaling"], &fields["rope_parameters"], &fields.json()}) {
    if (holder->contains(name) && !holder->at(name).is_null()) return Fields(path, *holder).whole(name);
  }
  return std::nullopt;
}

void read_heads(const Fields& fields, const ModelType& type, Transformer& model) {
  const SizeFields names = size_fields(type);
  model.heads = fields.whole(names.heads);
  if (!type.has(T::classic)) {
    model.kv_heads = fields.whole_or("num_key_value_heads", type.kv_heads);
    model.head_size = fields.whole_or("head_dim", type.head_size);
  }
  if (model.head_size == 0 && model.width % model.heads != 0)
    fields.expected(names.heads, std::string("a divisor of ") + names.width);
  if (model.kv_heads > 0 && model.heads % model.kv_heads != 0)
    fields.expected("num_key_value_heads", std::string("a divisor of ") + names.heads);
  if (model.kv_heads == 0) model.kv_heads = model.heads;
}

void read_experts(const Fields& fields, const ModelType& type, Transformer& model) {
  if (!type.has(T::sparse)) {
    for (const char* name : {"num_local_experts", "num_experts", "n_routed_experts"}) {
      if (fields[name] > 1) fields.expected(name, std::string("absent from a dense ") + type.name);
    }
    return;
  }
  model.experts =
      fields.whole(fields["num_local_experts"].is_null() ? type.experts_field : "num_local_experts", 2);
  model.active_experts = fields.whole("num_experts_per_tok", 1, model.experts);
  if (!type.has(T::shared_experts)) return;
  const std::int64_t shared = fields.whole(type.shared_field, 0);
  if (shared % model.feed_forward != 0)
    fields.expected(type.shared_field, std::string("a multiple of ") + type.feed_forward_field);
  model.shared_experts = shared / model.feed_forward;
}

/// Takes the first layer of full attention for the period, and holds the others to it.
void read_layer_types(const Fields& fields, Transformer& model) {
  const Json& types = fields["layer_types"];
  if (!types.is_array() || static_cast<std::int64_t>(types.size()) != model.layers)
    fields.expected("layer_types", "a list with one entry for each layer");
  const auto full = std::find(types.begin(), types.end(), "full_attention");
  model.full_attention_every = full == types.end() ? 0 : full - types.begin() + 1;
  if (model.window == 0 && model.full_attention_every != 1)
    fields.expected("sliding_window", "set for the sliding_attention of layer_types");
  std::int64_t layer = 0;
  for (const Json& type : types) {
    if (type != (model_file::has_window(model, ++layer) ? "sliding_attention" : "full_attention"))
      fields.refuse(
          "layer_types must have full_attention at even intervals, and sliding_attention between, but "
          "layer " +
          std::to_string(layer) + " is " + Fields::shown(type));
  }
}

void read_window(const Fields& fields, const ModelType& type, Transformer& model) {
  if (type.has(T::window_switch) && !fields.flag("use_sliding_window")) return;
  model.window = fields.whole_or("sliding_window", type.window);
  if (!type.has(T::window_by_layer)) return;
  model.full_attention_every = fields.whole_or("sliding_window_pattern", type.full_attention_every);
  if (!fields["layer_types"].is_null()) {
    read_layer_types(fields, model);
  } else if (type.has(T::window_switch) && model.window > 0) {
    if (fields.whole("max_window_layers", 0) < model.layers)
      fields.refuse("use_sliding_window needs layer_types, to say which layers have the window");
    model.window = 0;
  }
  if (model.window == 0 || model.full_attention_every == 1) model.window = model.full_attention_every = 0;
}

Transformer model_in(const Fields& fields, const std::string& path) {
  refuse_other_architectures(fields);
  const ModelType& type = type_of(fields);
  const SizeFields names = size_fields(type);
  Transformer model;
  model.layers = fields.whole(names.layers, 1, model_file::most_layers);
  model.width = fields.whole(names.width);
  read_heads(fields, type, model);
  model.learned_positions = type.has(T::learned_positions);
  model.feed_forward = model.learned_positions && fields["n_inner"].is_null()
                           ? 4 * model.width
                           : fields.whole(type.feed_forward_field);
  model.vocabulary = fields.whole("vocab_size");
  model.context = fields[names.context].is_null() ? type.context : fields.whole(names.context);
  if (!model.learned_positions) model.context = unscaled_context(fields, path).value_or(model.context);
  model.gated = !type.has(T::classic);
  model.biases = type.has(T::classic | T::biased_blocks) || fields.flag("mlp_bias");
  model.tied = fields.flag("tie_word_embeddings", type.has(T::tied_by_default));
  model.qk_norm = type.has(T::qk_norm);
  model.post_norms = type.has(T::post_norms);
  read_experts(fields, type, model);
  if (type.has(T::window_on_all | T::window_by_layer)) read_window(fields, type, model);
  try {
    static_cast<void>(datawall::count_params(model));
  } catch (const std::domain_error&) {
    fields.refuse(std::string(names.layers) + ", " + names.width +
                  " and the other sizes make over 1e15 parameters");
  }
  return model;
}

}  // namespace

Transformer read_model(const std::string& path) { return model_in(Fields(path), path); }

void write_model_like(const std::string& path, const Transformer& model, const std::string& original) {
  const Fields fields(original);
  const ModelType& type = type_of(fields);
  const char* const context = size_fields(type).context;
  Json json = fields.json();
  for (const char* stale : {"_name_or_path", "no_rope_layers", "layer_types", "num_local_experts"})
    json.erase(stale);
  for (const auto& [field, value] : model_file::shape_fields(type, model)) json[field] = Json::parse(value);
  if (unscaled_context(fields, original) && fields[context] > model.context) json[context] = fields[context];
  const Transformer written = model_in(Fields(original, json), original)
                                  .with_context(model.context)
                                  .with_causal_discount(model.causal_discount);
  const bool same = datawall::count_params(written) == datawall::count_params(model) &&
                    datawall::flops_per_token(written) == datawall::flops_per_token(model) &&
                    (model.width % model.heads == 0 || !type.has(T::heads_divide_width));
  model_file::save(path, same ? json.dump(2) + "\n" : model_json(model));
}

}  // namespace commands
