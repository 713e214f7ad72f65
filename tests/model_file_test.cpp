#include "commands/model_file.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <iterator>
#include <random>

#include "support/checks.hpp"

namespace {

/// A file that lasts as long as the object.
struct ModelFile {
  std::string path =
      (std::filesystem::temp_directory_path() / ("datawall-model-" + std::to_string(std::random_device()())))
          .string();

  explicit ModelFile(const std::string& text) { std::ofstream(path) << text; }
  ModelFile(const ModelFile&) = delete;
  ModelFile& operator=(const ModelFile&) = delete;
  ~ModelFile() { static_cast<void>(std::remove(path.c_str())); }

  std::string text() const {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
  }
};

dw::Transformer model_from(const std::string& text) { return commands::read_model(ModelFile(text).path); }

/// Llama 3.1 8B. Of two fields with one name, the later holds.
std::string llama_with(const std::string& more) {
  return R"({"model_type": "llama", "num_hidden_layers": 32, "hidden_size": 4096, "num_attention_heads": 32,
    "num_key_value_heads": 8, "intermediate_size": 14336, "vocab_size": 128256, "rope_theta": 500000.0,
    "max_position_embeddings": 131072, "rope_scaling": {"original_max_position_embeddings": 8192})" +
         (more.empty() ? "" : ", " + more) + "}";
}

}  // namespace

TEST_CASE("published config files are counted as their checkpoints are") {
  const dw::Transformer llama = model_from(llama_with(""));
  CHECK(dw::count_params(llama) == 8'030'261'248);
  CHECK(llama.context == 8192);

  const dw::Transformer gemma = model_from(R"({"model_type": "gemma3_text", "num_hidden_layers": 26,
    "hidden_size": 1152, "num_attention_heads": 4, "num_key_value_heads": 1, "head_dim": 256,
    "intermediate_size": 6912, "vocab_size": 262144, "sliding_window": 512, "sliding_window_pattern": 6})");
  CHECK(dw::count_params(gemma) == 999'885'952);
  CHECK(gemma.window == 512);
  CHECK(gemma.full_attention_every == 6);

  const dw::Transformer qwen = model_from(R"({"model_type": "qwen3_moe", "num_hidden_layers": 48,
    "hidden_size": 2048, "num_attention_heads": 32, "num_key_value_heads": 4, "head_dim": 128,
    "intermediate_size": 6144, "moe_intermediate_size": 768, "num_experts": 128, "num_experts_per_tok": 8,
    "vocab_size": 151936, "mlp_only_layers": [], "decoder_sparse_step": 1, "sliding_window": 4096,
    "use_sliding_window": false, "rope_scaling": null, "max_position_embeddings": 8192})");
  CHECK(dw::count_params(qwen) == 30'532'122'624);
  CHECK_NEAR(dw::flops_per_token(qwen), 37.58e9, 1e-4);
}

TEST_CASE("a model that is written is read back") {
  using namespace dw::families;
  for (const dw::Transformer& model :
       {llama2, llama3, mixtral, gpt2, qwen3, qwen3_moe, llama3.with_window(512),
        mixtral.with_shared_experts(2), llama3.with_post_norms(true),
        qwen3.with_window(512).with_full_attention_every(5), llama3.with_heads(24).with_head_size(64)}) {
    const dw::Transformer back = model_from(commands::model_json(model));
    CHECK(dw::count_params(back) == dw::count_params(model));
    CHECK(dw::flops_per_token(back) == dw::flops_per_token(model));
  }
  CHECK_THAT(commands::model_json(llama3), Catch::Matchers::ContainsSubstring(R"("model_type": "llama")"));
  CHECK_THROWS_WITH(commands::model_json(gpt2.with_experts(4)),
                    Catch::Matchers::ContainsSubstring("experts"));
}

TEST_CASE("a model that is written like a file keeps that file's settings if its type can hold it") {
  const ModelFile original(llama_with(""));
  const ModelFile written("");
  commands::write_model_like(written.path, dw::families::llama3.with_layers(20), original.path);
  CHECK(commands::read_model(written.path).layers == 20);
  CHECK_THAT(written.text(),
             Catch::Matchers::ContainsSubstring("500000") && Catch::Matchers::ContainsSubstring("131072"));
  commands::write_model_like(written.path, dw::families::mixtral, original.path);
  CHECK(dw::count_params(commands::read_model(written.path)) == 46'702'792'704);
}

TEST_CASE("a config file that is malformed or cannot be counted is refused by its field") {
  const std::string windowed = R"("model_type": "gemma2", "num_hidden_layers": 3, "layer_types": )";
  const std::pair<std::string, const char*> cases[] = {
      {"", "not valid JSON"},
      {"[1]", "not a JSON object"},
      {"{}", "model_type is missing"},
      {R"({"model_type": "llama"})", "num_hidden_layers is missing"},
      {std::string(2 << 20, ' '), "at most 1 MiB"},
      {llama_with(R"("deep": )" + std::string(100'000, '[')), "\"deep\" is nested"},
      {llama_with(R"("hidden_size": 40 96)"), "not valid JSON at or after \"hidden_size\""},
      {llama_with(R"("hidden_size": 1e999)"), "hidden_size"},
      {llama_with(R"("hidden_size": "4096")"), "hidden_size must be a whole number"},
      {llama_with(R"("vocab_size": -1)"), "vocab_size must be a whole number"},
      {llama_with(R"("head_dim": 64.5)"), "head_dim must be a whole number"},
      {llama_with(R"("num_attention_heads": 0)"), "num_attention_heads must be a whole number"},
      {llama_with(R"("num_attention_heads": 24)"), "num_attention_heads must be a divisor of hidden_size"},
      {llama_with(R"("num_key_value_heads": 5)"), "num_key_value_heads must be a divisor"},
      {llama_with(R"("tie_word_embeddings": "no")"), "tie_word_embeddings must be true or false"},
      {llama_with(R"("hidden_size": 1e9)"), "over 1e15 parameters"},
      {llama_with(R"("model_type": "falcon")"), "not \"falcon\""},
      {llama_with(R"("model_type": "deepseek_v3", "kv_lora_rank": 512)"),
       "kv_lora_rank means latent attention"},
      {llama_with(R"("model_type": "qwen3_moe", "mlp_only_layers": [0])"),
       "mlp_only_layers means dense layers"},
      {llama_with(R"("model_type": "mixtral", "num_local_experts": 4, "num_experts_per_tok": 5)"),
       "num_experts_per_tok must be a whole number from 1 to 4"},
      {llama_with(R"("num_local_experts": 8)"), "num_local_experts"},
      {llama_with(windowed + R"(["full_attention"])"), "layer_types must be a list"},
      {llama_with(windowed + R"(["sliding_attention", "full_attention", "linear_attention"])"),
       "layer 3 is \"linear_attention\""},
      {llama_with(R"("model_type": "qwen2", "use_sliding_window": true, "max_window_layers": 8)"),
       "use_sliding_window needs layer_types"}};
  for (const auto& [text, cause] : cases)
    CHECK_THROWS_WITH(model_from(text), Catch::Matchers::ContainsSubstring(cause));
  CHECK_THROWS_WITH(commands::read_model(std::filesystem::temp_directory_path().string()),
                    Catch::Matchers::ContainsSubstring("cannot read"));
}
