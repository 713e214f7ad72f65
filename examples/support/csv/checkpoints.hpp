// Rows that are checkpoints of one run. Only the last is a finished run: before it, the learning rate has not
// decayed.
#pragma once

#include <unordered_map>

#include "values.hpp"

namespace support::csv {

/// Rows that agree in all but their length, in the order of the file.
struct Series {
  Rows rows;
  std::vector<double> lengths;  ///< the different numbers of tokens at which a loss is given, rising
};

/// Whether there are five lengths or more, and all but the last come at a fixed interval.
inline bool is_regular(const std::vector<double>& lengths) {
  for (std::size_t i = 2; i + 1 < lengths.size(); ++i) {
    if (!is_about(lengths[i] - lengths[i - 1], lengths[1] - lengths[0], 0.02)) return false;
  }
  return lengths.size() >= 5;
}

/// The rows in series. `names_are_runs` is cleared if rows of one name differ in their model or their data.
inline std::vector<Series> series_of(const Rows& rows, const Table& table, const Values& values,
                                     bool& names_are_runs) {
  std::vector<std::size_t> naming{values.layout.place(name)};  // a tracker may have an ID beside the name
  for (std::size_t i = 0; i < table.titles.size() && naming.size() < 8; ++i) {
    if (rank_as(name, table.titles[i]) || table.titles[i].key == "seed") naming.push_back(i);
  }
  std::vector<Series> all;
  std::unordered_map<std::string, std::string> setup_of_name;
  std::unordered_map<std::string, std::size_t> places;
  for (const Row* row : rows) {
    std::string who, setup;
    for (const std::size_t place : naming) who += row->cell(place) + '\0';
    for (const Column column : {params, unique_tokens, share}) setup += values.cell(*row, column) + '\0';
    const bool is_nameless = values.cell(*row, name).empty();
    if (!is_nameless && setup_of_name.emplace(who, setup).first->second != setup) names_are_runs = false;
    const std::size_t place =
        places.emplace(who + setup + values.cell(*row, state), all.size()).first->second;
    if (place == all.size()) all.emplace_back();
    all[place].rows.push_back(row);
    const std::optional<double> length = values.find(*row, tokens);
    if (length && !values.cell(*row, loss).empty()) all[place].lengths.push_back(*length);
  }
  for (Series& series : all) {
    std::sort(series.lengths.begin(), series.lengths.end());
    series.lengths.erase(std::unique(series.lengths.begin(), series.lengths.end()), series.lengths.end());
  }
  return all;
}

/// "lines 2 to 16", or "8 rows from line 2 to line 16" if others lie between.
inline std::string lines_of(const Rows& rows) {
  const std::size_t first = rows.front()->line, last = rows.back()->line;
  if (rows.size() == 1) return line_name(first);
  if (last - first + 1 == rows.size())
    return "lines " + std::to_string(first) + " to " + std::to_string(last);
  return std::to_string(rows.size()) + " rows from " + line_name(first) + " to " + line_name(last);
}

/// The rows less the earlier checkpoints, each series of which gets a line in `skipped`.
inline Rows last_checkpoints(const Rows& rows, const Table& table, const Values& values, Cells& skipped) {
  const Layout& layout = values.layout;
  if (layout.is_left_out(step) || !(layout.has(name) || layout.has(step))) return rows;
  // Separate runs often share a "model" or an "experiment", and sometimes a "name".
  const bool is_name = layout.has(name) && layout.title(name).group == 0 && layout.title(name).key == "name";
  bool names_are_runs = layout.is_named(name) || (is_name && layout.has(step)) ||
                        (layout.has(name) &&
                         (layout.title(name).leaf_has(word::run) || key_of(layout.title(name).text) == "id"));
  Rows kept;
  std::string doubt;
  const std::vector<Series> all = series_of(rows, table, values, names_are_runs);
  for (const Series& series : all) {
    const bool is_one_run = (names_are_runs && !values.cell(*series.rows[0], name).empty()) ||
                            (layout.has(step) && is_regular(series.lengths));
    if (!is_one_run && series.lengths.size() > 2 && (layout.has(step) || is_name) && doubt.empty())
      doubt = lines_of(series.rows);
    Rows earlier;
    for (const Row* row : series.rows) {
      const std::optional<double> length = values.find(*row, tokens);
      const bool is_last = series.lengths.empty() || !length || *length >= series.lengths.back();
      (is_one_run && !is_last ? earlier : kept).push_back(row);
    }
    if (earlier.empty()) continue;
    const std::string run = values.cell(*earlier[0], name);
    skipped.push_back(
        "Skipped " + lines_of(earlier) + ": only the last checkpoint of " +
        (run.empty() ? "a run" : in_quotes(run)) + " counts." +
        (skipped.empty() ? " If these are separate runs, pass --column step= to keep them." : ""));
  }
  if (!doubt.empty()) {
    skipped.push_back(
        "Check " + doubt +
        ": they are read as separate runs. If they are checkpoints of one, give them one name in a "
        "column titled \"run\".");
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace support::csv
