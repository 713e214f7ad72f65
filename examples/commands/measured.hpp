// What fit_runs was asked, and what it says of the user's runs and of a forecast from them.
#pragma once

#include <datawall/pilots.hpp>

#include "../support/runs.hpp"
#include "advice.hpp"

namespace commands {

struct FitRequest {
  Question question;
  std::string path;  ///< empty with --no-runs
  support::Runs runs;
  std::optional<double> pilot_flops;
  long pilots = 4;
  std::optional<std::string> pictures;
  bool fits = false;
};

/// The columns, and each row that was skipped, doubted or set aside. `run_at(i)` is the file's run i.
template <class Law, class RunAt>
std::string notes_on(const support::Runs& runs, const dw::Calibration<Law>& known, RunAt run_at) {
  std::string notes = runs.notes;
  for (const std::size_t i : known.outliers) {
    const double expected = dw::loss(known.law, run_at(i));
    notes += (runs.loss[i] > expected ? "Set aside as diverged: " : "Set aside as too low to be real: ") +
             runs.labels[i] + ", with loss " + with_decimals(runs.loss[i], 3) +
             " where the other runs suggest " + with_decimals(expected, 3) + ".\n";
  }
  if (!known.converged)
    throw std::runtime_error(notes + "the fit to these runs did not converge, so there is no plan");
  return notes;
}

/// The first of the notes names the columns, and the others are warnings.
template <class Law>
void describe_runs(Answer& answer, const FitRequest& request, const dw::Calibration<Law>& known,
                   const std::string& notes) {
  if (request.question.json) std::fputs(notes.c_str(), stderr);  // for whoever watches the script

  std::istringstream lines(notes);
  std::string line;
  std::getline(lines, line);
  answer.record("columns", line);
  answer.record("runs_used", static_cast<std::int64_t>(known.runs.size()));
  answer.say(Topic::file, std::to_string(known.runs.size()) + (known.runs.size() == 1 ? " run" : " runs") +
                              " used. " + line);
  while (std::getline(lines, line)) answer.warn(line);
  if (known.noise > 0.05)
    answer.warn("The law misses your runs by about " + percent(known.noise) +
                ". Check that they share one recipe and one validation set.");
}

template <class Known, class Run>
Forecast forecast_of(const Known& known, const Run& run) {
  const dw::Interval loss = dw::forecast(known, run);
  return {loss.low, loss.estimate, loss.high};
}

/// The FLOPs of a pilot that is large enough for a real tokeniser and batch, with some room to choose.
constexpr double modest_pilot = 3e17;

/// Unless told, the next pilots cost what the runs so far did, up to a tenth of the final run; and the first
/// ones a hundredth of it. That is raised to pay for modest pilots, but never above the final run.
inline double pilot_flops(const FitRequest& request, double final_flops) {
  const support::Runs& runs = request.runs;
  double spent = runs.loss.empty() ? final_flops / 100 : 0;
  for (std::size_t i = 0; i < runs.loss.size(); ++i)
    spent += dw::training_flops(runs.params[i], runs.tokens[i]);
  const double least = std::min(static_cast<double>(request.pilots) * modest_pilot, final_flops);
  return request.pilot_flops.value_or(std::max(std::min(spent, final_flops / 10), least));
}

/// `lines` and `list` have the pilots, as text and as JSON.
inline void describe_pilots(Answer& answer, const FitRequest& request, const std::vector<std::string>& lines,
                            const Json& list, double flops) {
  answer.record("pilot_flops", flops);
  answer.record("next_pilots", list);
  if (lines.empty())
    return answer.say(Topic::pilots, "None: the run itself costs no more than a pilot would.");
  answer.say(Topic::pilots, "Next pilots, for " + dw::format_count(flops) + " FLOPs in all (--pilot-flops):");
  for (auto line = lines.begin(); line != lines.end(); ++line)
    answer.say(Topic::pilots,
               "  " + *line + (std::find(lines.begin(), line, *line) == line ? "" : ", with another seed"));
  if (static_cast<long>(lines.size()) < request.pilots)
    answer.say(Topic::pilots, "That pays for no more pilots of a size worth training.");
}

}  // namespace commands
