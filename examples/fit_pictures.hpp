// Gnuplot scripts that draw a calibration as SVG: the runs, the forecasts and the plan.
#pragma once

#include <fstream>
#include <map>

#include "pictures.hpp"
#include "support/gnuplot.hpp"

namespace pictures {

struct Measured {
  std::vector<dw::Observation> runs;  ///< as `calibrate` was given them
  std::vector<std::string> names{};   ///< optional, in the same order
  std::string title{};                ///< optional, such as the name of their file
};

namespace parts {

constexpr std::size_t most_sizes = 20, most_corpora = 4, most_named = 6;
constexpr const char* colours[most_corpora] = {"#0072B2", "#009E73", "#E69F00", "#AA4499"};
constexpr int shapes[most_corpora] = {7, 5, 13, 15};

struct Mark {
  dw::Run run;
  double loss;
  dw::Interval expected;
  std::size_t diverged;  ///< its number among the runs set aside, or 0
};
using Marks = std::vector<Mark>;
using Groups = std::map<double, Marks>;

inline double epochs_of(const Mark& mark) { return mark.run.tokens / mark.run.unique_tokens; }
inline double flops_of(const Mark& mark) { return dw::training_flops(mark.run); }

template <class Law>
Marks marks_of(const dw::Calibration<Law>& known, const Measured& measured) {
  if (measured.runs.empty() || measured.runs.size() != known.runs.size() + known.outliers.size())
    throw std::invalid_argument("a picture needs the runs that were calibrated, and at least one");
  if (!measured.names.empty() && measured.names.size() != measured.runs.size())
    throw std::invalid_argument("a picture needs a name for each run, or none");
  Marks marks;
  for (dw::Observation row : measured.runs) {
    // A sliver of a corpus, or of an unlimited one, counts as one epoch of the tokens seen.
    if (row.run.tokens < row.run.unique_tokens / 16) row.run.unique_tokens = row.run.tokens;
    marks.push_back({row.run, row.loss, dw::forecast(known, row.run), 0});
  }
  for (std::size_t i = 0; i < known.outliers.size(); ++i) marks.at(known.outliers[i]).diverged = i + 1;
  return marks;
}

/// By one count, to three digits.
inline Groups grouped(const Marks& marks, double dw::Run::*count) {
  Groups groups;
  for (const Mark& mark : marks) {
    const double place = std::pow(10, std::floor(std::log10(mark.run.*count)) - 2);
    groups[static_cast<float>(std::round(mark.run.*count / place) * place)].push_back(mark);
  }
  return groups;
}

/// Up to `most` groups: full ones, and far apart.
inline Groups chosen(Groups groups, std::size_t most) {
  Groups kept;
  const auto worth = [&](const Groups::value_type& group) {
    double gap = 100;
    for (const auto& other : kept) gap = (std::min)(gap, std::abs(std::log(group.first / other.first)));
    return gap * static_cast<double>(group.second.size());
  };
  while (!groups.empty() && kept.size() < most) {
    kept.insert(groups.extract(std::max_element(
        groups.begin(), groups.end(), [&](const auto& a, const auto& b) { return worth(a) < worth(b); })));
  }
  return kept;
}

/// A logarithmic axis.
struct Axis {
  double low = dw::unlimited, high = 0;

