#include "runs.hpp"

#include <fstream>
#include <sstream>

#include "csv/shares.hpp"
#include "csv/summaries.hpp"

namespace support {
namespace csv {

/// Guessing among 400,000 tokens at random costs 12.9 nats, so a file of losses lies mostly below this.
constexpr double greatest_usual_loss = 13;

inline Named named_by(const Columns& columns) {
  Named named;
  for (const auto& given : columns) {
    std::size_t i = 0;
    while (i < column_count && name_of(Column(i)) != given.first) ++i;
    if (i == column_count) {
      throw std::invalid_argument(
          in_quotes(given.first) +
          " is not a column: they are params, unique_tokens, tokens, loss, epochs, share, state and name");
    }
    named[Column(i)] = trimmed(given.second);
    if (named[Column(i)].empty() && is_one_of(given.first, {"params", "tokens", "loss"}))
      throw std::invalid_argument("the " + given.first + " column needs a title, as in --column " +
                                  given.first + "=NAME");
  }
  return named;
}

inline std::string label_of(const Row& row, const Values& values) {
  const std::string run = values.cell(row, name);
  return line_name(row.line) + (run.empty() ? "" : " (" + shown(run) + ")");
}

/// Why a row is not a finished run. Empty if it is one.
inline std::string fault_of(const Row& row, const Values& values) {
  const std::string said = values.cell(row, state);
  if (is_one_of(key_of(said),
                {"crashed", "crash",    "failed",  "fail",      "failure",  "killed",    "error",
                 "errored", "oom",      "aborted", "cancelled", "canceled", "preempted", "interrupted",
                 "timeout", "diverged", "running", "pending",   "queued",   "scheduled"}))
    return "its state is " + in_quotes(said);
  const std::string cell = values.cell(row, loss);
  if (cell.empty()) return "it has no loss";
  return is_missing(cell) ? "its loss is " + in_quotes(cell) : "";
}

/// In a mix, the epochs are those of the source, which has `part` of the tokens.
inline void add_run(Runs& runs, const Row& row, double part, const Layout& layout, const Values& values) {
  runs.labels.push_back(label_of(row, values));
  runs.params.push_back(values.get(row, params));
  runs.tokens.push_back(values.get(row, tokens));
  double unique = layout.has(unique_tokens) ? values.get(row, unique_tokens) : runs.tokens.back();
  if (layout.has(epochs) && part > 0) {
    if (values.cell(row, epochs).empty() || values.find(row, epochs) == 0.0) {
      runs.notes += "Check " + runs.labels.back() + ": it gives no epochs, and is taken as one.\n";
    } else {
      unique = unique * part / values.get(row, epochs);
      if (unique < 1) values.refuse(row, epochs, "is more than its tokens");
    }
  }
  runs.unique_tokens.push_back(unique);
  runs.loss.push_back(values.get(row, loss));
}

/// One huge loss is a run that diverged. Most of them may be perplexities, and a title can say that they are.
inline void check_perplexities(Runs& runs, std::size_t header_line, const std::string& title, bool is_named) {
  const std::string doubt = "the values of " + in_quotes(title) + " look like perplexities";
  if (has_any(words_of(title), {"ppl", "perplexity"}) && !has_any(words_of(title), {"log", "ln", "loss"}))
    fail(header_line, doubt + "; give their natural logarithms");
  const auto high = std::count_if(runs.loss.begin(), runs.loss.end(),
                                  [](double value) { return value > greatest_usual_loss; });
  runs.like_perplexities = !is_named && 2 * static_cast<std::size_t>(high) > runs.loss.size();
  if (runs.like_perplexities) {
    runs.notes += "Check " + line_name(header_line) + ": " + doubt +
                  ". If they are losses, say so by naming their column with --column loss=NAME.\n";
  }
}

inline Runs runs_of(const Table& table, const Layout& layout, bool loss_is_named) {
  const Values values(table, layout);
  const std::vector<bool> totals = find_totals(table, values);
  Runs runs;
  runs.has_unique_tokens = layout.has(unique_tokens) || layout.has(epochs);
  runs.notes = layout.notes;
  std::vector<const Row*> kept;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const Row& row = table.rows[i];
    if (row.last_line > row.line &&
        may_hide_rows(row.cells, table.separator, table.header.cells.size() - 1)) {
      runs.notes += "Check " + line_name(row.line) + ": a quoted cell runs on to " +
                    line_name(row.last_line) + ", so these lines are one row.\n";
    }
    const std::string fault = totals[i] ? "it is a row of totals" : fault_of(row, values);
    if (fault.empty()) {
      kept.push_back(&row);
    } else {
      runs.notes += "Skipped " + label_of(row, values) + ": " + fault + ".\n";
    }
  }
  if (kept.empty()) throw std::runtime_error("there are no runs left.\n" + trimmed(runs.notes));
  if (layout.has(share))
    runs.share = shares_of(kept, values, table.header.cell(layout.place[share]), runs.notes);
  for (std::size_t i = 0; i < kept.size(); ++i)
    add_run(runs, *kept[i], runs.share.empty() ? 1 : runs.share[i], layout, values);
  check_perplexities(runs, table.header.line, table.header.cells[layout.place[loss]], loss_is_named);
  return runs;
}

}  // namespace csv

Columns take_column_options(std::vector<std::string>& arguments) {
  const std::string joined = "--column=";
  Columns columns;
  std::vector<std::string> rest;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string choice;
    if (arguments[i] == "--column") {
      if (++i < arguments.size()) choice = arguments[i];
    } else if (arguments[i].compare(0, joined.size(), joined) == 0) {
      choice = arguments[i].substr(joined.size());
    } else {
      rest.push_back(arguments[i]);
      continue;
    }
    const std::size_t equals = choice.find('=');
    if (equals == std::string::npos)
      throw std::invalid_argument("--column takes a column and its title, as in --column loss=eval/loss");
    columns[choice.substr(0, equals)] = choice.substr(equals + 1);
  }
  csv::named_by(columns);  // which refuses an unknown column
  arguments = std::move(rest);
  return columns;
}

Runs read_runs(std::istream& text, const Columns& columns) {
  const csv::Named named = csv::named_by(columns);
  std::ostringstream bytes;
  bytes << text.rdbuf();
  const csv::Table table = csv::table_of(bytes.str(), named);
  return csv::runs_of(table, csv::layout_of(table, named), named.count(csv::loss) > 0);
}

Runs read_runs(const std::string& path, const Columns& columns) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  try {
    return read_runs(file, columns);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

}  // namespace support
