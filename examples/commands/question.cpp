#include "question.hpp"

#include "../support/count.hpp"
#include "model_file.hpp"

namespace commands {

const char* const shared_help = R"(
The data
  UNIQUE_TOKENS             the size of the corpus; or, for each source of a mix:
  --source NAME=TOKENS      which may go on: ,importance=0.3 ,worth=2 ,max-epochs=6
                            ,min-share=1% ,max-share=20%

The cluster, in place of FLOPS
  --devices N, --days N
  --accelerator NAME        A100, H100, H200, B200, MI300X, TPU-v5p or TPU-v6e
  --peak-flops N            or another device's dense FLOPs a second
  --utilization SHARE       model FLOPs utilisation; 40% by default

The model. A cluster or any of these gives a config, with attention paid for.
  --family NAME             llama3 (the default), llama2, qwen3, qwen3_moe, mixtral or gpt2
  --model FILE              or a Hugging Face config.json
  --layers N, --width N, --heads N, --kv-heads N, --head-size N, --feed-forward N,
  --vocabulary N, --context N, --window N, --experts N, --active-experts N,
  --shared-experts N, --tied, --causal-discount
                            change that model. Without --tokens, it is then scaled.
  --tensor-parallel N, --pipeline-stages N
  --tokens-per-step N       by default about 4M, and fewer in a short run
  --write-model FILE        save the model as a Hugging Face config.json

The run
  --params N                fix the size. For a config, it counts all the weights.
  --tokens N                check this run of the given model or size; FLOPS may be left out

The limits
  --max-epochs N, --max-params N, --min-params N
  --inference-tokens N      to be served out of the same budget
  --min-tokens-per-param N  1 by default

The answer
  --tolerance NATS          the loss to give up for a cheaper run; by default at most 0.01
  --json                    print one JSON object
)";

