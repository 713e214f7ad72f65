// From a CSV file of runs and a budget: a safe plan or the best share, its forecast, and the pilots to run
// next.
#include <datawall/fit.hpp>

#include "free_fits.hpp"
#include "support/count.hpp"
#include "support/json.hpp"
#include "support/report_errors.hpp"
#include "support/runs.hpp"

namespace {

namespace dw = datawall;

constexpr const char* usage =
    "usage: fit_runs RUNS.csv FLOPS UNIQUE_TOKENS, as in: fit_runs runs.csv 1e20 5B\n"
    "  --column loss=NAME  read a column under another title\n"
    "  --pilot-flops 1e19  what the next pilots may cost in all\n"
    "  --pilots 4          how many to suggest\n"
    "  --fits              also fit the published laws freely, and score them\n"
    "  --params 1B         for a file with a share column: the model's size, or else\n"
    "  --tokens 20B        the length of its run\n"
    "  --json              print one object";

struct Request {
  std::string path;
  support::Columns columns;
  dw::Budget budget;
  std::optional<double> pilot_flops, params, tokens;
  long pilots = 4;
  bool fits = false, json = false;
};

Request request_of(std::vector<std::string> arguments) {
  Request request;
  request.columns = support::take_column_options(arguments);
  request.json = support::take_flag(arguments, "--json");
  request.fits = support::take_flag(arguments, "--fits");
  std::vector<std::string> plain;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const auto value = [&] {
      if (++i == arguments.size()) throw std::invalid_argument(word + " needs a value");
      return support::count_argument(word, arguments[i]);
    };
    if (word == "--params") {
      request.params = value();
    } else if (word == "--tokens") {
      request.tokens = value();
    } else if (word == "--pilot-flops") {
      request.pilot_flops = value();
    } else if (word == "--pilots") {
      const double count = value();
      if (count > 100 || count != std::floor(count))
        throw std::invalid_argument("--pilots must be a whole number from 1 to 100");
      request.pilots = static_cast<long>(count);
    } else if (word.rfind("--", 0) == 0) {
      throw std::invalid_argument(word == "--help" ? usage : "unknown option " + word + '\n' + usage);
    } else {
      plain.push_back(word);
    }
  }
  if (plain.size() != 3) throw std::invalid_argument(usage);
  if (request.json && request.fits)
    throw std::invalid_argument("--fits has no JSON form: give one of the two");
  if (request.params && request.tokens)
    throw std::invalid_argument("give --params or --tokens: the other follows from the FLOPs");
  request.path = plain[0];
  request.budget = support::budget_argument(plain[1], plain[2]);
  return request;
}

std::string nats(double loss) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(3) << loss;
  return out.str();
}

