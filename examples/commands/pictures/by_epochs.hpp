// The picture of loss against epochs.
#pragma once

#include "plot.hpp"

namespace pictures {
namespace parts {

constexpr std::size_t most_sizes = 20;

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
        << 0.04 + 0.26 * static_cast<double>(series) << ",1.09 font ',12' offset 0,-0.3 point" << dots(series)
        << '\n';
  }
  Marks rest;
  for (const auto& corpus : others) rest.insert(rest.end(), corpus.second.begin(), corpus.second.end());
  plot.add(rest, "using 1:3:(0):($4-$3) with vectors nohead lw 2 lc '#CCCCCC' notitle", true);
  plot.add_runs(rest, "with points pt 7 ps 0.3 lc '#555555' notitle");
  plot.add_strays(marks);
  set_x(out, x.padded(0.05), x.high > 200 ? 10 : 4), set_y(out, y);
  out << "set label '" << dw::format_count(params) << " parameters' at graph 0.02,1.09 offset 0,0.9\n";
  plot.draw();
  out << "unset label\n";
  return plot.has_triangles;
}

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
    set_frame(panels, place % columns * width + 72, place / columns * height + 56, width - 88, height - 116);
    has_triangles = add_panel(panels, known, size.first, size.second, corpora) || has_triangles;
    has_grey = has_grey || grouped(size.second, &dw::Run::unique_tokens).size() > most_corpora;
    ++place;
  }

  std::vector<std::string> notes = diverged_notes(known.outliers, measured);
  notes.insert(notes.begin(),
               {"Points are runs. Lines are forecasts, and a run is 90% likely to fall within the band.",
                "Each colour is a corpus, with its unique tokens above the panel."});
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

}  // namespace pictures
