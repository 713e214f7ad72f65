// What the reports of a plan and of a share have in common.
#pragma once

#include <datawall/fit.hpp>
#include <iostream>

#include "../support/runs.hpp"
#include "json.hpp"

namespace reports {

namespace dw = datawall;

/// What fit_runs was asked.
struct Request {
  std::string path;
  support::Columns columns;
  dw::Budget budget;
  std::optional<double> pilot_flops, params, tokens;
  std::optional<std::string> pictures;
  long pilots = 4;
  bool fits = false, json = false;
};

inline std::string nats(double loss) {
  std::ostringstream out;
  out << std::fixed << std::setprecision(3) << loss;
  return out.str();
}

/// The reader's notes, and the runs that were set aside.
template <class Law>
std::string notes_on(const support::Runs& runs, const dw::Calibration<Law>& known) {
  std::string notes = runs.notes;
  for (const std::size_t i : known.outliers) {
    using Run = std::conditional_t<std::is_same_v<Law, dw::ShareLaw>, dw::ShareRun, dw::Run>;
    Run run{runs.params[i], runs.unique_tokens[i], runs.tokens[i]};
    if constexpr (std::is_same_v<Run, dw::ShareRun>) run.share = runs.share[i];
    const double expected = dw::loss(known.law, run);
    notes += (runs.loss[i] > expected ? "Set aside as diverged: " : "Set aside as too low to be real: ") +
             runs.labels[i] + ", with loss " + nats(runs.loss[i]) + " where the other runs suggest " +
             nats(expected) + ".\n";
  }
  if (!known.converged)
    throw std::runtime_error(notes + "the fit to these runs did not converge, so there is no plan");
  return notes;
}

inline void show_forecast(const dw::Interval& loss) {
  std::cout << "Forecast loss: " << nats(loss.estimate) << ", and 90% likely from " << nats(loss.low)
            << " to " << nats(loss.high) << ".\n";
}

inline void show_misses(double noise) {
  if (noise > 0.05)
    std::cout << "The law misses your runs by about " << std::lround(100 * noise)
              << "%. Check that they share one recipe and one validation set.\n";
}

/// The members that every JSON object ends with.
inline void end_json(const dw::Plan& plan, std::size_t runs_used, const dw::Interval& loss) {
  std::cout << R"("plan": )" << support::json_of(plan) << R"(, "runs_used": )" << runs_used
            << R"(, "forecast": {"low": )" << loss.low << R"(, "high": )" << loss.high << "}}\n";
}

/// Unless told, they cost what the runs so far did, and at most a tenth of the plan.
inline double pilot_flops(const Request& request, const support::Runs& runs, const dw::Plan& plan) {
  double spent = 0;
  for (std::size_t i = 0; i < runs.loss.size(); ++i)
    spent += dw::training_flops(runs.params[i], runs.tokens[i]);
  return request.pilot_flops.value_or(std::max(std::min(spent, plan.flops / 10), 1e6));
}

}  // namespace reports
