// The report on plain runs: a safe plan, its forecast, and the pilots to run next.
#pragma once

#include <set>

#include "../fit_pictures.hpp"
#include "free_fits.hpp"
#include "parts.hpp"

namespace reports {

/// A measured run needs no forecast, so one that the budget allows and that beat the plan's is worth knowing.
inline void show_better_run(const dw::Calibration<>& known, const dw::Budget& budget, const dw::Plan& plan) {
  dw::Observation best{{}, plan.loss - dw::default_tolerance};
  for (const dw::Observation& row : known.runs) {
    if (row.loss < best.loss && dw::training_flops(row.run) <= budget.flops &&
        std::min(row.run.unique_tokens, row.run.tokens) <= budget.unique_tokens)
      best = row;
  }
  if (best.run.params > 0)
    std::cout << "One of your runs fits this budget and measured less, " << nats(best.loss) << ": "
              << best.run << ".\n";
}

inline void show_plan(const dw::Calibration<>& known, const dw::Budget& budget, const dw::Plan& plan) {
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
  show_better_run(known, budget, plan);
  show_misses(known.noise);
}

inline void show_basis(const dw::Calibration<>& known) {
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

inline void show_pilots(const Request& request, const dw::Calibration<>& known, double flops) {
  const std::vector<dw::Run> pilots = dw::next_pilots(known, request.budget, flops, request.pilots);
  std::cout << "\nNext pilots, for " << dw::format_count(flops) << " FLOPs in all (--pilot-flops):\n";
  std::set<std::string> listed;
  for (const dw::Run& run : pilots) {
    const std::string text =
        dw::to_string(run) + " of " + dw::format_count(run.unique_tokens) + " unique tokens";
    std::cout << "  " << text << (listed.insert(text).second ? "\n" : ", with another seed\n");
  }
}

inline void show_free_fits(const Request& request, const support::Runs& runs,
                           const dw::Calibration<>& known) {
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

inline void report_plan(Request request, const support::Runs& runs) {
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
  } else {
    show_plan(known, request.budget, plan);
    show_basis(known);
    show_pilots(request, known, pilot_flops(request, runs, plan));
    show_free_fits(request, runs, known);
  }
  if (!request.pictures) return;
  pictures::save(*request.pictures, known, {runs.observations(), runs.labels, request.path}, request.budget,
                 plan.run);
  std::cerr << "Drew " << *request.pictures << "-epochs.svg and " << *request.pictures << "-compute.svg.\n";
}

}  // namespace reports
