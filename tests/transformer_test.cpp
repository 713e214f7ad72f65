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
