// The fit_runs command: the planner's advice from laws that are calibrated on the user's own runs.
#pragma once

#include <iostream>

#include "../fit_pictures.hpp"
#include "../support/count.hpp"
#include "best_share.hpp"
#include "free_fits.hpp"

namespace commands {

constexpr const char* fit_runs_help = R"(usage: fit_runs RUNS.csv FLOPS UNIQUE_TOKENS [options]

Says what to train, by laws fitted to your own runs, and which pilots to run next.

  fit_runs runs.csv 1e20 5B
  fit_runs runs.csv 300B --devices 512 --accelerator H100 --days 21 --write-model config.json
  fit_runs --no-runs 1e22 25B

From a file with a share column, it finds the best share of that source instead.
UNIQUE_TOKENS is then the source's size, and --params or --tokens fixes the run.

The runs
  --no-runs                 in place of RUNS.csv: list the first pilots to run
  --column loss=TITLE       read a column under another title
  --pilots N                how many to suggest; 4 by default
  --pilot-flops N           what they may cost in all
  --fits                    also fit the published laws freely, and score them
  --pictures NAME           draw NAME-epochs.svg and NAME-compute.svg, with gnuplot
)";

/// The logarithms of perplexities are losses. Any other measure has its best run in the same place as its
/// logarithm, so a wrong guess does little harm.
inline support::Runs losses_from(const std::string& path, const support::Columns& columns) {
  support::Runs runs = support::read_runs(path, columns);
  if (!runs.like_perplexities) return runs;
  for (std::size_t i = 0; i < runs.loss.size(); ++i) {
    if (runs.loss[i] <= 1)
      throw std::runtime_error(runs.notes + "But no perplexity is as low as that of " + runs.labels[i] + '.');
    runs.loss[i] = std::log(runs.loss[i]);
  }
  runs.notes += "They are taken as perplexities: every loss here is the natural logarithm of one.\n";
  return runs;
}

inline FitRequest fit_request_of(Arguments arguments) {
  FitRequest request;
  const support::Columns columns = support::take_column_options(arguments);
  const bool has_file = !support::take_flag(arguments, "--no-runs");
  request.fits = support::take_flag(arguments, "--fits");
  request.pictures = support::take_option(arguments, "--pictures");
  request.pilot_flops = support::take_count(arguments, "--pilot-flops");
  if (const std::optional<double> count = support::take_count(arguments, "--pilots")) {
    if (*count > 100 || *count != std::floor(*count))
      throw std::invalid_argument("--pilots must be a whole number from 1 to 100");
    request.pilots = static_cast<long>(*count);
  }
  request.question = question_of(arguments, "fit_runs", has_file ? &request.path : nullptr);
  if (has_file) request.runs = losses_from(request.path, columns);
  if ((request.fits || request.pictures) && (!has_file || !request.runs.share.empty()))
    throw std::invalid_argument("--fits and --pictures need a file of runs without a share column");
  return request;
}

inline void describe_basis(Answer& answer, const dw::Basis& basis) {
  const auto say = [&](const std::string& question, double share) {
    answer.say(Topic::evidence,
               question + (share >= 0.5   ? " comes from your runs."
                           : share >= 0.2 ? " comes partly from your runs, and partly from public ones."
                                          : " comes from public runs: yours cannot tell."));
  };
  say("How the loss falls with compute", basis.scaling);
  say("The ratio of tokens to parameters", basis.ratio);
  say("The cost of repeating data", basis.repetition);
  answer.record(
      "basis",
      Json::object({{"scaling", basis.scaling}, {"ratio", basis.ratio}, {"repetition", basis.repetition}}));
}

