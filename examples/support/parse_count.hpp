// Counts as people type them: 25e9, 25B, 1.4T.
#pragma once

#include <cctype>
#include <cstdlib>
#include <optional>
#include <string>

namespace support {

/// A decimal number with an optional K, M, B or T after it, in either case. Empty for anything else.
inline std::optional<double> parse_count(std::string text) {
  if (text.empty()) return std::nullopt;
  const std::size_t suffix =
      std::string("KMBT").find(static_cast<char>(std::toupper(static_cast<unsigned char>(text.back()))));
  if (suffix != std::string::npos) text.replace(text.size() - 1, 1, "e" + std::to_string(3 * suffix + 3));
  if (text.find_first_not_of("0123456789.eE+-") != std::string::npos) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return *end == '\0' ? std::optional(value) : std::nullopt;
}

}  // namespace support