  void cover(double value) { low = (std::min)(low, value), high = (std::max)(high, value); }
  /// As far as a quarter to each side: one wild loss can make a band of any width.
  void cover(const dw::Interval& band) {
    cover((std::max)(band.low, band.estimate / 1.25)), cover((std::min)(band.high, band.estimate * 1.25));
  }
  [[nodiscard]] double span() const { return std::log(high / low); }
  [[nodiscard]] Axis padded(double share) const {
    const double factor = std::exp(share * span() + 0.01);
    return {low / factor, high * factor};
  }
};

/// A run that diverged, or is far from its forecast, does not stretch the axis.
inline Axis losses_of(const Marks& marks) {
  Axis axis;
  for (const Mark& mark : marks) {
    axis.cover(mark.expected.estimate);
    if (mark.diverged == 0 && std::abs(std::log(mark.loss / mark.expected.estimate)) < std::log(2))
      axis.cover(mark.loss);
  }
  return axis;
}

/// With about eight ticks at most, which are powers of `base`.
inline void set_x(std::ostream& out, const Axis& x, double base) {
  const double step = std::ceil(x.span() / std::log(base) / 8);
  out << "set xrange [" << x.low << ':' << x.high << "]; set xtics ()\n";
  for (double at = std::pow(base, step * std::ceil(std::log(x.low) / std::log(base) / step)); at <= x.high;
       at *= std::pow(base, step))
    out << "set xtics add ('" << dw::format_count(at) << "' " << at << ")\n";
}

/// With ticks at round losses.
inline void set_y(std::ostream& out, const Axis& y) {
  out << "set yrange [" << y.low << ':' << y.high << "]; set ytics ()\n";
  const double room = y.low * y.span() / 2.7;
  double step = std::pow(10, std::floor(std::log10(room)));
  step *= room >= 5 * step ? 5 : room >= 2 * step ? 2 : 1;
  for (double at = std::ceil(y.low / step); at * step < y.high; at = std::ceil(at * std::exp(y.span() / 12)))
    out << "set ytics add ('" << at * step << "' " << at * step << ")\n";
}

/// Data blocks, and the one `plot` that draws them: the bands, and on them all else.
class Plot {
 public:
  Plot(std::ostream& out, double (*x_of)(const Mark&), const Axis& y) : out_(out), x_of_(x_of), y_(y) {}

  /// Columns: x, the loss, the forecast's two ends, and the number of a diverged run.
  void add(const Marks& marks, const std::string& style, bool is_below = false) {
    if (marks.empty()) return;
    const std::string name = "$layer" + std::to_string(++layers_);
    out_ << name << " << END\n";
    for (const Mark& mark : marks) {
      out_ << x_of_(mark) << ' ' << mark.loss << ' ' << mark.expected.low << ' ' << mark.expected.high << ' '
           << mark.diverged << '\n';
    }
    out_ << "END\n";
    (is_below ? below_ : above_) += ", " + name + ' ' + style;
  }

  void add_band(const Marks& curve, const std::string& colour, const std::string& title = "notitle") {
    add(curve,
        "using 1:3:4 with filledcurves fs transparent solid 0.17 noborder lc '" + colour + "' " + title,
        true);
  }

  /// Those that were kept and are on the scale.
  void add_runs(const Marks& marks, const std::string& style) {
    add(those(marks, [&](const Mark& m) { return m.diverged == 0 && m.loss >= y_.low && m.loss <= y_.high; }),
        style);
  }

  /// The rest. Those off the scale are triangles at its edge.
  void add_strays(const Marks& marks) {
    const Axis inner = y_.padded(-0.04);
    Marks crosses;
    Marks high;
    Marks low;
    Marks numbered;
    for (Mark mark : marks) {
      Marks& kind = mark.loss > y_.high ? high : mark.loss < y_.low ? low : crosses;
      if (&kind != &crosses) mark.loss = &kind == &high ? inner.high : inner.low;
      if (&kind != &crosses || mark.diverged > 0) kind.push_back(mark);
      if (mark.diverged > 0 && mark.diverged <= most_named) numbered.push_back(mark);
    }
    add(crosses, "with points pt 2 ps 0.8 lw 2 lc '#CC0000' notitle");
    add(high, "with points pt 9 ps 0.9 lc '#CC0000' notitle");
    add(low, "with points pt 11 ps 0.9 lc '#CC0000' notitle");
    add(numbered, "using 1:2:5 with labels left offset 0.8,-0.3 tc '#CC0000' notitle");
    has_triangles = !high.empty() || !low.empty();
  }

  void draw() { out_ << "plot" << (below_ + above_).substr(1) << '\n'; }

  template <class Test>
  static Marks those(const Marks& marks, Test test) {
    Marks some;
    std::copy_if(marks.begin(), marks.end(), std::back_inserter(some), test);
    return some;
  }

  bool has_triangles = false;

