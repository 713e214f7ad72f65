// For tests/tools/check_models.py. Writes models into a folder, reads each file that is there, and writes
// other sizes of those. Each line printed is a file and the parameters that we count for it.
#include <datawall/configure.hpp>
#include <datawall/presets.hpp>
#include <filesystem>
#include <iostream>
#include <vector>

#include "commands/model_file.hpp"

namespace dw = datawall;
namespace fs = std::filesystem;

namespace {

void report(const fs::path& path, const dw::Transformer& model) {
  std::cout << path.filename().string() << ' ' << dw::count_params(model) << '\n';
}

dw::Transformer sized_for(double flops, const dw::Transformer& family) {
  return dw::configure(dw::presets::muennighoff, dw::Budget{flops, 1e13}, family, 1 << 18).model;
}

void read_each(const fs::path& folder) {
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    const dw::Transformer model = commands::read_model(path.string());
    report(path, model);
    const fs::path resized = folder / (path.stem().string() + "-resized.json");
    const dw::Transformer other = sized_for(1e21, model.with_context(2048));
    commands::write_model_like(resized.string(), other, path.string());
    report(resized, other);
  }
}

void write_each(const fs::path& folder) {
  using namespace dw::families;
  const dw::Transformer windowed = llama3.with_window(1024).with_full_attention_every(4);
  int count = 0;
  for (const dw::Transformer& family :
       {llama2, llama3, mixtral, gpt2, qwen3, qwen3_moe, llama3.with_tied(true), llama3.with_head_size(64),
        llama3.with_head_size(128).with_heads(24), llama3.with_window(4096), windowed,
        windowed.with_qk_norm(true), llama3.with_post_norms(true),
        windowed.with_post_norms(true).with_qk_norm(true), mixtral.with_shared_experts(2).with_head_size(64),
        gpt2.with_learned_positions(false).with_tied(false)}) {
    for (const dw::Transformer& model :
         {family, sized_for(1e17, family), sized_for(1e20, family), sized_for(1e22, family)}) {
      const fs::path path = folder / ("written-" + std::to_string(++count) + ".json");
      commands::write_model(path.string(), model);
      report(path, model);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: model_files FOLDER");
  read_each(argv[1]);
  write_each(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
