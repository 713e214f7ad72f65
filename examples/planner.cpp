// The planner's command line.
#include "planner.hpp"

#include "commands/json.hpp"
#include "support/count.hpp"
#include "support/report_errors.hpp"

namespace {
namespace dw = datawall;
using Arguments = std::vector<std::string>;
using support::take_number;

constexpr const char* help = R"(usage: planner FLOPS UNIQUE_TOKENS [options]
       planner UNIQUE_TOKENS --devices N --accelerator NAME --days N [options]

Says what to train. Write counts like 25e9, 25B or 1.4T, as in: planner 1e22 25B

The cluster, in place of FLOPS
  --devices N, --days N
  --accelerator NAME        a100, h100, h200, b200, mi300x, tpu_v5p or tpu_v6e
  --peak-flops N            or another device's dense FLOPs a second
  --utilisation SHARE       model FLOPs utilisation; 0.4 by default

The model. A cluster or any of these gives a config at the true cost of a token, in place of 6N.
  --family NAME             llama3 (the default), llama2, mixtral or gpt2
  --layers N, --width N, --heads N, --kv-heads N, --feed-forward N, --vocabulary N,
  --context N, --experts N, --active-experts N, --tied
                            change the family's model, which is then scaled
  --tokens-per-step N       by default up to 4194304, and fewer in a short run

The limits
  --max-epochs N, --max-params N, --min-params N
  --inference-tokens N      to be served out of the same budget
  --min-tokens-per-param N  1 by default

The answer
  --law NAME                recipes (the default, safe under the next two), bounded_c4,
                            bounded_dolma, muennighoff or lovelace_c4
  --tolerance NATS          the loss to give up for a cheaper run; 0.01 by default
  --json                    print one JSON object
)";

template <class T>
T named(const std::string& option, const std::string& name,
        std::initializer_list<std::pair<const char*, T>> known) {
  std::string names;
  for (const auto& [key, value] : known) {
    if (name == key) return value;
    names += std::string(names.empty() ? "" : ", ") + key;
  }
  throw std::invalid_argument(option + " \"" + name + "\" is not one of " + names);
}

std::optional<dw::Cluster> take_cluster(Arguments& arguments) {
  using namespace dw::accelerators;
  const std::size_t before = arguments.size();
  const auto devices = take_number(arguments, "--devices");
  const auto days = take_number(arguments, "--days");
  const auto peak = take_number(arguments, "--peak-flops");
  const auto name = support::take_option(arguments, "--accelerator");
  const double utilisation = take_number(arguments, "--utilisation").value_or(0.4);
  if (arguments.size() == before) return std::nullopt;
  if (!devices || !days || peak.has_value() == name.has_value())
    throw std::invalid_argument(
        "a cluster needs --devices, --days, and one of --accelerator and --peak-flops");
  const double flops = peak ? *peak
                            : named<double>("--accelerator", *name,
                                            {{"a100", a100},
                                             {"h100", h100},
                                             {"h200", h200},
                                             {"b200", b200},
                                             {"mi300x", mi300x},
                                             {"tpu_v5p", tpu_v5p},
                                             {"tpu_v6e", tpu_v6e}});
  return dw::Cluster{*devices, flops, utilisation, *days};
}

std::optional<dw::Transformer> take_family(Arguments& arguments, bool wanted) {
  using namespace dw::families;
  const std::size_t before = arguments.size();
  auto model =
      named<dw::Transformer>("--family", support::take_option(arguments, "--family").value_or("llama3"),
                             {{"llama3", llama3}, {"llama2", llama2}, {"mixtral", mixtral}, {"gpt2", gpt2}});
  const auto given = [&](const char* option, std::int64_t own) {
    return take_number(arguments, option).value_or(own);
  };
  model = model.with_layers(given("--layers", model.layers))
              .with_width(given("--width", model.width))
              .with_heads(given("--heads", model.heads))
              .with_kv_heads(given("--kv-heads", model.kv_heads == model.heads ? 0 : model.kv_heads))
              .with_feed_forward(given("--feed-forward", model.feed_forward))
              .with_vocabulary(given("--vocabulary", model.vocabulary))
              .with_context(given("--context", model.context))
              .with_experts(given("--experts", model.experts))
              .with_active_experts(given("--active-experts", model.active_experts))
              .with_tied(support::take_flag(arguments, "--tied") || model.tied);
  return wanted || arguments.size() < before ? std::optional(model) : std::nullopt;
}