std::string percent(double share) {
  std::ostringstream out;
  out << std::setprecision(share < 0.995 ? 2 : 3) << 100 * share << '%';
  return out.str();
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

/// The reader's notes, and the runs that were set aside.
template <class Law>
std::string notes_on(const support::Runs& runs, const dw::Calibration<Law>& known) {
  std::string notes = runs.notes;
  for (const std::size_t i : known.outliers) {
    using Run = std::conditional_t<std::is_same_v<Law, dw::ShareLaw>, dw::ShareRun, dw::Run>;
    Run run{runs.params[i], runs.unique_tokens[i], runs.tokens[i]};
    if constexpr (std::is_same_v<Run, dw::ShareRun>) run.share = runs.share[i];
    notes += "Set aside as diverged: " + runs.labels[i] + ", with loss " + nats(runs.loss[i]) +
             " where the other runs suggest " + nats(dw::loss(known.law, run)) + ".\n";
  }
  if (!known.converged)
    throw std::runtime_error(notes + "the fit to these runs did not converge, so there is no plan");
  return notes;
}

void show_forecast(const dw::Interval& loss) {
  std::cout << "Forecast loss: " << nats(loss.estimate) << ", and 90% likely from " << nats(loss.low)
            << " to " << nats(loss.high) << ".\n";
}

void show_misses(double noise) {
  if (noise > 0.05)
    std::cout << "The law misses your runs by about " << std::lround(100 * noise)
              << "%. Check that they share one recipe and one validation set.\n";
}

/// The members that every JSON object ends with.
void end_json(const dw::Plan& plan, std::size_t runs_used, const dw::Interval& loss) {
  std::cout << R"("plan": )" << support::json_of(plan) << R"(, "runs_used": )" << runs_used
            << R"(, "forecast": {"low": )" << loss.low << R"(, "high": )" << loss.high << "}}\n";
}

/// Unless told, they cost what the runs so far did, and at most a tenth of the plan.
double pilot_flops(const Request& request, const support::Runs& runs, const dw::Plan& plan) {
  double spent = 0;
  for (const dw::Observation& row : runs.observations()) spent += dw::training_flops(row.run);
  return request.pilot_flops.value_or(std::max(std::min(spent, plan.flops / 10), 1e6));
}

void show_plan(const dw::Calibration<>& known, const dw::Budget& budget, const dw::Plan& plan) {
  std::cout << "\nTrain " << plan.run << ".\n";
  show_forecast(dw::forecast(known, plan.run));
  std::cout << "It costs " << dw::format_count(plan.flops) << " of the " << dw::format_count(budget.flops)
            << " FLOPs"
            << (plan.flops < 0.9 * budget.flops ? ": the rest would gain little, or risk harm.\n" : ".\n")
            << "It is " << dw::extrapolation(known, plan.run) << ".\n";
  if (plan.epochs > 0.99 * budget.max_epochs)
    std::cout << "It is held at " << dw::format_epochs(budget.max_epochs)
              << " epochs: more would be a guess.\n";
  if (plan.run.tokens < 1.01 * plan.run.params)
    std::cout << "It is held at one token a parameter: do not trust the law here.\n";
  show_misses(known.noise);
}

void show_basis(const dw::Calibration<>& known) {
  const auto source = [](double share) {
    return share >= 0.5   ? "your runs\n"
           : share >= 0.2 ? "your runs and the presets\n"
                          : "the presets: your runs cannot tell\n";
  };
  std::cout << "\nFrom " << known.runs.size() << (known.runs.size() == 1 ? " run" : " runs")
            << ", this rests on:\n"
            << "  how the loss falls with compute    " << source(known.basis.scaling)
            << "  the ratio of tokens to parameters  " << source(known.basis.ratio)
            << "  the cost of repeating data         " << source(known.basis.repetition);
}

void show_pilots(const Request& request, const dw::Calibration<>& known, double flops) {
  const std::vector<dw::Run> pilots = dw::next_pilots(known, request.budget, flops, request.pilots);
  std::cout << "\nNext pilots, for " << dw::format_count(flops) << " FLOPs in all (--pilot-flops):\n";
  for (const dw::Run& run : pilots)
    std::cout << "  " << run << " of " << dw::format_count(run.unique_tokens) << " unique tokens\n";
}

void report_plan(Request request, const support::Runs& runs) {
  if (request.params || request.tokens)
    throw std::invalid_argument("--params and --tokens are for a file with a share column");
  const dw::Calibration<> known = dw::calibrate(runs.observations());
  (request.json ? std::cerr : std::cout) << notes_on(runs, known);

  request.budget.max_epochs = std::max(known.evidence.epochs, 64.0);
  dw::Plan plan = dw::safe_plan(known.laws, request.budget);
  const dw::Interval loss = dw::forecast(known, plan.run);
  plan.loss = loss.estimate;
  if (request.json) {
    std::cout << std::setprecision(17) << '{';
    end_json(plan, known.runs.size(), loss);
    return;
  }
  show_plan(known, request.budget, plan);
  show_basis(known);
  show_pilots(request, known, pilot_flops(request, runs, plan));
  if (!request.fits) {
    std::cout << "\nAdd --fits for free fits of the published laws, with their scores.\n";
    return;
  }
  std::vector<dw::Observation> kept = runs.observations();
  for (auto i = known.outliers.rbegin(); i != known.outliers.rend(); ++i)
    kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(*i));
  std::cout << '\n';
  free_fits::report(kept, request.budget);
}

