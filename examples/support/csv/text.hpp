// Small operations on the text of cells. Bytes outside ASCII pass through untouched.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace support::csv {

using Cells = std::vector<std::string>;

inline std::string line_name(std::size_t line) { return "line " + std::to_string(line); }

[[noreturn]] inline void fail(std::size_t line, const std::string& cause) {
  throw std::runtime_error(line_name(line) + ": " + cause);
}

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

inline std::string trimmed(std::string_view text) {
  const std::string plain = replaced(text, "\xC2\xA0", " ");
  const char* const blanks = " \t\n\v\f";
  const std::size_t first = plain.find_first_not_of(blanks);
  return first == std::string::npos ? "" : plain.substr(first, plain.find_last_not_of(blanks) + 1 - first);
}

/// A cell as a message shows it: on one line, and cut between characters if it is long.
inline std::string shown(std::string_view cell) {
  std::size_t size = std::min<std::size_t>(cell.size(), 80);
  while (size > 0 && size < cell.size() && (static_cast<unsigned char>(cell[size]) & 0xC0U) == 0x80U) --size;
  std::string text(cell.substr(0, size));
  for (char& c : text) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  return size < cell.size() ? text + "..." : text;
}

inline std::string in_quotes(std::string_view cell) { return '"' + shown(cell) + '"'; }

inline bool has_digit(std::string_view cell) { return cell.find_first_of("0123456789") != cell.npos; }

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// The runs of ASCII letters and digits, in lower case. A capital after a small letter starts a word.
inline Cells words_of(std::string_view text) {
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  Cells words;
  char before = '\0';
  for (const char c : text) {
    const bool capital = c >= 'A' && c <= 'Z';
    const bool kept = capital || is_small(c) || (c >= '0' && c <= '9');
    if (kept && (before == '\0' || (capital && is_small(before)))) words.emplace_back();
    if (kept) words.back() += capital ? static_cast<char>(c - 'A' + 'a') : c;
    before = kept ? c : '\0';
  }
  return words;
}

/// The words joined, so that "Unique Tokens" and "unique_tokens" are the same.
inline std::string key_of(std::string_view text) {
  std::string key;
  for (const std::string& word : words_of(text)) key += word;
  return key;
}

}  // namespace support::csv
