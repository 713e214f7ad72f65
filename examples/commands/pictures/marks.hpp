// The runs and forecasts that a picture of a calibration shows.
#pragma once

#include <map>

#include "../../pictures.hpp"

namespace pictures {

struct Measured {
  std::vector<dw::Observation> runs;  ///< as `calibrate` was given them
  std::vector<std::string> names{};   ///< optional, in the same order
  std::string title{};                ///< optional, such as the name of their file
};

namespace parts {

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

template <class Law>
Mark forecast_at(const dw::Calibration<Law>& known, const dw::Run& run) {
  const dw::Interval expected = dw::forecast(known, run);
  return {run, expected.estimate, expected, 0};
}

constexpr std::size_t most_named = 6;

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

}  // namespace parts
}  // namespace pictures
