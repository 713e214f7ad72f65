// Numbers as spreadsheets write them, with either decimal mark and any grouping of digits.
#pragma once

#include "../parse_count.hpp"
#include "text.hpp"

namespace support::csv {

/// Whether `mark` groups the digits of a whole number in threes, or with commas in India's twos: 12,34,567.
inline bool is_grouped(std::string_view number, char mark) {
  if (!number.empty() && (number[0] == '+' || number[0] == '-')) number.remove_prefix(1);
  std::size_t at = number.find(mark);
  if (at < 1 || at > 3 || number[0] == '0') return false;
  for (std::size_t next = number.find(mark, at + 1); next != number.npos; next = number.find(mark, at + 1)) {
    if (next - at != 4 && (next - at != 3 || mark != ',')) return false;
    at = next;
  }
  return number.size() - at == 4;
}

/// The cell's value if `decimal`, a point or a comma, is the decimal mark and the other groups digits.
inline std::optional<double> parse_number(std::string cell, char decimal) {
  const std::string group(1, decimal == '.' ? ',' : '.');
  if (cell.size() > 64 || !has_digit(cell)) return std::nullopt;
  if (const std::size_t gap = cell.size() - 2;
      cell.size() > 2 && cell[gap] == ' ' && !has_digit(cell.substr(gap)))
    cell.erase(gap, 1);  // "125 M"
  if (cell.find_first_of("\xC2\xE2 '_") != std::string::npos) {
    for (const char* mark : {"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99", " ", "'", "_"})
      cell = replaced(cell, mark, group);
  }
  if (contains(cell, group)) {
    const std::string whole = cell.substr(0, cell.find(decimal));
    if (!is_grouped(whole, group[0]) || contains(cell.substr(whole.size()), group) ||
        cell.find_first_not_of("0123456789.,", 1) != std::string::npos)
      return std::nullopt;
    cell = replaced(cell, group, "");
  }
  std::replace(cell.begin(), cell.end(), ',', '.');
  return parse_count(std::move(cell));
}

/// For a first look at a cell, before the file's decimal mark is known.
inline std::optional<double> parse_either_way(const std::string& cell) {
  const std::optional<double> with_point = parse_number(cell, '.');
  return with_point ? with_point : parse_number(cell, ',');
}

/// Whether a cell says, in whatever words, that there is no value: "", "NaN", "n/a", "OOM", "#DIV/0!".
inline bool is_missing(const std::string& cell) {
  const bool full_width = contains(cell, "\xEF\xBC");  // digits, perhaps, that are not ASCII
  return !full_width && (!has_digit(cell) || cell.front() == '#');
}

inline bool is_about(double value, double wanted, double within) {
  return value >= wanted * (1 - within) && value <= wanted * (1 + within);
}

}  // namespace support::csv
