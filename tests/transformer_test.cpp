#include <datawall/transformer.hpp>

#include "support/checks.hpp"

using dw::families::gpt2, dw::families::llama2, dw::families::llama3, dw::families::mixtral;

TEST_CASE("parameter counts are those of the published checkpoints") {
  CHECK_TWICE(dw::count_params(llama2) == 6'738'415'616);
  CHECK_TWICE(dw::count_params(llama2.with_kv_heads(0)) == 6'738'415'616);
  CHECK_TWICE(dw::count_params(llama3) == 8'030'261'248);
  CHECK_TWICE(dw::count_params(llama3.with_layers(80).with_width(8192).with_heads(64).with_feed_forward(
                  28672)) == 70'553'706'496);
  CHECK_TWICE(dw::count_params(gpt2) == 124'439'808);
  CHECK_TWICE(dw::count_params(mixtral) == 46'702'792'704);
  CHECK_TWICE(dw::active_params(mixtral) == 12'879'925'248);
}

namespace {

constexpr dw::Transformer gemma3_1b = dw::Transformer{26, 1152, 4, 1, 6912, 262144, 32768}
                                          .with_head_size(256)
                                          .with_tied(true)
                                          .with_qk_norm(true)
                                          .with_post_norms(true)
                                          .with_window(512)
                                          .with_full_attention_every(6);

}  // namespace

TEST_CASE("models whose heads have a size of their own are counted as published") {
  using dw::families::qwen3, dw::families::qwen3_moe;
  constexpr dw::Transformer tied = qwen3.with_head_size(128).with_tied(true);
  CHECK_TWICE(dw::count_params(qwen3) == 8'190'735'360);
  CHECK_TWICE(dw::count_params(tied.with_layers(28).with_width(1024).with_heads(16).with_feed_forward(
                  3072)) == 596'049'920);
  CHECK_TWICE(dw::count_params(tied.with_width(2560).with_feed_forward(9728)) == 4'022'468'096);
  CHECK_TWICE(dw::count_params(qwen3_moe) == 30'532'122'624);
  CHECK_TWICE(dw::count_params(gemma3_1b) == 999'885'952);
  CHECK_NEAR(dw::flops_per_token(qwen3_moe.with_context(8192)), 37.58e9, 1e-4);
  // The 20M model of the C4 study, whose vocabulary is padded.
  CHECK_TWICE(dw::count_params(dw::Transformer{5, 288, 7, 7, 1152, 50304, 2048, 1, 1, false, true, true, true,
                                               32}) == 19'703'712);

  // gpt-oss-20b has no biases in its 49 norms, but has them in its routers, and a sink for each head.
  constexpr auto gpt_oss =
      dw::Transformer{24, 2880, 64, 8, 2880, 201088, 4096, 32, 4}.with_head_size(64).with_biases(true);
  CHECK_TWICE(dw::count_params(gpt_oss) == 20'914'757'184 + (49 * 2880 - 24 * (32 + 64)));
}

TEST_CASE("a shared expert is one more block that every token uses") {
  constexpr dw::Transformer shared = mixtral.with_shared_experts(1);
  constexpr std::int64_t blocks = std::int64_t{32} * 3 * 4096 * 14336;
  CHECK_TWICE(dw::count_params(shared) == 46'702'792'704 + blocks);
  CHECK_TWICE(dw::active_params(shared) == 12'879'925'248 + blocks);
  CHECK_TWICE(dw::flops_per_token(shared) == dw::flops_per_token(mixtral) + 6 * blocks);
}

TEST_CASE("attention costs what its mask leaves, pair by pair") {
  for (const int window : {0, 1, 100, 512, 1024, 5000}) {
    for (const int every : {0, 1, 2, 6, 40}) {
      const dw::Transformer model =
          gemma3_1b.with_context(1024).with_window(window).with_full_attention_every(every);
      double unmasked = 0;
      double causal = 0;
      for (int layer = 1; layer <= 26; ++layer) {
        const bool full = window == 0 || (every > 0 && layer % every == 0);
        const double reach = full ? 1024 : std::min(window, 1024);
        for (int token = 0; token < 1024; ++token) {
          unmasked += reach / 1024;
          causal += std::min(token + 0.5, reach) / 1024;  // trainers count half of the diagonal
        }
      }
      const double weights = dw::flops_per_token(model.with_context(1)) - 12 * 26 * 1024;
      CHECK(dw::flops_per_token(model) == weights + 12 * 1024 * unmasked);
      CHECK(dw::flops_per_token(model.with_causal_discount(true)) == weights + 12 * 1024 * causal);
    }
  }
}

TEST_CASE("with and without the causal discount, FLOPs are those that MaxText reports") {
  // Its pull request 1988: Llama 2 7B, and four sequences a step.
  const auto teraflops = [](int context, bool discount) {
    return dw::training_flops(llama2.with_context(context).with_causal_discount(discount), 4 * context) /
           1e12;
  };
  CHECK_NEAR(teraflops(8192, false), 1721.22, 1e-5);
  CHECK_NEAR(teraflops(8192, true), 1510.11, 1e-5);
  CHECK_NEAR(teraflops(129024, false), 125194.40, 1e-6);
  CHECK_NEAR(teraflops(129024, true), 72826.86, 1e-6);
}

TEST_CASE("a law's N has one vocabulary matrix, and the active experts") {
  CHECK_TWICE(dw::law_params(gpt2) == 124'439'808);
  CHECK_TWICE(dw::law_params(llama3) == 8'030'261'248 - 128256.0 * 4096);
  CHECK_TWICE(dw::law_params(llama3.with_tied(true)) == dw::law_params(llama3));
  CHECK_TWICE(dw::law_params(mixtral) == 12'879'925'248 - 32000.0 * 4096);
}

TEST_CASE("a token costs 6 for each weight that multiplies, and its attention") {
  // From the published counts, less the input embeddings, the norms, the biases and the positions.
  CHECK_TWICE(dw::flops_per_token(llama3) ==
              6 * (8'030'261'248 - 128256.0 * 4096 - 65 * 4096) + 12.0 * 32 * 4096 * 8192);
  CHECK_TWICE(dw::flops_per_token(mixtral) ==
              6 * (12'879'925'248 - 32000.0 * 4096 - 65 * 4096) + 12.0 * 32 * 4096 * 32768);
  CHECK_TWICE(dw::flops_per_token(gpt2) ==
              6.0 * (124'439'808 - (1024 + 12 * 13 + 2) * 768) + 12.0 * 12 * 768 * 1024);
  CHECK_TWICE(dw::training_flops(llama3, 1000) == 1000 * dw::flops_per_token(llama3));
}

TEST_CASE("a cluster gives a budget, and a run its device-days") {
  constexpr auto cluster = dw::Cluster{}
                               .with_devices(512)
                               .with_peak_flops(dw::accelerators::h100)
                               .with_utilisation(0.4)
                               .with_days(21);
  CHECK_TWICE(near(dw::training_flops(cluster), 3.6750163968e23));
  CHECK_TWICE(near(dw::device_days(cluster.with_days(0), 3.6750163968e23), 512 * 21));
}