dw::Budget take_limits(Arguments& arguments) {
  dw::Budget limits;
  for (const auto& [option, limit] : {std::pair{"--max-epochs", &limits.max_epochs},
                                      {"--max-params", &limits.max_params},
                                      {"--min-params", &limits.min_params},
                                      {"--inference-tokens", &limits.inference_tokens},
                                      {"--min-tokens-per-param", &limits.min_tokens_per_param}})
    *limit = take_number(arguments, option).value_or(*limit);
  return limits;
}

/// What is left once the options are taken: FLOPs and unique tokens, or with a cluster only the tokens.
dw::Budget budget_from(const Arguments& rest, const std::optional<dw::Cluster>& cluster) {
  for (const std::string& argument : rest) {
    if (argument.rfind("--", 0) == 0)
      throw std::invalid_argument(argument + " is not an option: see planner --help");
  }
  if (rest.size() != (cluster ? 1U : 2U))
    throw std::invalid_argument(
        "usage: planner FLOPS UNIQUE_TOKENS, or a cluster and UNIQUE_TOKENS: see planner --help");
  const dw::Budget budget = cluster
                                ? dw::Budget{dw::training_flops(*cluster),
                                             support::count_argument("the number of unique tokens", rest[0])}
                                : support::budget_argument(rest[0], rest[1]);
  if (budget.flops < 1e12 || budget.unique_tokens < 1e6)
    throw std::invalid_argument("the laws say nothing below 1e12 FLOPs or 1M unique tokens");
  return budget;
}

/// Whole sequences, and few enough that the run has about 10,000 steps or more.
double usual_step(const dw::Budget& budget, const dw::Transformer& family) {
  const double tokens = dw::safe_plan(dw::presets::recipes, budget, family).run.tokens;
  auto step = static_cast<double>(family.context);
  while (2 * step <= std::min(tokens / 1e4, 4194304.0)) step *= 2;
  return step;
}

template <class Law>
void show(const planning::Advice<Law>& advice, const planning::Request& request,
          const std::optional<dw::Cluster>& cluster, bool json) {
  const double device_days = cluster ? dw::device_days(*cluster, advice.plan.flops) : 0;
  if (json) {
    std::cout << std::setprecision(17) << R"({"plan": )" << support::json_of(advice.plan);
    if (advice.config) {
      std::cout << R"(, "model": )" << support::json_of(advice.config->model) << R"(, "steps": )"
                << advice.config->steps << R"(, "tokens_per_step": )" << request.tokens_per_step;
    }
    if (cluster)
      std::cout << R"(, "budget_flops": )" << request.budget.flops << R"(, "device_days": )" << device_days;
    std::cout << "}\n";
    return;
  }
  const std::string text = advice.text();
  if (cluster) {
    std::cout << "At " << dw::format_count(100 * cluster->utilisation) << "% utilisation the cluster has "
              << dw::format_count(request.budget.flops) << " FLOPs. The plan takes "
              << dw::format_count(device_days / cluster->devices) << " of its days, or "
              << dw::format_count(device_days) << " device-days.\n";
  }
  std::cout << text;
}

void run(Arguments arguments) {
  const bool json = support::take_flag(arguments, "--json");
  if (arguments.empty()) arguments = {"1e22", "25B"};
  const std::optional<dw::Cluster> cluster = take_cluster(arguments);
  const std::optional<double> step = take_number(arguments, "--tokens-per-step");
  const std::string law = support::take_option(arguments, "--law").value_or("recipes");
  planning::Request request{take_limits(arguments), take_family(arguments, cluster || step)};
  request.tolerance = take_number(arguments, "--tolerance").value_or(request.tolerance);
  const dw::Budget given = budget_from(arguments, cluster);
  request.budget = request.budget.with_flops(given.flops).with_unique_tokens(given.unique_tokens);
  if (request.family) request.tokens_per_step = step ? *step : usual_step(request.budget, *request.family);

  const auto under = [&](const auto& preset) {
    show(planning::Advice(request, std::vector{preset}, {law}), request, cluster, json);
  };
  if (law == "recipes") return show(planning::under_recipes(request), request, cluster, json);
  if (law == "bounded_c4") return under(dw::presets::bounded_c4);
  if (law == "bounded_dolma") return under(dw::presets::bounded_dolma);
  if (law == "muennighoff") return under(dw::presets::muennighoff);
  if (law == "lovelace_c4") return under(dw::presets::lovelace_c4);
  throw std::invalid_argument("--law \"" + law + "\" is not a law: see planner --help");
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors([&] {
    Arguments arguments(argv + 1, argv + argc);
    if (!support::take_flag(arguments, "--help") && !support::take_flag(arguments, "-h"))
      return run(arguments);
    std::cout << help;
  });
}
