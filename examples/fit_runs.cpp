// From a CSV file of runs and a budget: a safe plan or the best share, its forecast, and the pilots to run
// next.
#include "commands/plan.hpp"
#include "commands/share.hpp"
#include "support/count.hpp"
#include "support/report_errors.hpp"
#include "support/runs.hpp"

namespace {

using reports::Request;

constexpr const char* usage =
    "usage: fit_runs RUNS.csv FLOPS UNIQUE_TOKENS, as in: fit_runs runs.csv 1e20 5B\n"
    "  --column loss=NAME  read a column under another title\n"
    "  --pilot-flops 1e19  what the next pilots may cost in all\n"
    "  --pilots 4          how many to suggest\n"
    "  --fits              also fit the published laws freely, and score them\n"
    "  --pictures fit      draw fit-epochs.svg and fit-compute.svg, with gnuplot\n"
    "  --params 1B         for a file with a share column: the model's size, or else\n"
    "  --tokens 20B        the length of its run\n"
    "  --json              print one object";

Request request_of(std::vector<std::string> arguments) {
  const auto take_count = [&](const std::string& option) -> std::optional<double> {
    const std::optional<std::string> text = support::take_option(arguments, option);
    if (!text) return std::nullopt;
    return support::count_argument(option, *text);
  };
  Request request;
  request.columns = support::take_column_options(arguments);
  request.json = support::take_flag(arguments, "--json");
  request.fits = support::take_flag(arguments, "--fits");
  request.pictures = support::take_option(arguments, "--pictures");
  request.params = take_count("--params");
  request.tokens = take_count("--tokens");
  request.pilot_flops = take_count("--pilot-flops");
  if (const std::optional<double> count = take_count("--pilots")) {
    if (*count > 100 || *count != std::floor(*count))
      throw std::invalid_argument("--pilots must be a whole number from 1 to 100");
    request.pilots = static_cast<long>(*count);
  }
  for (const std::string& word : arguments) {
    if (word.rfind("--", 0) == 0) throw std::invalid_argument("unknown option " + word + '\n' + usage);
  }
  if (arguments.size() != 3) throw std::invalid_argument(usage);
  if (request.json && request.fits)
    throw std::invalid_argument("--fits has no JSON form: give one of the two");
  if (request.params && request.tokens)
    throw std::invalid_argument("give --params or --tokens: the other follows from the FLOPs");
  request.path = arguments[0];
  request.budget = support::budget_argument(arguments[1], arguments[2]);
  return request;
}

/// The logarithms of perplexities are losses. Any other measure has its best run in the same place as its
/// logarithm, so a wrong guess does little harm.
support::Runs losses_from(const Request& request) {
  support::Runs runs = support::read_runs(request.path, request.columns);
  if (!runs.like_perplexities) return runs;
  for (std::size_t i = 0; i < runs.loss.size(); ++i) {
    if (runs.loss[i] <= 1)
      throw std::runtime_error(runs.notes + "But no perplexity is as low as that of " + runs.labels[i] + '.');
    runs.loss[i] = std::log(runs.loss[i]);
  }
  runs.notes += "They are taken as perplexities: every loss here is the natural logarithm of one.\n";
  return runs;
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors([&] {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    if (support::take_flag(arguments, "--help")) {
      std::cout << usage << '\n';
      return;
    }
    const Request request = request_of(arguments);
    const support::Runs runs = losses_from(request);
    runs.share.empty() ? reports::report_plan(request, runs) : reports::report_share(request, runs);
  });
}
