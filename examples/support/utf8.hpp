// Where a character of UTF-8 ends.
#pragma once

#include <string_view>

namespace support {

/// The bytes of the first character, or 0 if that is not UTF-8 or XML has no place for it.
inline std::size_t character_size(std::string_view text) {
  const unsigned first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return 1;
  const std::size_t size = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
  if (first < 0xC2 || first > 0xF4 || text.size() < size) return 0;
  unsigned code = first & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | static_cast<unsigned>(byte & 0x3F);
  }
  const bool fits = size == 4 ? code >= 0x10000 && code <= 0x10FFFF : size == 2 || code >= 0x800;
  return fits && code >> 11 != 0xD800 >> 11 && code >> 1 != 0xFFFE >> 1 ? size : 0;
}

}  // namespace support
