// Numbers and tables as text, the same in every locale.
#pragma once

#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "config.hpp"

DATAWALL_BEGIN_DETAIL

inline std::string formatted(double value, int precision, std::ios_base::fmtflags notation) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.flags(notation);
  out << std::setprecision(precision) << value;
  return out.str();
}

inline std::string fixed(double value, int decimals) {
  return formatted(value, decimals, std::ios_base::fixed);
}

/// Without trailing zeros, and with an exponent as people type it: 1e22, 2.5e-7.
inline std::string significant(double value, int digits) {
  const std::string text = formatted(value, digits, std::ios_base::dec);
  const std::size_t mark = text.find('e');
  return mark == std::string::npos
             ? text
             : text.substr(0, mark + 1) + std::to_string(std::stoi(text.substr(mark + 1)));
}

inline std::string counted(long long count, const std::string& thing) {
  return std::to_string(count) + " " + thing + (count == 1 ? "" : "s");
}

using Rows = std::vector<std::vector<std::string>>;

/// A line for each row, with the first column to the left and the others to the right.
inline std::string table(const Rows& rows) {
  const auto width_of = [](const std::string& text) {
    std::size_t characters = 0;
    for (const char byte : text) characters += (byte & 0xC0) == 0x80 ? 0 : 1;  // UTF-8 continuation bytes
    return characters;
  };
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = width_of(row[i]) > widths[i] ? width_of(row[i]) : widths[i];
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += i == 0 ? row[i] + padding : "  " + padding + row[i];
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

DATAWALL_END_DETAIL
