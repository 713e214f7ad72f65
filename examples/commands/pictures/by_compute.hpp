// The picture of loss against compute.
#pragma once

#include "plot.hpp"

namespace pictures {

/// Loss against compute: the runs, the best that each amount can do on the budget's corpus, and the plan.
template <class Law>
std::string loss_by_compute(const dw::Calibration<Law>& known, const Measured& measured,
                            const dw::Budget& budget, const dw::Run& planned) {
  using namespace parts;
  const Marks marks = marks_of(known, measured);
  const Mark plan = forecast_at(known, planned);
  Axis x{flops_of(plan) / 10, flops_of(plan) * 4};
  for (const Mark& mark : marks) x.cover(flops_of(mark));
  Axis y = losses_of(marks);
  y.cover(plan.expected);
  Marks scarce;
  Marks fresh;
  for (const double flops : geometric(x.low, x.high, 25)) {
    const auto best_on = [&](double unique) {
      const auto limits = dw::Budget{flops, unique}.with_max_epochs(budget.max_epochs);
      Mark best = forecast_at(known, dw::plan(known.law, limits).run);
      best.run.tokens = flops / 6 / best.run.params;  // it is drawn at what it may spend
      return best;
    };
    scarce.push_back(best_on(budget.unique_tokens)), fresh.push_back(best_on(dw::unlimited));
    y.cover(scarce.back().expected), y.cover(fresh.back().loss);
  }
  y = y.padded(0.05);

  std::ostringstream body;
  body.imbue(std::locale::classic());
  Plot plot(body, flops_of, y);
  plot.add_band(scarce, "#666666", "title '90% likely'");
  plot.add(scarce, "with lines lw 2 lc '#333333' title 'Best on " + dw::format_count(budget.unique_tokens) +
                       " unique tokens'");
  plot.add(fresh, "with lines lw 1.5 dt 2 lc '#333333' title 'Best on fresh data'");
  const char* const kinds[] = {"one epoch", "up to 4 epochs", "up to 16 epochs", "more epochs"};
  for (std::size_t kind = 0; kind < 4; ++kind) {
    const auto is_of_kind = [&](const Mark& mark) {
      return std::clamp(std::ceil(std::log2(epochs_of(mark) / 1.01) / 2), 0.0, 3.0) ==
             static_cast<double>(kind);
    };
    plot.add_runs(Plot::those(marks, is_of_kind),
                  "with points" + dots(kind) + "title 'Runs of " + kinds[kind] + "'");
  }
  plot.add_strays(marks);
  plot.add({plan}, "using 1:2:3:4 with yerrorbars lt 2 lw 2 pt 6 ps 1.2 title 'The plan'");
  set_x(body, x.padded(0.03), 10), set_y(body, y), set_frame(body, 76, 6, 590, 390);
  plot.draw();

  std::vector<std::string> notes = diverged_notes(known.outliers, measured);
  notes.insert(notes.begin(), "The plan: " + dw::to_string(planned) + ", for " +
                                  dw::format_count(flops_of(plan)) + " of " + dw::format_count(budget.flops) +
                                  " FLOPs. Forecast loss " + dw::to_string(plan.expected) + ".");
  notes.insert(notes.begin() + 1, "The lines follow the likeliest law, so a safe plan may lie above them.");
  if (plot.has_triangles) notes.emplace_back(triangles);
  std::ostringstream out = page(940, 470, "Loss against compute", measured, notes);
  out << "set xlabel 'Training FLOPs, as 6 N D'; set ylabel 'Loss'\n"
      << "set key at screen across(676), down(6) top left Left reverse samplen 2 spacing 1.2\n"
      << body.str();
  return out.str();
}

}  // namespace pictures
