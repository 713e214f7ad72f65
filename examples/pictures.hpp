// Gnuplot scripts that draw the laws as SVG. The library computes every number in them.
#pragma once

#include <cmath>
#include <datawall/batch.hpp>
#include <datawall/fit.hpp>
#include <datawall/presets.hpp>

namespace pictures {
namespace dw = datawall;

inline std::vector<double> geometric(double first, double last, std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = first * std::pow(last / first, static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return values;
}

inline std::ostringstream script(const std::string& size) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << "set terminal svg size " << size << " font 'sans,13' background 'white' noenhanced\n"
      << "set border 3; set tics nomirror out; unset mxtics; unset mytics\n"
      << "set linetype 1 lc '#0072B2' lw 3; set linetype 2 lc '#D55E00' lw 3; set linetype 3 lc '#999999' lw "
         "1\n";
  return out;
}

/// Effective tokens and marginal value against epochs.
inline std::string curve() {
  std::ostringstream out = script("900,380");
  out << "$curve << END\n";
  for (int i = 0; i <= 240; ++i)
    out << i / 4.0 << ' ' << dw::effective_tokens(4, i) / 4 << ' ' << dw::marginal_value(4, i) << '\n';
  out << "END\nset multiplot layout 1,2; set xlabel 'Epochs'; set xtics (1, 4, 16, 40, 60); set grid xtics\n"
      << "set title 'Effective tokens, in corpora'; set key bottom right\n"
      << "plot [0:60][0:18] x lt 3 dt 2 title 'if every token were new', " << dw::effective_ceiling(1)
      << " lt 3 title 'ceiling', $curve using 1:2 with lines lt 1 notitle\n"
      << "set title 'Marginal value of the next token'\nplot [0:60][0:1.05] $curve using 1:3 with lines lt 1 "
         "notitle\n"
      << "unset multiplot\n";
  return out.str();
}

template <class Law>
void add_landscape(std::ostream& out, const char* name, const Law& law, double unique) {
  const std::vector<double> params = geometric(5e6, 1e10, 70);
  const std::vector<double> tokens = geometric(unique, 2000 * unique, 70);
  std::vector<double> losses(params.size() * tokens.size());
  dw::batch::loss_grid(law, params, unique, tokens, losses);
  out << "$" << name << " << END\n";
  for (std::size_t i = 0; i < losses.size(); ++i) {
    const std::size_t column = i % tokens.size();
    out << tokens[column] / unique << ' ' << params[i / tokens.size()] << ' ' << losses[i]
        << (column + 1 == tokens.size() ? "\n\n" : "\n");
  }
  out << "END\n";
}

/// The runs on this corpus that are within 0.2 nats of the best of them, and then the others.
inline void add_measured(std::ostream& out, const std::vector<dw::Observation>& measured, double unique) {
  std::vector<dw::Observation> runs = dw::averaged(measured);
  runs.erase(std::remove_if(runs.begin(), runs.end(),
                            [&](const auto& row) { return row.run.unique_tokens != unique; }),
             runs.end());
  double best = dw::unlimited;
  for (const dw::Observation& row : runs) best = (std::min)(best, row.loss);
  for (const bool near_best : {true, false}) {
    out << (near_best ? "$best" : "$others")
        << " << END\n0.5 1\n";  // out of sight, so that no block is empty
    for (const auto& [run, loss] : runs) {
      if ((loss <= best + 0.2) == near_best) out << run.tokens / unique << ' ' << run.params << '\n';
    }
    out << "END\n";
  }
}

/// Traces the contours of both landscapes, as $paper_lines and $bounded_lines, and defines colour(loss) for
/// them. Returns the entries of their key: they lie too close together for labels.
inline std::string add_contours(std::ostream& out, double lowest) {
  const std::pair<double, const char*> levels[] = {{0, "1B7837"},   {0.2, "7FBF7B"}, {0.7, "BBBBBB"},
                                                   {1.2, "D4A6D9"}, {2.2, "9970AB"}, {4.2, "40004B"}};
  std::string heights, colours, key;
  for (const auto& level : levels) {
    const std::string height = dw::format_count(lowest + level.first);
    heights += (heights.empty() ? "" : ",") + height;
    colours += "loss < " + height + " + 0.1 ? 0x" + level.second + " : ";
    key += ", keyentry with lines lw 2 lc '#" + std::string(level.second) + "' title '" + height + "'";
  }
  out << "set contour base; unset surface; set cntrparam levels discrete " << heights << '\n'
      << "set table $paper_lines; splot $paper; set table $bounded_lines; splot $bounded; unset table\n"
      << "colour(loss) = " << colours << "0\n";
  return key;
}

/// The loss over size and epochs by the paper's law and by bounded_c4, with the safe plan and any measured
/// runs.
inline std::string contours(double unique = 1e8, const std::vector<dw::Observation>& measured = {}) {
  std::ostringstream out = script("1040,480");
  add_landscape(out, "paper", dw::presets::muennighoff, unique);
  add_landscape(out, "bounded", dw::presets::bounded_c4, unique);
  add_measured(out, measured, unique);
  const auto budget = dw::Budget{}.with_flops(1e4 * unique * unique).with_unique_tokens(unique);
  const dw::Plan plans[] = {dw::plan(dw::presets::muennighoff, budget),
                            dw::safe_plan(dw::presets::recipes, budget)};
  out << "set logscale xy; set xrange [1:2000]; set yrange [5e6:1e10]\n";
  const std::string key =
      add_contours(out, std::ceil(10 * dw::plan(dw::presets::bounded_c4, budget).loss) / 10);
  out << "set xlabel 'Epochs'; set ylabel 'Parameters'; set border 15; set tics scale 0.5; unset key\n"
      << "set xtics (1, 4, 16, 64, 256, 1024); set ytics ('10M' 1e7, '100M' 1e8, '1B' 1e9, '10B' 1e10)\n"
      << "set tmargin at screen 0.88; set bmargin at screen 0.22\n"
      << "set label 'Ring: the plan for " << dw::format_count(budget.flops)
      << " FLOPs; on the right, the safe one' at screen 0.02,0.035 tc lt 2\n";
  if (!measured.empty())
    out << "set label 'Dots: measured runs; in blue, those within 0.2 nats of the best' at screen 0.49,0.035 "
           "tc lt 1\n";
  out << "set multiplot\n";
  for (const bool paper : {true, false}) {
    const dw::Plan& plan = plans[paper ? 0 : 1];
    out << "$plan << END\n"
        << plan.epochs << ' ' << plan.run.params << "\nEND\n"
        << (paper ? "set lmargin at screen 0.095; set rmargin at screen 0.48\n"
                  : "set lmargin at screen 0.505; set rmargin at screen 0.89; unset ylabel; unset label\n"
                    "set ytics ('' 1e7, '' 1e8, '' 1e9, '' 1e10)\n"
                    "set key at screen 0.9,0.88 top left Left reverse samplen 2 title 'Loss'\n")
        << "set title '" << (paper ? "muennighoff" : "bounded_c4") << ", on " << dw::format_count(unique)
        << " unique tokens'\n"
        << "plot " << (paper ? "$paper_lines" : "$bounded_lines")
        << " using 1:2:(colour($3)) with lines lw 2 lc rgb variable notitle, "
        << "$others with points lc '#444444' pt 7 ps 0.25 notitle, $best with points lt 1 pt 7 ps 0.6 "
           "notitle, "
        << "$plan with points lt 2 pt 6 ps 1.5 notitle" << key << '\n';
  }
  out << "unset multiplot\n";
  return out.str();
}

/// Predicted against observed loss.
template <class Law>
std::string agreement(const Law& law, const std::vector<dw::Observation>& runs) {
  std::ostringstream out = script("520,480");
  out << "$runs << END\n";
  for (const dw::Observation& row : runs) out << row.loss << ' ' << dw::loss(law, row.run) << '\n';
  out << "END\nset xlabel 'Observed loss'; set ylabel 'Predicted loss'; set size square; unset key\n"
      << "plot x lt 3, $runs with points lt 1 pt 7 ps 0.4\n";
  return out.str();
}

}  // namespace pictures