 private:
  std::ostream& out_;
  double (*x_of_)(const Mark&);
  Axis y_;
  int layers_ = 0;
  std::string below_, above_;
};

inline std::string dots(std::size_t series) {
  return " ps 0.55 pt " + std::to_string(shapes[series]) + " lc '" + colours[series] + "' ";
}

template <class Law>
Mark forecast_at(const dw::Calibration<Law>& known, const dw::Run& run) {
  const dw::Interval expected = dw::forecast(known, run);
  return {run, expected.estimate, expected, 0};
}

/// One size. Returns whether a run is off its scale.
template <class Law>
bool add_panel(std::ostream& out, const dw::Calibration<Law>& known, double params, const Marks& marks,
               const Groups& all_corpora) {
  Axis x{1, 16};
  for (const Mark& mark : marks) x.cover(epochs_of(mark));
  Groups others = grouped(marks, &dw::Run::unique_tokens);
  const Groups corpora = chosen(others, most_corpora);
  Axis y = losses_of(marks);
  Groups curves;
  for (const auto& corpus : corpora) {
    Marks& curve = curves[corpus.first];
    for (const double epochs : geometric(x.low, x.high, 33)) {
      curve.push_back(forecast_at(known, {params, corpus.first, epochs * corpus.first}));
      // Harm that no run has shown may leave the panel.
      if (curve.back().loss < 1.2 * curve.front().loss) y.cover(curve.back().expected);
    }
    others.erase(corpus.first);
  }
  y = y.padded(0.08);

  Plot plot(out, epochs_of, y);
  // A corpus keeps its colour from panel to panel, if there are colours enough.
  const Groups& coloured = all_corpora.size() <= most_corpora ? all_corpora : corpora;
  for (const auto& corpus : corpora) {
    const auto series =
        static_cast<std::size_t>(std::distance(coloured.begin(), coloured.find(corpus.first)));
    plot.add_band(curves[corpus.first], colours[series]);
    plot.add(curves[corpus.first], std::string("with lines lw 1.5 lc '") + colours[series] + "' notitle");
    plot.add_runs(corpus.second, "with points" + dots(series) + "notitle");
    out << "set label '" << dw::format_count(corpus.first) << "' at graph "
        << 0.265 * static_cast<double>(series) << ",1.06 font ',12' offset 0,-0.3 point" << dots(series)
        << '\n';
  }
  Marks rest;
  for (const auto& corpus : others) rest.insert(rest.end(), corpus.second.begin(), corpus.second.end());
  plot.add(rest, "using 1:3:(0):($4-$3) with vectors nohead lw 2 lc '#CCCCCC' notitle", true);
  plot.add_runs(rest, "with points pt 7 ps 0.3 lc '#555555' notitle");
  plot.add_strays(marks);
  set_x(out, x.padded(0.05), x.high > 200 ? 10 : 4), set_y(out, y);
  out << "set label '" << dw::format_count(params)
      << " parameters, by unique tokens' at graph 0,1.06 offset -2,0.9\n";
  plot.draw();
  out << "unset label\n";
  return plot.has_triangles;
}

inline std::vector<std::string> diverged_notes(const std::vector<std::size_t>& outliers,
                                               const Measured& measured) {
  std::vector<std::string> notes;
  for (const std::size_t i : outliers) {
    if (notes.size() == most_named) {
      notes.push_back(std::to_string(outliers.size() - most_named) + " more in red were set aside too.");
      break;
    }
    notes.push_back("Red " + std::to_string(notes.size() + 1) + ", set aside with loss " +
                    dw::format_count(measured.runs[i].loss) + ": " +
                    (measured.names.empty() ? dw::to_string(measured.runs[i].run) : measured.names[i]));
  }
  return notes;
}

/// The start of a script: a heading, `body` pixels for the plots, and a line for each note. It defines
/// across(pixels) and down(pixels), which are places on the screen from the top left of the body.
inline std::ostringstream page(std::size_t width, std::size_t body, const std::string& heading,
                               const Measured& measured, const std::vector<std::string>& notes) {
  const std::size_t height = 56 + body + 19 * notes.size();
  std::ostringstream out = script(std::to_string(width) + ',' + std::to_string(height));
  out << "set encoding utf8; set logscale xy; set grid lt 1 lw 0.5 lc '#E8E8E8'; set tics scale 0.5\n"
      << "across(pixels) = pixels / " << width << ".0; down(pixels) = 1 - (44 + pixels) / " << height
      << ".0\n"
      << "set label "
      << gnuplot::quoted(heading + (measured.title.empty() ? "" : ": ") + measured.title, width / 10)
      << " at screen across(16), down(-24) font ',16'\n";
  for (std::size_t i = 0; i < notes.size(); ++i) {
    out << "set label " << gnuplot::quoted(notes[i], width / 7) << " at screen across(16), down("
        << body + 8 + 19 * i << ") font ',12'\n";
  }
  return out;
}

inline void set_frame(std::ostream& out, std::size_t left, std::size_t top, std::size_t width,
                      std::size_t height) {
  out << "set lmargin at screen across(" << left << "); set rmargin at screen across(" << left + width
      << ")\n"
      << "set tmargin at screen down(" << top << "); set bmargin at screen down(" << top + height << ")\n";
}

constexpr const char* triangles = "A red triangle is a run beyond the scale.";

}  // namespace parts

/// Loss against epochs, with a panel for each size and a forecast for each corpus.
template <class Law>
std::string loss_by_epochs(const dw::Calibration<Law>& known, const Measured& measured) {
  using namespace parts;
  const Marks marks = marks_of(known, measured);
  const Groups all_sizes = grouped(marks, &dw::Run::params);
  const Groups sizes = chosen(all_sizes, most_sizes);
  const Groups corpora = grouped(marks, &dw::Run::unique_tokens);
  const std::size_t columns = sizes.size() > 9 ? 4 : sizes.size() > 4 || sizes.size() == 3 ? 3 : 2;
  const std::size_t width = columns == 2 ? 420 : 300;
  const std::size_t height = columns == 2 ? 320 : 280;

  std::ostringstream panels;
  panels.imbue(std::locale::classic());
  bool has_triangles = false;
  bool has_grey = false;
  std::size_t place = 0;
  for (const auto& size : sizes) {
    set_frame(panels, place % columns * width + 72, place / columns * height + 50, width - 88, height - 110);
    has_triangles = add_panel(panels, known, size.first, size.second, corpora) || has_triangles;
    has_grey = has_grey || grouped(size.second, &dw::Run::unique_tokens).size() > most_corpora;
    ++place;
  }

  std::vector<std::string> notes = diverged_notes(known.outliers, measured);
  notes.insert(notes.begin(),
               "Points are runs. Lines are forecasts, and a run is 90% likely to fall within the band.");
  if (has_grey)
    notes.emplace_back("Grey points are runs on other corpora, each with a bar for its own forecast.");
  if (has_triangles) notes.emplace_back(triangles);
  if (sizes.size() < all_sizes.size())
    notes.push_back("These are " + std::to_string(sizes.size()) + " of the " +
                    std::to_string(all_sizes.size()) + " sizes.");
  std::ostringstream out = page(columns * width, (sizes.size() + columns - 1) / columns * height,
                                "Loss against epochs", measured, notes);
  out << "set xlabel 'Epochs' offset 0,0.7; set ylabel 'Loss' offset 0.5,0; set xtics offset 0,0.3; unset "
         "key\n"
      << "set multiplot\n"
      << panels.str() << "unset multiplot\n";
  return out.str();
}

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

/// Writes PREFIX-epochs and PREFIX-compute, each as a script (.gp) and then as its picture (.svg).
template <class Law>
void save(const std::string& prefix, const dw::Calibration<Law>& known, const Measured& measured,
          const dw::Budget& budget, const dw::Run& planned) {
  const auto write = [](const std::string& path, const std::string& text) {
    if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
      throw std::runtime_error("cannot write " + path);
  };
  const std::map<std::string, std::string> scripts{
      {prefix + "-epochs", loss_by_epochs(known, measured)},
      {prefix + "-compute", loss_by_compute(known, measured, budget, planned)}};
  for (const auto& named : scripts) write(named.first + ".gp", named.second);
  for (const auto& named : scripts) write(named.first + ".svg", gnuplot::drawn(named.second));
}

}  // namespace pictures
