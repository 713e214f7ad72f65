// Text split into records and cells by libcsv, so that no quotation mark can lose a row unseen.
#pragma once

#if __has_include(<csv.h>)
#include <csv.h>
#else
#include "/usr/include/csv.h"  // conda's cling does not search the system's headers
#endif

#include <new>
#include <optional>

#include "text.hpp"

namespace support::csv {

constexpr std::size_t most_columns = 50'000;

struct Record {
  Cells cells;
  std::size_t size = 0;  ///< the bytes of text that it took
};

/// The first line, with its end.
inline std::string_view first_line(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

inline std::string_view uncommented(std::string_view text) {
  return text.substr(text.substr(0, 2) == "# " ? 2 : 0);
}

inline std::size_t count_of(std::string_view text, char wanted) {
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), wanted));
}

/// What a quotation mark may be: only what RFC 4180 allows, also a character inside a cell, or only that.
enum class Quotes { standard, lenient, literal };

/// The first record of a text whose lines all end in \n. Empty if its quotation marks break the rule.
inline std::optional<Record> parse_record(std::string_view text, char separator, Quotes quotes) {
  struct Reader {
    csv_parser parser{};
    Record record;
    bool ended = false;
    ~Reader() { csv_free(&parser); }
  } reader;
  csv_init(&reader.parser, quotes == Quotes::standard ? CSV_REPALL_NL | CSV_STRICT : CSV_REPALL_NL);
  csv_set_delim(&reader.parser, static_cast<unsigned char>(separator));
  if (quotes == Quotes::literal) csv_set_quote(&reader.parser, '\r');  // which the text never holds
  const auto on_cell = [](void* bytes, std::size_t size, void* data) {
    Cells& cells = static_cast<Reader*>(data)->record.cells;
    if (cells.size() <= most_columns) cells.push_back(trimmed({static_cast<const char*>(bytes), size}));
  };
  const auto on_end = [](int, void* data) { static_cast<Reader*>(data)->ended = true; };

  while (!reader.ended) {
    const std::string_view line = first_line(text.substr(reader.record.size));
    reader.record.size += line.size();
    csv_set_blk_size(&reader.parser, reader.record.size + 1);  // or a long cell grows 128 bytes at a time
    if (line.empty()) return std::nullopt;
    if (csv_parse(&reader.parser, line.data(), line.size(), on_cell, on_end, &reader) == line.size())
      continue;
    if (csv_error(&reader.parser) == CSV_EPARSE) return std::nullopt;
    throw std::bad_alloc();  // libcsv's other errors are of memory
  }
  Cells& cells = reader.record.cells;
  if (separator == ' ') cells.erase(std::remove(cells.begin(), cells.end(), ""), cells.end());
  return std::move(reader.record);
}

/// Whether a cell holds that many separators, as one that swallowed rows would.
inline bool may_hide_rows(const Cells& cells, char separator, std::size_t separators) {
  return std::any_of(cells.begin(), cells.end(),
                     [&](const std::string& cell) { return count_of(cell, separator) >= separators; });
}

/// The first record if quotation marks pair up wherever they stand, as in betas="0.9,0.95" or "a \"b\", c".
/// libcsv has no such rule, so the separators that they enclose are hidden from it.
inline std::optional<Record> parse_with_pairs(std::string_view text, char separator) {
  std::string masked;
  std::size_t size = 0;
  bool inside = false;
  for (; size < text.size() && (inside || text[size] != '\n'); ++size) {
    inside = inside != (text[size] == '"');
    if (text[size] == '"' || text[size] == '\n') continue;
    masked += inside && text[size] == separator ? '\0' : text[size];
  }
  if (inside) return std::nullopt;
  Record record = parse_record(masked + '\n', separator, Quotes::literal).value();
  for (std::string& cell : record.cells) std::replace(cell.begin(), cell.end(), '\0', separator);
  record.size = size + 1;
  return record;
}

/// The first record. Where it breaks the standard, the reading nearer to `width` cells, if that is not 0.
inline Record first_record(std::string_view text, char separator, std::size_t width) {
  const std::string_view line = first_line(text);
  if (uncommented(line) != line) return {{}, line.size()};
  if (auto standard = parse_record(text, separator, Quotes::standard)) return std::move(*standard);

  // Given more than the line, libcsv's lenient rule runs on through the rows below an unclosed mark.
  std::optional<Record> alone = parse_record(line, separator, Quotes::lenient);
  if (!alone) alone = parse_record(line, separator, Quotes::literal);
  const std::optional<Record> paired = parse_with_pairs(width == 0 ? line : text, separator);
  if (!paired) return alone.value();
  const Cells& cells = alone.value().cells;
  const bool is_row = cells.size() <= width && std::count_if(cells.begin(), cells.end(), has_digit) >= 2;
  if (is_row && paired->size > line.size() && may_hide_rows(paired->cells, separator, 2)) return *alone;
  const auto misfit = [&](const Record& record) {
    return width == 0 ? 0 : std::max(record.cells.size(), width) - std::min(record.cells.size(), width);
  };
  return misfit(*paired) <= misfit(*alone) ? *paired : *alone;
}

}  // namespace support::csv