std::string plain_name(std::string name) {
  for (char& c : name) c = c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

namespace options {

using support::take_flag;
using support::take_number;
using support::take_option;

[[noreturn]] inline void refuse(const std::string& cause) { throw std::invalid_argument(cause); }

inline bool is_option(const std::string& argument) { return argument.rfind("--", 0) == 0; }

template <class T>
T named(const std::string& what, const std::string& name,
        std::initializer_list<std::pair<const char*, T>> known) {
  std::string names;
  for (const auto& [key, value] : known) {
    if (plain_name(name) == plain_name(key)) return value;
    names += std::string(names.empty() ? "" : ", ") + key;
  }
  refuse(what + " \"" + name + "\" is not one of " + names);
}

/// A number, or a percentage.
inline double number_of(const std::string& what, const std::string& text) {
  const bool is_percentage = !text.empty() && text.back() == '%';
  const std::optional<double> number =
      support::parse_count(text.substr(0, text.size() - (is_percentage ? 1 : 0)));
  if (!number) refuse(what + " \"" + text + "\" is not a number: write it like 0.4 or 40%");
  return is_percentage ? *number / 100 : *number;
}

inline std::optional<dw::Cluster> take_cluster(Arguments& arguments, bool needs_days) {
  using namespace dw::accelerators;
  const std::size_t before = arguments.size();
  const auto devices = take_number(arguments, "--devices");
  const auto days = take_number(arguments, "--days");
  const auto peak = take_number(arguments, "--peak-flops");
  const auto name = take_option(arguments, "--accelerator");
  const std::string share = take_option(arguments, "--utilisation").value_or("40%");
  if (arguments.size() == before) return std::nullopt;
  if (!devices || (needs_days && !days) || peak.has_value() == name.has_value())
    refuse("a cluster needs --devices, --days, and one of --accelerator and --peak-flops");
  double utilisation = number_of("--utilization", share);
  if (utilisation >= 5 && share.back() != '%') utilisation /= 100;  // 40 can only mean 40%
  const double flops = peak ? *peak
                            : named<double>("--accelerator", *name,
                                            {{"A100", a100},
                                             {"H100", h100},
                                             {"H200", h200},
                                             {"B200", b200},
                                             {"MI300X", mi300x},
                                             {"TPU-v5p", tpu_v5p},
                                             {"TPU-v6e", tpu_v6e}});
  const dw::Cluster cluster{*devices, flops, utilisation, days.value_or(0)};
  static_cast<void>(dw::training_flops(cluster.with_days(days.value_or(1))));  // which checks it
  return cluster;
}

inline dw::Transformer take_base_model(Arguments& arguments, const std::optional<std::string>& file) {
  using namespace dw::families;
  const std::optional<std::string> name = take_option(arguments, "--family");
  if (file && name) refuse("give --family or --model, not both");
#ifdef DATAWALL_READS_MODELS
  if (file) return read_model(*file);
#else
  if (file) refuse("--model needs nlohmann_json, which this build lacks: use examples/run in its place");
#endif
  return named<dw::Transformer>("--family", name.value_or("llama3"),
                                {{"llama3", llama3},
                                 {"llama2", llama2},
                                 {"qwen3", qwen3},
                                 {"qwen3_moe", qwen3_moe},
                                 {"mixtral", mixtral},
                                 {"gpt2", gpt2}});
}

inline void take_model(Arguments& arguments, Question& question) {
  const std::size_t before = arguments.size();
  question.model_file = take_option(arguments, "--model");
  const dw::Transformer base = take_base_model(arguments, question.model_file);
  const auto given = [&](const char* option, std::int64_t own) {
    return take_number(arguments, option).value_or(own);
  };
  const std::optional<double> context = take_number(arguments, "--context");
  question.kv_heads = take_number(arguments, "--kv-heads");
  question.family =
      base.with_layers(given("--layers", base.layers))
          .with_width(given("--width", base.width))
          .with_heads(given("--heads", base.heads))
          .with_kv_heads(question.kv_heads.value_or(base.kv_heads == base.heads ? 0 : base.kv_heads))
          .with_head_size(given("--head-size", base.head_size))
          .with_feed_forward(given("--feed-forward", base.feed_forward))
          .with_vocabulary(given("--vocabulary", base.vocabulary))
          .with_context(context.value_or(base.context))
          .with_window(given("--window", base.window))
          .with_experts(given("--experts", base.experts))
          .with_active_experts(given("--active-experts", base.active_experts))
          .with_shared_experts(given("--shared-experts", base.shared_experts))
          .with_tied(take_flag(arguments, "--tied") || base.tied)
          .with_causal_discount(take_flag(arguments, "--causal-discount"));
  static_cast<void>(dw::count_params(*question.family));  // which checks it
  question.names_model = arguments.size() < before;
  if (question.model_file && !context && base.context > 8192) {
    question.warnings.push_back("The file's context of " + std::to_string(base.context) +
                                " is taken as the length of a training sequence.\n"
                                "If you train on shorter ones, give --context: attention then costs less.");
  }
}

inline dw::Launch take_launch(Arguments& arguments) {
  const auto whole = [&](const std::string& option, double otherwise) {
    const std::optional<double> count = take_number(arguments, option);
    if (count && !(*count >= 1 && *count <= 1e15 && *count == std::floor(*count)))
      refuse(option + " must be a whole number from 1 to 1e15");
    return count.value_or(otherwise);
  };
  return dw::Launch{}
      .with_tokens_per_step(whole("--tokens-per-step", 0))
      .with_tensor_parallel(whole("--tensor-parallel", 1))
      .with_pipeline_stages(whole("--pipeline-stages", 1));
}

inline dw::Budget take_limits(Arguments& arguments) {
  dw::Budget limits;
  for (const auto& [option, limit] : {std::pair{"--max-epochs", &limits.max_epochs},
                                      {"--max-params", &limits.max_params},
                                      {"--min-params", &limits.min_params},
                                      {"--inference-tokens", &limits.inference_tokens},
                                      {"--min-tokens-per-param", &limits.min_tokens_per_param}})
    *limit = take_number(arguments, option).value_or(*limit);
  return limits;
}

/// From text like "basque=4B,importance=0.3".
inline void add_source(Question& question, const std::string& text) {
  dw::Source source;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::size_t equals = text.find('=', start);
    if (equals >= end || equals == start)
      refuse("--source \"" + text + "\" must be like web=2T or basque=4B,importance=0.3");
    const std::string key = text.substr(start, equals - start),
                      value = text.substr(equals + 1, end - equals - 1);
    if (start == 0) {
      for (const std::string& name : question.source_names) {
        if (name == key) refuse("two sources are named " + key);
      }
      question.source_names.push_back(key);
      source.unique_tokens = support::count_argument("the size of source " + key, value);
    } else {
      source.*named<double dw::Source::*>("a source's setting", key,
                                          {{"importance", &dw::Source::importance},
                                           {"worth", &dw::Source::worth},
                                           {"max-epochs", &dw::Source::max_epochs},
                                           {"min-share", &dw::Source::min_share},
                                           {"max-share", &dw::Source::max_share}}) = number_of(key, value);
    }
  }
  question.sources.push_back(source);
  question.budget.unique_tokens += source.unique_tokens;
}

/// The one option that may be given many times.
inline void take_sources(Arguments& arguments, Question& question) {
  for (auto at = arguments.begin(); at != arguments.end();) {
    if (*at != "--source" && at->rfind("--source=", 0) != 0) {
      ++at;
      continue;
    }
    const auto end = at + (*at == "--source" && at + 1 != arguments.end() ? 2 : 1);
    Arguments one(at, end);
    add_source(question, take_option(one, "--source").value_or(""));
    at = arguments.erase(at, end);
  }
}

/// What is left once the options are taken: the FLOPs and the unique tokens, unless options stand for them.
/// False if there are too many or too few.
inline bool take_counts(const Arguments& rest, Question& question) {
  dw::Budget& budget = question.budget;
  const std::size_t corpora = question.sources.empty() ? 1 : 0;
  const bool has_flops = !question.cluster && (!question.tokens || rest.size() > corpora);
  if (rest.size() != corpora + (has_flops ? 1 : 0)) return false;
  if (has_flops) budget.flops = support::count_argument("the budget", rest.front());
  if (corpora > 0) {
    budget.unique_tokens = has_flops ? support::budget_argument(rest[0], rest[1]).unique_tokens
                                     : support::count_argument("the number of unique tokens", rest[0]);
  }
  if (question.cluster && question.cluster->days > 0) budget.flops = dw::training_flops(*question.cluster);
  return true;
}

}  // namespace options

