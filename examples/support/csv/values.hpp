// The numbers in a table's rows, each checked, with one decimal mark for the whole file.
#pragma once

#include "layout.hpp"

namespace support::csv {

using Rows = std::vector<const Row*>;

class Values {
 public:
  const Layout& layout;

  Values(const Table& table, const Layout& columns)
      : layout(columns), titles_(table.titles), decimal_(decimal_mark(table)) {}

  std::string cell(const Row& row, Column column) const { return row.cell(place(row, column)); }

  /// "line 7", or "line 7 (its name)".
  std::string label(const Row& row) const {
    const std::string run = cell(row, name);
    return line_name(row.line) + (run.empty() ? "" : " (" + shown(run) + ")");
  }

  /// Empty for a cell that is not a number.
  std::optional<double> find(const Row& row, Column column) const {
    const std::string text = numeral(row, column);
    const std::optional<double> value = parse_number(text, decimal_ == 0 ? '.' : decimal_);
    if (!value || column >= loss || text.find_first_of("KMBTkmbt") != std::string::npos) return value;
    return *value * titles_[place(row, column)].unit;
  }

  /// Throws for a cell that is not a possible value of its column.
  double get(const Row& row, Column column) const {
    const std::string text = numeral(row, column);
    if (text.empty()) fail(row.line, name_of(column) + " is empty");
    if (decimal_ == 0 && contains(text, ",") && parse_number(text, ','))
      refuse(row, column, "is ambiguous. Write it with a decimal point and no grouping of digits");
    const std::optional<double> value = find(row, column);
    if (!value)
      refuse(row, column, decimal_ == ',' ? "is not a number with a decimal comma" : "is not a number");
    if (column == share) {
      if (*value < 0 || *value > 100) refuse(row, column, "is not from 0 to 100%");
      return *value == 0 ? 0 : *value;  // and not -0
    }
    if (!(*value >= 1e-50 && *value <= 1e50)) refuse(row, column, "is not finite and above 0");
    if (column < loss && *value < 1) refuse(row, column, "is less than one. " + how_to_scale(column));
    return *value;
  }

  std::string complaint(const Row& row, Column column, const std::string& cause) const {
    return name_of(column) + " is " + in_quotes(cell(row, column)) + ", which " + cause;
  }

  [[noreturn]] void refuse(const Row& row, Column column, const std::string& cause) const {
    fail(row.line, complaint(row, column, cause));
  }

  static std::string how_to_scale(Column column) {
    return "If it is in millions or billions, write it like 125M or 1.3B, or title the column \"" +
           name_of(column) + " (M)\" or \"" + name_of(column) + " (B)\"";
  }

 private:
  /// What the run did, or if that is not given, what it was configured to do.
  std::size_t place(const Row& row, Column column) const {
    const bool lacks = layout.spare(column) != absent && is_missing(row.cell(layout.place(column)));
    return lacks ? layout.spare(column) : layout.place(column);
  }

  /// The cell, less the percent sign that a share may have.
  std::string numeral(const Row& row, Column column) const {
    return column == share ? trimmed(replaced(cell(row, column), "%", " ")) : cell(row, column);
  }

  /// From the first cell that only one mark can read. 0 if every cell reads both ways.
  char decimal_mark(const Table& table) const {
    for (const Row& row : table.rows) {
      for (const Column column : {params, unique_tokens, tokens, loss, epochs, share}) {
        if (column == epochs && layout.has(unique_tokens)) continue;
        const bool point = parse_number(numeral(row, column), '.').has_value();
        if (point != parse_number(numeral(row, column), ',').has_value()) return point ? '.' : ',';
      }
    }
    return 0;
  }

  const std::vector<Title>& titles_;
  char decimal_;
};

/// As fractions, or none if all are 1. A number without a sign is a percentage if the title says so, or if
/// any such number is above 1.
inline std::vector<double> shares_of(const Rows& rows, const Values& values, std::string& notes) {
  const auto has_sign = [&](const Row* row) { return contains(values.cell(*row, share), "%"); };
  std::vector<double> shares;
  const Row* largest = nullptr;
  double most = 0;
  for (const Row* row : rows) {
    shares.push_back(values.get(*row, share));
    if (!has_sign(row) && shares.back() > most) largest = row, most = shares.back();
  }
  const Title& title = values.layout.title(share);
  const bool by_title = contains(title.text, "%") || title.has(word::percent);
  if (!by_title && largest != nullptr && most > 1) {
    if (most < 2) values.refuse(*largest, share, "is too much for a fraction. Give percentages a % sign");
    notes += "Shares are read as percentages, because " + line_name(largest->line) + " has " +
             in_quotes(values.cell(*largest, share)) + ".\n";
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (by_title || most > 1 || has_sign(rows[i])) shares[i] /= 100;
  }
  if (std::all_of(shares.begin(), shares.end(), [](double part) { return part == 1; })) shares.clear();
  return shares;
}

}  // namespace support::csv
