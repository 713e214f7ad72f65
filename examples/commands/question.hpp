// What planner or fit_runs was asked, from the options that they share.
#pragma once

#include <datawall/configure.hpp>
#include <datawall/mix.hpp>
#include <optional>
#include <string>
#include <vector>

namespace commands {

namespace dw = datawall;
using Arguments = std::vector<std::string>;

struct Question {
  dw::Budget budget;                      ///< with 0 FLOPs if a run is checked and none were given
  std::optional<dw::Cluster> cluster;     ///< with 0 days, likewise
  std::optional<dw::Transformer> family;  ///< without one, a token costs 6N
  bool names_model = false;               ///< the family was asked for, and is not just the default
  dw::Launch launch;                      ///< with 0 tokens a step if the answer is to choose them
  std::vector<dw::Source> sources;        ///< of a mix; the budget then has their sum as its unique tokens
  std::vector<std::string> source_names;
  std::optional<double> params, tokens, tolerance, kv_heads;
  std::optional<std::string> model_file, file_to_write;
  std::vector<std::string> warnings;  ///< about the options themselves
  bool json = false;
};

/// The devices that hold one copy of the model.
inline double devices_a_replica(const dw::Launch& launch) {
  return static_cast<double>(launch.tensor_parallel) * static_cast<double>(launch.pipeline_stages);
}

/// The part of --help that both commands have.
extern const char* const shared_help;

/// A command line in which every option is spelt as in the help.
Arguments arguments_of(int argc, char** argv);

/// From all the arguments that `command` has not taken for itself. Throws std::invalid_argument for bad ones.
/// If `path` is not null, the first argument that is no option goes there.
Question question_of(Arguments arguments, const std::string& command, std::string* path = nullptr);

/// In lower case, with `_` for `-`.
std::string plain_name(std::string name);

}  // namespace commands
