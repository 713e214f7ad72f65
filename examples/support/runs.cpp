#include "runs.hpp"

#include <cmath>
#include <fstream>

#include "csv/checkpoints.hpp"
#include "csv/summaries.hpp"

namespace support {
namespace csv {

inline Named named_by(const Columns& columns) {
  Named named;
  for (const auto& given : columns) {
    const auto column = std::find_if(all_columns.begin(), all_columns.end(),
                                     [&](Column one) { return name_of(one) == given.first; });
    if (column == all_columns.end()) {
      throw std::invalid_argument(in_quotes(given.first) +
                                  " is not a column: they are params, unique_tokens, tokens, loss, epochs, "
                                  "share, state, name and step");
    }
    named[*column] = trimmed(given.second);
    if (named[*column].empty() && is_one_of(given.first, {"params", "tokens", "loss"}))
      throw std::invalid_argument("the " + given.first + " column needs a title, as in " +
                                  option_for(*column));
  }
  return named;
}

/// Lines for the user about single rows. A huge file gets only the first hundred.
inline std::string joined(const Cells& remarks) {
  constexpr std::size_t most = 100;
  std::string text;
  for (std::size_t i = 0; i < std::min(remarks.size(), most); ++i) text += remarks[i] + '\n';
  if (remarks.size() <= most) return text;
  return text + "There are " + std::to_string(remarks.size() - most) + " more such notes on rows.\n";
}

inline bool says_finished(const std::string& state) {
  const Cells words = words_of(state);
  return !words.empty() && std::all_of(words.begin(), words.end(), [](const std::string& word) {
    return is_one_of(
        word, {"finished", "finish", "completed", "complete", "done", "ended", "final", "ok", "good", "pass",
               "passed", "success", "succeeded", "successful", "successfully", "converged"});
  });
}

/// The rows that are finished runs with a loss.
inline Rows finished_runs(const Table& table, const Values& values, Cells& remarks) {
  const std::vector<bool> totals = find_totals(table.rows, values);
  Rows rows;
  Cells total_remarks;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    if (totals[i]) {
      total_remarks.push_back("Skipped " + values.label(table.rows[i]) + ": it is a row of totals.");
    } else {
      rows.push_back(&table.rows[i]);
    }
  }
  rows = last_checkpoints(rows, table, values, remarks);
  remarks.insert(remarks.end(), total_remarks.begin(), total_remarks.end());

  // Some people mark only the runs that failed.
  const bool marks_finished = std::any_of(
      rows.begin(), rows.end(), [&](const Row* row) { return says_finished(values.cell(*row, state)); });
  Rows kept;
  for (const Row* row : rows) {
    const std::string said = values.cell(*row, state), cell = values.cell(*row, loss);
    std::string fault;
    if (is_missing(cell)) fault = cell.empty() ? "it has no loss" : "its loss is " + in_quotes(cell);
    if (!said.empty() && !says_finished(said)) fault = "its state is " + in_quotes(said);
    if (said.empty() && marks_finished) fault = "its state does not say that it finished";
    if (fault.empty()) {
      kept.push_back(row);
    } else {
      remarks.push_back("Skipped " + values.label(*row) + ": " + fault + '.');
    }
  }
  return kept;
}

/// Names each row whose quoted cell holds so many separators that it may have swallowed other rows.
inline void check_quoted_cells(const Table& table, Cells& remarks) {
  for (const Row& row : table.rows) {
    if (row.last_line == row.line) continue;
    Cells cells;
    for (std::size_t i = 0; i < row.size(); ++i) cells.push_back(row.cell(i));
    if (!may_hide_rows(cells, table.separator, table.titles.size() - 1)) continue;
    remarks.push_back("Check " + line_name(row.line) + ": a quoted cell runs on to " +
                      line_name(row.last_line) + ", so these lines are one row.");
  }
}

/// Lightning and Keras count epochs from 0: most runs then end one short of their setting, and none reaches
/// it.
inline bool counts_from_zero(const Rows& rows, const Values& values) {
  std::size_t one_short = 0;
  for (const Row* row : rows) {
    const std::optional<double> done = values.find(*row, epochs);
    const std::optional<double> set = parse_either_way(row->cell(values.layout.spare(epochs)));
    if (!done || !set || *done >= *set || *done != std::floor(*done)) return false;
    if (*done + 1 == *set) ++one_short;
  }
  return 2 * one_short > rows.size();
}

/// From their column, or else from the epochs. In a mix, both are the scarce source's.
inline void add_unique_tokens(Runs& runs, const Rows& rows, const Values& values, Cells& remarks) {
  const Layout& layout = values.layout;
  const bool from_zero = layout.has(epochs) && counts_from_zero(rows, values);
  if (from_zero && !layout.has(unique_tokens))
    runs.notes +=
        layout.quoted(epochs) + " ends one below the epochs that were set, so it is taken to count from 0.\n";
  bool may_disagree = layout.has(epochs) && origin_of(layout.title(epochs)) != configured;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = *rows[i];
    const double seen = runs.tokens[i] * (runs.share.empty() ? 1 : runs.share[i]);
    const double passes = values.find(row, epochs).value_or(0) + (from_zero ? 1 : 0);
    double unique = runs.tokens[i];
    if (layout.has(unique_tokens)) {
      unique = values.get(row, unique_tokens);
      if (may_disagree && passes > 0 &&
          !is_about(std::max(passes, 1.0), std::max(seen / unique, 1.0), 0.25)) {
        remarks.push_back("Check " + runs.labels[i] + ": " + layout.quoted(epochs) + " disagrees with " +
                          layout.quoted(unique_tokens) + ", which is used. To go by the epochs, pass " +
                          option_for(epochs) + '.');
        may_disagree = false;  // once is enough
      }
    } else if (layout.has(epochs) && seen > 0) {
      if (values.cell(row, epochs).empty() || (passes == 0 && values.find(row, epochs))) {
        remarks.push_back("Check " + runs.labels[i] + ": it gives no epochs, and is taken as one.");
      } else {
        unique = seen / (from_zero ? passes : values.get(row, epochs));
        if (unique < 1) values.refuse(row, epochs, "is more than its tokens");
      }
    }
    runs.unique_tokens.push_back(unique);
  }
}

