// A spreadsheet's rows of totals and averages. Arithmetic finds them, so their labels may be in any language.
#pragma once

#include "values.hpp"

namespace support::csv {

/// Sums over some rows, as a spreadsheet makes them: a cell without a number adds nothing.
struct Sums {
  double params = 0, tokens = 0, loss = 0, rows = 0;

  void add(const Sums& other, double times = 1) {
    params += times * other.params;
    tokens += times * other.tokens;
    loss += times * other.loss;
    rows += times * other.rows;
  }
};

/// Whether every number that the row has is the sum of the others', to within a spreadsheet's rounding. Two
/// rows can add up to a third by chance, so their total must lack a count, or be `labelled`.
inline bool is_total_of(const Sums& row, const Sums& others, bool labelled) {
  const auto adds_up = [](double count, double sum) { return count == 0 || is_about(count, sum, 5e-3); };
  const double fewest = labelled || row.params == 0 || row.tokens == 0 ? 2 : 3;
  return others.rows >= fewest && row.params + row.tokens > 0 && is_about(row.loss, others.loss, 2e-3) &&
         adds_up(row.params, others.params) && adds_up(row.tokens, others.tokens);
}

/// Whether the loss is the mean of the others', and the counts are their means or their sums.
inline bool is_average_of(const Sums& row, const Sums& others) {
  const auto counts_are_over = [&](double rows) {
    return is_about(row.params, others.params / rows, 1e-3) &&
           is_about(row.tokens, others.tokens / rows, 1e-3);
  };
  return others.rows >= 3 && is_about(row.loss, others.loss / others.rows, 2e-3) &&
         (counts_are_over(1) || counts_are_over(others.rows));
}

/// Which rows are totals. Throws for a row that may be an average, since that could also be a run.
inline std::vector<bool> find_totals(const std::vector<Row>& rows, const Values& values) {
  const auto sums_of = [&](const Row& row) {
    const auto number = [&](Column column) { return values.find(row, column).value_or(0); };
    return Sums{number(params), number(tokens), number(loss), number(loss) > 0 ? 1.0 : 0.0};
  };
  // In a file of three rows, any word is more likely to be the name of a run.
  const auto is_labelled = [&](const Row& row) { return rows.size() > 3 && !has_digit(row.cell(0)); };
  std::vector<bool> totals;
  Sums above, section;
  for (const Row& row : rows) {
    const std::string label = key_of(row.cell(0));
    if (is_one_of(label, {"average", "mean", "median"}))
      fail(row.line,
           in_quotes(row.cell(0)) + " may be a summary and not a run. Remove the row, or rename it");
    const Sums own = sums_of(row);
    totals.push_back(is_one_of(label, {"total", "totals", "subtotal", "grandtotal", "sum"}) ||
                     is_total_of(own, section, is_labelled(row)) ||
                     is_total_of(own, above, is_labelled(row)));
    if (totals.back()) {
      section = {};
      continue;
    }
    // Seeds of one run are near their own mean, so a row with the counts of the one before is a run.
    if (totals.size() + 2 > rows.size() && is_average_of(own, above)) {
      const Sums before = sums_of(rows[totals.size() - 2]);
      if (own.params != before.params || own.tokens != before.tokens)
        fail(row.line,
             "it seems to hold the average of the rows above. Remove it, or move it up if it is a run");
    }
    above.add(own);
    section.add(own);
  }
  const Sums first = sums_of(rows.front());
  above.add(first, -1);
  if (is_total_of(first, above, is_labelled(rows.front()))) totals.front() = true;
  return totals;
}

}  // namespace support::csv
