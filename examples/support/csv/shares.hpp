// A column of shares, as fractions or as percentages.
#pragma once

#include "values.hpp"

namespace support::csv {

/// As fractions, or none if all are 1. A number without a sign is a percentage if the title says so, or if
/// any such number is above 1.
inline std::vector<double> shares_of(const std::vector<const Row*>& rows, const Values& values,
                                     const std::string& title, std::string& notes) {
  const auto has_sign = [](const std::string& text) { return text.find('%') != std::string::npos; };
  std::vector<double> shares;
  const Row* largest = nullptr;
  double most = 0;
  for (const Row* row : rows) {
    shares.push_back(values.get(*row, share));
    if (!has_sign(values.cell(*row, share)) && shares.back() > most) largest = row, most = shares.back();
  }
  const bool by_title = has_sign(title) || has_any(words_of(title), {"pct", "percent", "percentage"});
  if (!by_title && largest != nullptr && most > 1) {
    if (most < 2) values.refuse(*largest, share, "is too much for a fraction; give percentages a % sign");
    notes += "Shares are read as percentages, because " + line_name(largest->line) + " has " +
             in_quotes(values.cell(*largest, share)) + ".\n";
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (by_title || most > 1 || has_sign(values.cell(*rows[i], share))) shares[i] /= 100;
  }
  if (std::all_of(shares.begin(), shares.end(), [](double part) { return part == 1; })) shares.clear();
  return shares;
}

}  // namespace support::csv