/// Refuses counts that no language model has, which come of a missing or doubled unit. The user who names a
/// column is only told.
inline void check_sizes(Runs& runs, const Rows& rows, const Values& values) {
  const auto check = [&](Column column, const std::vector<double>& counts, double most, auto least_beside) {
    for (std::size_t i = 0; i < rows.size() && values.layout.has(column); ++i) {
      const bool too_few = counts[i] < std::max(1000.0, least_beside(i));
      if (!too_few && counts[i] <= most) continue;
      const std::string doubt = values.complaint(
          *rows[i], column,
          too_few
              ? "is too few for a real run. " + Values::how_to_scale(column)
              : "is too many for a real run. Check the unit in the title " + values.layout.quoted(column));
      if (!values.layout.is_named(column))
        fail(rows[i]->line, doubt + ". If it is right, name the column with " + option_for(column));
      runs.notes += "Check " + runs.labels[i] + ": " + doubt + ".\n";
      return;
    }
  };
  check(tokens, runs.tokens, 1e16, [&](std::size_t i) { return std::min(runs.params[i] / 1e4, 1e6); });
  check(params, runs.params, 1e13, [&](std::size_t i) { return std::min(runs.tokens[i] / 1e6, 1e5); });
  check(unique_tokens, runs.unique_tokens, 1e16,
        [&](std::size_t i) { return std::min(runs.tokens[i] / 1e6, 1e5); });
}

inline double loss_of(const Row& row, const Values& values) {
  const double value = values.get(row, loss);
  if (!values.layout.title(loss).is_perplexity()) return value;
  if (value <= 1) values.refuse(row, loss, "is too low for a perplexity");
  return std::log(value);
}

/// One huge loss is a run that diverged. If most are, they may be perplexities.
inline void check_perplexities(Runs& runs, const Layout& layout) {
  constexpr double greatest_usual_loss = 13;  // guessing among 400,000 tokens costs 12.9 nats
  const auto high = std::count_if(runs.loss.begin(), runs.loss.end(),
                                  [&](double value) { return value > greatest_usual_loss; });
  runs.like_perplexities = !layout.is_named(loss) && !layout.title(loss).is_perplexity() &&
                           2 * static_cast<std::size_t>(high) > runs.loss.size();
  if (runs.like_perplexities) {
    runs.notes += "Check the columns: the values of " + layout.quoted(loss) +
                  " look like perplexities. If they are losses, name their column with " + option_for(loss) +
                  ".\n";
  }
}

inline Runs runs_of(const Table& table, const Layout& layout) {
  const Values values(table, layout);
  Cells remarks;
  const Rows rows = finished_runs(table, values, remarks);
  check_quoted_cells(table, remarks);
  if (rows.empty()) {
    throw std::runtime_error(
        "there are no runs left.\n" + layout.notes() + trimmed(joined(remarks)) +
        (layout.has(state)
             ? "\nA run counts if its state is \"finished\" or the like. To count every run, pass "
               "--column state="
             : ""));
  }
  Runs runs;
  runs.has_unique_tokens = layout.has(unique_tokens) || layout.has(epochs);
  runs.notes = layout.notes();
  for (const Row* row : rows) {
    runs.labels.push_back(values.label(*row));
    runs.params.push_back(values.get(*row, params));
    runs.tokens.push_back(values.get(*row, tokens));
    runs.loss.push_back(loss_of(*row, values));
  }
  if (layout.has(share)) runs.share = shares_of(rows, values, runs.notes);
  add_unique_tokens(runs, rows, values, remarks);
  check_sizes(runs, rows, values);
  check_perplexities(runs, layout);
  runs.notes += joined(remarks);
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
  const csv::Table table = csv::table_of(csv::text_of(text), named);
  return csv::runs_of(table, csv::Layout(table, named));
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
