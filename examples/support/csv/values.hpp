// The numbers in a table's rows, each checked, with one decimal mark for the whole file.
#pragma once

#include "layout.hpp"

namespace support::csv {

/// Whether a cell says, in whatever words, that there is no value: "", "NaN", "n/a", "OOM", "#DIV/0!".
inline bool is_missing(const std::string& cell) {
  const bool full_width = cell.find("\xEF\xBC") != std::string::npos;  // digits, perhaps, that are not ASCII
  return !full_width && (!has_digit(cell) || cell.front() == '#');
}

class Values {
 public:
  Values(const Table& table, const Layout& layout) : place_(layout.place), decimal_(decimal_mark(table)) {
    for (const Column column : {params, unique_tokens, tokens, loss, epochs, share})
      unit_[column] = column < loss ? unit_of(table.header.cell(place_[column])) : 1;
  }

  std::string cell(const Row& row, Column column) const { return row.cell(place_[column]); }

  /// Empty for a cell that is not a number.
  std::optional<double> find(const Row& row, Column column) const {
    const std::string text = numeral(row, column);
    const std::optional<double> value = parse_number(text, decimal_ == 0 ? '.' : decimal_);
    if (!value) return std::nullopt;
    return text.find_first_of("KMBTkmbt") == std::string::npos ? *value * unit_[column] : *value;
  }

  /// Throws for a cell that is not a possible value of its column.
  double get(const Row& row, Column column) const {
    if (cell(row, column).empty()) fail(row.line, name_of(column) + " is empty");
    const std::string text = numeral(row, column);
    if (decimal_ == 0 && text.find(',') != std::string::npos && parse_number(text, ','))
      refuse(row, column, "is ambiguous; write it with a decimal point and no grouping");
    const std::optional<double> value = find(row, column);
    if (!value)
      refuse(row, column, decimal_ == ',' ? "is not a number with a decimal comma" : "is not a number");
    if (column == share) {
      if (*value < 0 || *value > 100) refuse(row, column, "is not from 0 to 100%");
      return std::abs(*value);
    }
    if (!(*value >= 1e-50 && *value <= 1e50)) refuse(row, column, "is not finite and above 0");
    if (column < loss && *value < 1)
      refuse(row, column, "is less than one; write the whole count, like 25e9 or 25B");
    return *value;
  }

  [[noreturn]] void refuse(const Row& row, Column column, const std::string& cause) const {
    fail(row.line, name_of(column) + " is " + in_quotes(cell(row, column)) + ", which " + cause);
  }

 private:
  /// The cell, less the percent sign that a share may have.
  std::string numeral(const Row& row, Column column) const {
    const std::string text = cell(row, column);
    return column == share ? trimmed(replaced(replaced(text, "%", " "), "\xC2\xA0", " ")) : text;
  }

  /// From the first cell that only one mark can read. 0 if every cell reads both ways.
  char decimal_mark(const Table& table) const {
    for (const Row& row : table.rows) {
      for (const Column column : {params, unique_tokens, tokens, loss, epochs, share}) {
        const bool point = parse_number(numeral(row, column), '.').has_value();
        if (point != parse_number(numeral(row, column), ',').has_value()) return point ? '.' : ',';
      }
    }
    return 0;
  }

  std::array<std::size_t, column_count> place_;
  std::array<double, column_count> unit_{};
  char decimal_;
};

}  // namespace support::csv
