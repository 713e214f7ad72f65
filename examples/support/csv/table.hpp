// A file's header and the rows below it, whatever its separator and whatever stands above.
#pragma once

#include <istream>

#include "numbers.hpp"
#include "records.hpp"
#include "titles.hpp"

namespace support::csv {

constexpr std::size_t most_bytes = 100'000'000, most_lines = 1'000'000, most_lines_above_header = 1000;

/// The titles that the user gave for columns. An empty one leaves its column out.
using Named = std::map<Column, std::string>;

/// The cells are kept in one string, so that a wide file takes little more memory than its text.
class Row {
 public:
  std::size_t line, last_line;

  Row(const Cells& cells, std::size_t first, std::size_t last) : line(first), last_line(last) {
    ends_.reserve(cells.size());
    for (const std::string& one : cells)
      ends_.push_back(static_cast<std::uint32_t>(text_.append(one).size()));
  }

  std::size_t size() const { return ends_.size(); }

  std::string cell(std::size_t place) const {
    if (place >= size()) return "";
    const std::size_t start = place == 0 ? 0 : ends_[place - 1];
    return text_.substr(start, ends_[place] - start);
  }

 private:
  std::string text_;
  std::vector<std::uint32_t> ends_;
};

struct Table {
  char separator = ',';
  std::size_t header_line = 0;
  std::vector<Title> titles;
  std::vector<Row> rows;
};

inline Rank rank_of(const Title& title, Column column, const Named& named) {
  const auto given = named.find(column);
  if (given == named.end()) return rank_as(column, title);
  if (given->second.empty()) return std::nullopt;
  if (title.text == given->second) return {{0}};
  const std::string key = key_of(given->second);
  return !key.empty() && key_of(title.text) == key ? Rank({0, 1}) : std::nullopt;
}

inline std::string option_for(Column column) { return "--column " + name_of(column) + "=TITLE"; }

/// The first few of some titles, in quotes.
inline std::string listed(const Cells& titles, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(titles.size(), most); ++i)
    text += (i == 0 ? "" : ", ") + in_quotes(titles[i]);
  return titles.size() > most ? text + " and " + std::to_string(titles.size() - most) + " more" : text;
}

[[noreturn]] inline void fail_for_column(const Table& table, Column column, const Named& named) {
  Cells titles;
  for (const Title& title : table.titles) titles.push_back(title.text);
  const auto given = named.find(column);
  fail(table.header_line, "the header has no column named " +
                              (given == named.end() ? name_of(column) : in_quotes(given->second)) +
                              ". Say which to use with " + option_for(column) + ". Its titles are " +
                              listed(titles, 40));
}

inline std::vector<Column> missing_from(const Table& table, const Named& named) {
  std::vector<Column> missing;
  for (const Column column : {params, tokens, loss}) {
    const auto matches = [&](const Title& title) { return rank_of(title, column, named).has_value(); };
    if (std::none_of(table.titles.begin(), table.titles.end(), matches)) missing.push_back(column);
  }
  return missing;
}

inline Cells without_empty_end(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

inline bool holds_numbers(const Cells& cells) {
  return std::count_if(cells.begin(), cells.end(),
                       [](const std::string& cell) { return parse_either_way(cell).has_value(); }) >= 3;
}

/// The header is the last line to name params, tokens and loss before numbers begin, since a heading above it
/// may name them too. If no line has any of them, it is a comment such as NumPy writes, or starts "# Params".
inline Table find_header(const std::string_view file, const Named& named, bool in_comments = false) {
  std::string_view text = file;
  Table best;
  Cells best_cells;
  std::size_t fewest_missing = 3;
  for (std::size_t line = 1; !text.empty() && line <= most_lines_above_header + 1;
       ++line, text.remove_prefix(first_line(text).size())) {
    if (fewest_missing == 0 && holds_numbers(first_record(text, best.separator, best_cells.size()).cells))
      break;
    for (const char separator : {',', ';', '\t', '|', ' '}) {
      Cells cells =
          without_empty_end(first_record(in_comments ? uncommented(text) : text, separator, 0).cells);
      if (cells == best_cells && fewest_missing == 0) break;
      if (cells.size() < 2 || (separator == ' ' && fewest_missing == 0 && best.separator != ' ')) continue;
      Table table{separator, line, {cells.begin(), cells.end()}, {}};
      const std::size_t missing = missing_from(table, named).size();
      if (missing > 0 && (missing >= fewest_missing || separator == ' ')) continue;
      best = std::move(table);
      best_cells = std::move(cells);
      fewest_missing = missing;
      if (missing == 0) break;
    }
  }
  if (best_cells.size() > most_columns)
    fail(best.header_line, "it has more than 50,000 columns. Export only those that describe the runs");
  if (fewest_missing == 3 && !in_comments) return find_header(file, named, true);
  if (fewest_missing == 3) {
    throw std::runtime_error(
        "no line is a header that names the columns params, tokens and loss. Add one at the top, or say "
        "which columns to use with --column params=TITLE, and so on");
  }
  if (fewest_missing > 0) fail_for_column(best, missing_from(best, named).front(), named);
  return best;
}

/// All of a stream, with each line ending in \n. It stops reading at the limit.
inline std::string text_of(std::istream& stream) {
  const std::string advice = ", which is the most that can be read. Export one row for each run";
  std::string text, block(65536, '\0');
  while (stream.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    text.append(block, 0, static_cast<std::size_t>(stream.gcount()));
    if (text.size() > most_bytes) throw std::runtime_error("it is larger than 100 MB" + advice);
  }
  if (stream.bad()) throw std::runtime_error("it cannot be read as a file");
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error("it is not UTF-8 text; save it as CSV UTF-8");
  if (text.compare(0, 3, "\xEF\xBB\xBF") == 0) text.erase(0, 3);
  text = replaced(text, "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  if (text.empty() || text.back() != '\n') text += '\n';
  if (count_of(text, '\n') > most_lines)
    throw std::runtime_error("it has more than 1,000,000 lines" + advice);
  return text;
}

inline Table table_of(std::string_view text, const Named& named) {
  Table table = find_header(text, named);
  std::size_t line = 1;
  for (; line < table.header_line; ++line) text.remove_prefix(first_line(text).size());
  const auto next_record = [&](std::size_t width) {
    Record record = first_record(text, table.separator, width);
    line += count_of(text.substr(0, record.size), '\n');
    text.remove_prefix(record.size);
    return std::move(record.cells);
  };
  text = uncommented(text);
  const Cells header = next_record(0);
  const Cells titles = without_empty_end(header);
  while (!text.empty()) {
    const std::size_t first = line;
    const Cells cells = without_empty_end(next_record(header.size()));
    if (cells.size() > titles.size()) {
      fail(first, "it has " + std::to_string(cells.size()) + " cells, but the header has " +
                      std::to_string(titles.size()) +
                      ". Put quotes around any cell that holds the separator");
    }
    if (!cells.empty() && cells != titles) table.rows.emplace_back(cells, first, line - 1);
  }
  if (table.rows.empty()) throw std::runtime_error("there are no runs below the header");
  return table;
}

}  // namespace support::csv
