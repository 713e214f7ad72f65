// Marks as gnuplot commands: axes, layers and the page.
#pragma once

#include "../../support/gnuplot.hpp"
#include "marks.hpp"

namespace pictures::parts {

constexpr std::size_t most_corpora = 4;
constexpr const char* colours[most_corpora] = {"#0072B2", "#009E73", "#E69F00", "#AA4499"};
constexpr int shapes[most_corpora] = {7, 5, 13, 15};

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
    add_numbers(numbered);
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
  /// The numbers of runs that lie close together are stacked, towards the middle of the plot.
  void add_numbers(const Marks& marks) {
    for (auto mark = marks.begin(); mark != marks.end(); ++mark) {
      const auto is_close = [&](const Mark& other) {
        return std::abs(std::log(x_of_(other) / x_of_(*mark))) < 0.7 &&
               std::abs(std::log(other.loss / mark->loss)) < 0.1 * y_.span();
      };
      const bool is_high = mark->loss * mark->loss > y_.low * y_.high;
      const auto lines = std::count_if(marks.begin(), mark, is_close) * (is_high ? -1 : 1);
      add({*mark},
          "using 1:2:5 with labels left offset 0.8," + std::to_string(lines) + "-0.2 tc '#CC0000' notitle");
    }
  }

  std::ostream& out_;
  double (*x_of_)(const Mark&);
  Axis y_;
  int layers_ = 0;
  std::string below_, above_;
};

inline std::string dots(std::size_t series) {
  return " ps 0.55 pt " + std::to_string(shapes[series]) + " lc '" + colours[series] + "' ";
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

}  // namespace pictures::parts