/// At 20 tokens a parameter, unless told.
dw::ShareRun target_of(const Request& request) {
  const double product = request.budget.flops / 6;
  const double params =
      request.params.value_or(request.tokens ? product / *request.tokens : std::sqrt(product / 20));
  return {params, request.budget.unique_tokens, product / params};
}

void show_share_limits(const Request& request, const dw::ShareCalibration& known, const dw::ShareRun& run) {
  if (!request.params && !request.tokens)
    std::cout << "The size is a guess of 20 tokens a parameter: set it with --params or --tokens.\n";
  std::cout << "It is " << dw::extrapolation(known, run) << ".\n";
  const dw::ShareRun more = run.with_share(std::min(run.share * 1.01, 1.0));
  if (dw::loss(known.law, more) < dw::loss(known.law, run) - 1e-9)
    std::cout << "It is held at that many epochs: more would be a guess.\n";
  if (known.evidence.epochs < 2 && run.share * run.tokens > 2 * run.unique_tokens)
    std::cout << "No run sees the source twice, so the cost of repeating it rests on the presets.\n";
  if (run.share < 0.01)
    std::cout << "The law is untested at shares under 1%: trust the pilots below more than this share.\n";
  show_misses(known.noise);
}

void report_share(const Request& request, const support::Runs& runs) {
  if (request.fits) throw std::invalid_argument("--fits is for a file without a share column");
  const dw::ShareCalibration known = dw::calibrate_share(runs.share_observations());
  const std::string notes = notes_on(runs, known);
  dw::ShareRun run = target_of(request);
  run.share = dw::best_share(known, run.params, run.unique_tokens, run.tokens);
  const dw::ShareRange range = dw::near_best_shares(known, run.params, run.unique_tokens, run.tokens);
  const dw::Interval loss = dw::forecast(known, run);
  const double harm = dw::overfitting(known.law, run);
  dw::Plan plan;
  plan.run = {run.params, run.unique_tokens, run.tokens};
  plan.epochs = run.share * run.tokens / run.unique_tokens;
  plan.loss = loss.estimate;
  plan.flops = request.budget.flops;
  if (request.json) {
    std::cerr << notes;
    std::cout << std::setprecision(17) << R"({"share": )" << run.share << R"(, "near_best": {"low": )"
              << range.min_share << R"(, "high": )" << range.max_share << R"(}, "worth": )" << known.law.worth
              << R"(, "overfitting": )" << harm << ", ";
    end_json(plan, known.runs.size(), loss);
    return;
  }
  std::cout << "Best share: " << percent(run.share) << ". From " << percent(range.min_share) << " to "
            << percent(range.max_share) << " the loss is within " << dw::default_tolerance
            << " of the best.\n"
            << "Train " << run << ".\n";
  show_forecast(loss);
  const auto [least, most] = std::minmax_element(
      known.laws.begin(), known.laws.end(), [](const auto& a, const auto& b) { return a.worth < b.worth; });
  std::cout << "Of that, " << nats(harm) << " comes of overfitting.\nA token of the other data is worth "
            << percent(known.law.worth) << " of a fresh one of the source, and plausibly "
            << percent(least->worth) << " to " << percent(most->worth) << ".\n";
  show_share_limits(request, known, run);

  const auto count = static_cast<double>(request.pilots);
  const double shrink =
      std::clamp(std::sqrt(count * plan.flops / pilot_flops(request, runs, plan)), 1.0, 1e9);
  std::cout << "\nNext pilots, on a random part of the source, for "
            << dw::format_count(count * plan.flops / shrink / shrink) << " FLOPs in all (--pilot-flops):\n";
  for (const dw::ShareRun& proxy :
       dw::proxy_runs(known, run.params, run.unique_tokens, run.tokens, shrink, request.pilots))
    std::cout << "  " << proxy << '\n';
  std::cout << '\n' << notes;
}

void report(const Request& request) {
  const support::Runs runs = losses_from(request);
  runs.share.empty() ? report_plan(request, runs) : report_share(request, runs);
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors([&] { report(request_of({argv + 1, argv + argc})); });
}
