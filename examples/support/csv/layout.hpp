// Which of a table's columns are read.
#pragma once

#include <cmath>

#include "table.hpp"

namespace support::csv {

constexpr std::size_t absent = std::string::npos;

struct Layout {
  std::array<std::size_t, column_count> place{};
  std::string notes;

  bool has(Column column) const { return place[column] != absent; }
};

/// For each column, whether any of its cells has a digit.
inline std::vector<bool> filled_columns(const Table& table) {
  std::vector<bool> filled(table.header.cells.size());
  for (const Row& row : table.rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) filled[i] = filled[i] || has_digit(row.cells[i]);
  }
  return filled;
}

/// The places that share the best rank. A column without numbers comes last, or not at all if it is optional.
inline std::vector<std::size_t> best_places(const Table& table, const std::vector<bool>& filled,
                                            Column column, const Named& named) {
  const bool optional =
      (column == unique_tokens || column == epochs || column == share) && named.count(column) == 0;
  std::vector<std::size_t> places;
  std::pair<bool, std::size_t> best{true, absent};
  for (std::size_t i = 0; i < filled.size(); ++i) {
    const Rank rank = rank_of(table.header.cells[i], column, named);
    if (!rank || (optional && !filled[i])) continue;
    const std::pair<bool, std::size_t> standing{column < state && !filled[i], *rank};
    if (standing < best) places.clear();
    best = std::min(best, standing);
    if (standing == best) places.push_back(i);
  }
  return places;
}

inline std::size_t place_of(const Cells& titles, const std::string& key) {
  const auto found = std::find_if(titles.begin(), titles.end(),
                                  [&](const std::string& title) { return key_of(title) == key; });
  return found == titles.end() ? absent : static_cast<std::size_t>(found - titles.begin());
}

/// One of several columns whose titles fit equally well.
inline std::size_t settle(const Table& table, Column column, const std::vector<std::size_t>& places,
                          std::string& notes) {
  const auto agree = [&](const Row& row) { return row.cell(places[0]) == row.cell(places[1]); };
  if (column >= state || (places.size() == 2 && std::all_of(table.rows.begin(), table.rows.end(), agree)))
    return places[0];
  const Cells& titles = table.header.cells;
  const std::string doubt = "both " + in_quotes(titles[places[0]]) + " and " + in_quotes(titles[places[1]]) +
                            " could be the " + name_of(column) + " column; choose with --column " +
                            name_of(column) + "=NAME";
  const std::size_t plain = place_of(titles, name_of(column));
  if (plain == absent || std::count(places.begin(), places.end(), plain) > 0) fail(table.header.line, doubt);
  notes += "Check " + line_name(table.header.line) + ": " + doubt + ".\n";
  return plain;
}

/// Without unique tokens every run is one epoch, which must not come of a title that was not understood.
inline void check_single_epochs(const Row& header, const Layout& layout) {
  for (const std::string& title : header.cells) {
    const bool in_symbols = title == "U" && header.cells[layout.place[tokens]] == "D";
    if (!in_symbols && key_of(title).find("uniq") == std::string::npos) continue;
    if (rank_as(unique_tokens, title))
      fail(header.line, in_quotes(title) + " has no numbers; fill it, or pass --column unique_tokens=");
    fail(header.line, "name " + in_quotes(title) +
                          " unique_tokens if it counts them, as --column unique_tokens=NAME does; "
                          "if not, pass --column unique_tokens=");
  }
}

inline Layout layout_of(const Table& table, const Named& named) {
  const std::vector<bool> filled = filled_columns(table);
  const auto is_given = [&](Column column) { return named.count(column) > 0 && !named.at(column).empty(); };
  Layout layout;
  std::string used;
  for (const Column column : {params, unique_tokens, tokens, loss, epochs, share, state, name}) {
    layout.place[column] = absent;
    const std::vector<std::size_t> places = best_places(table, filled, column, named);
    if (places.empty() && is_given(column)) fail_for_column(table.header, column, named);
    if (column == unique_tokens && is_given(epochs) && !is_given(unique_tokens)) continue;
    if (places.empty() || (column == epochs && layout.has(unique_tokens))) continue;
    layout.place[column] = places.size() == 1 ? places[0] : settle(table, column, places, layout.notes);
    used += (used.empty() ? "Columns: " : ", ") + name_of(column) + " = " +
            in_quotes(table.header.cells[layout.place[column]]);
    const double unit = column < loss ? unit_of(table.header.cells[layout.place[column]]) : 1;
    if (unit != 1) used += " times 1e" + std::to_string(std::lround(std::log10(unit)));
  }
  if (layout.has(epochs))
    used += std::string(". Unique tokens are ") + (layout.has(share) ? "share * " : "") + "tokens / epochs";
  if (!layout.has(epochs) && !layout.has(unique_tokens)) {
    if (named.count(unique_tokens) == 0) check_single_epochs(table.header, layout);
    used += ". With no unique tokens or epochs, every run is one epoch";
  }
  layout.notes.insert(0, used + ".\n");
  return layout;
}

}  // namespace support::csv