Arguments arguments_of(int argc, char** argv) {
  Arguments arguments(argv + 1, argv + argc);
  for (std::string& argument : arguments) {
    if (argument == "-h") argument = "--help";
    if (!options::is_option(argument)) continue;
    std::string name = plain_name(argument.substr(0, argument.find('=')));
    std::replace(name.begin(), name.end(), '_', '-');
    argument.replace(0, name.size(), name == "--utilization" ? "--utilisation" : name);
  }
  return arguments;
}

Question question_of(Arguments arguments, const std::string& command, std::string* path) {
  using namespace options;
  Question question;
  question.json = take_flag(arguments, "--json");
  question.tolerance = take_number(arguments, "--tolerance");
  question.params = support::take_count(arguments, "--params");
  question.tokens = support::take_count(arguments, "--tokens");
  question.budget = take_limits(arguments);
  take_sources(arguments, question);

  const std::size_t before = arguments.size();
  question.cluster = take_cluster(arguments, !question.tokens);
  question.launch = take_launch(arguments);
  question.file_to_write = take_option(arguments, "--write-model");
  take_model(arguments, question);
  if (arguments.size() == before) question.family.reset();

  const auto unknown = std::find_if(arguments.begin(), arguments.end(), is_option);
  if (unknown != arguments.end()) refuse(*unknown + " is not an option: see " + command + " --help");
  if (path != nullptr && !arguments.empty()) {
    *path = arguments.front();
    arguments.erase(arguments.begin());
  }
  if (!take_counts(arguments, question)) {
    refuse("usage: " + command + (path != nullptr ? " RUNS.csv" : "") +
           " FLOPS UNIQUE_TOKENS [options]\n"
           "A cluster takes the place of FLOPS, and --source that of UNIQUE_TOKENS: see " +
           command + " --help");
  }
  if (question.params && (question.budget.min_params > 0 || question.budget.max_params < dw::unlimited))
    refuse("--params fixes the size, so leave out --min-params and --max-params");
  if (question.cluster && std::fmod(question.cluster->devices, devices_a_replica(question.launch)) != 0)
    refuse("--devices must be a whole multiple of --tensor-parallel times --pipeline-stages");
  return question;
}

}  // namespace commands