/// A measured run needs no forecast, so one that the budget allows and that beat the plan's is worth knowing.
inline void warn_of_better_run(Answer& answer, const dw::Calibration<>& known, const dw::Budget& budget,
                               double planned_loss) {
  dw::Observation best{{}, planned_loss - 0.01 * known.unit};
  for (const dw::Observation& row : known.runs) {
    if (row.loss < best.loss && dw::training_flops(row.run) <= budget.flops &&
        std::min(row.run.unique_tokens, row.run.tokens) <= budget.unique_tokens)
      best = row;
  }
  if (best.run.params > 0)
    answer.warn("One of your runs fits this budget and had a lower loss, " + with_decimals(best.loss, 3) +
                ": " + dw::to_string(best.run) + ".");
}

inline void list_pilots(Answer& answer, const FitRequest& request, const dw::Calibration<>& known,
                        const dw::Budget& budget, double final_flops) {
  std::vector<std::string> lines;
  Json list = Json::array();
  double flops = 0;
  if (request.pilot_flops || final_flops > modest_pilot) {
    for (const dw::Run& run :
         dw::next_pilots(known, budget, pilot_flops(request, final_flops), request.pilots)) {
      lines.push_back(dw::to_string(run) + " of " + dw::format_count(run.unique_tokens) + " unique tokens");
      list.push(json_of(run));
      flops += dw::training_flops(run);
    }
  }
  describe_pilots(answer, request, lines, list, flops);
}

inline Answer first_pilots(const FitRequest& request) {
  const dw::Budget& budget = request.question.budget;
  if (request.question.tokens || request.question.file_to_write)
    throw std::invalid_argument("--no-runs only lists pilots: for --tokens and --write-model, use planner");
  Answer answer;
  answer.headline = "Nothing is measured yet, so start with pilots.";
  list_pilots(answer, request, dw::calibrate({}), budget, budget.flops);
  answer.suggest(
      "Train each to the end of its own schedule, with the settings and validation set of the final run.\n"
      "Give fit_runs the results as a CSV file with the columns params, unique_tokens, tokens and loss.");
  return answer;
}

inline void advise_from_runs(FitRequest request) {
  Question& question = request.question;
  std::vector<dw::Observation> runs = request.runs.observations();
  const dw::Calibration<> known = dw::calibrate(runs);
  const std::string notes = notes_on(request.runs, known, [&](std::size_t i) { return runs[i].run; });
  if (question.budget.max_epochs == dw::unlimited && !question.tokens)  // more would be a guess
    question.budget.max_epochs = std::max(known.evidence.epochs, 64.0);

  const auto forecast = [&](const dw::Run& run) { return forecast_of(known, run); };
  Advice advice = advise(question, {advisor_of(known.laws, known.unit), {}, known.evidence, forecast});
  Answer& answer = advice.answer;
  const Choice& choice = advice.choice;
  const dw::Budget budget =
      question.budget.with_flops(question.budget.flops > 0 ? question.budget.flops : choice.flops);
  describe_basis(answer, known.basis);
  describe_runs(answer, request, known, notes);
  if (!question.tokens && !choice.mix)
    warn_of_better_run(answer, known, budget, forecast(choice.run).estimate);
  list_pilots(answer, request, known, budget, choice.flops);

  const pictures::Measured measured{runs, request.runs.labels, request.path};
  if (request.fits) {
    for (auto i = known.outliers.rbegin(); i != known.outliers.rend(); ++i)
      runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(*i));
    add_free_fits(answer, runs, budget);
  }
  deliver(question, advice);
  if (!request.pictures) return;
  pictures::save(*request.pictures, known, measured, budget, choice.run);
  std::cerr << "Drew " << *request.pictures << "-epochs.svg and " << *request.pictures << "-compute.svg.\n";
}

inline void fit_runs(Arguments arguments) {
  if (support::take_flag(arguments, "--help")) {
    std::cout << fit_runs_help << shared_help;
    return;
  }
  const FitRequest request = fit_request_of(arguments);
  if (request.runs.loss.empty()) {
    std::cout << first_pilots(request).in_form(request.question.json);
  } else if (request.runs.share.empty()) {
    advise_from_runs(request);
  } else {
    std::cout << advise_share(request).in_form(request.question.json);
  }
}

}  // namespace commands
