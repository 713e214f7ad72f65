// Which of a table's columns are read, and what the user should know of those that are not.
#pragma once

#include <utility>

#include "table.hpp"

namespace support::csv {

constexpr std::size_t absent = std::string::npos;

/// A place in the table, and how well its title names a column.
struct Candidate {
  std::size_t place;
  Rank rank;
};

class Layout {
 public:
  Layout(const Table& table, const Named& named) : table_(table), named_(named) {
    look_at_cells();
    place_.fill(absent);
    spare_.fill(absent);
    for (const Column column : all_columns) {
      if (column != unique_tokens || is_named(unique_tokens) || !is_named(epochs)) choose(column);
    }
    if (!is_named(loss)) check_loss();
    if (!has(unique_tokens)) check_repetition();
    if (!is_named(params) && title(params).leaf_has(word::trainable))
      warn(quoted(params) + " may count only an adapter. The size must be that of the whole model");
  }

  bool has(Column column) const { return place_[column] != absent; }
  std::size_t place(Column column) const { return place_[column]; }
  /// Where what was configured stands, if the place has what the runs did.
  std::size_t spare(Column column) const { return spare_[column]; }
  const Title& title(Column column) const { return table_.titles[place_[column]]; }
  std::string quoted(Column column) const { return in_quotes(title(column).text); }
  bool is_named(Column column) const { return named_.count(column) > 0 && has_title(column); }
  bool is_left_out(Column column) const { return named_.count(column) > 0 && !has_title(column); }

  /// A line that says what is read from where, then one for each doubt.
  std::string notes() const {
    std::string text;
    for (const Column column : all_columns) {
      if (!has(column) || column == step || (column == epochs && has(unique_tokens))) continue;
      text += (text.empty() ? "Columns: " : ", ") + name_of(column) + " = " + quoted(column);
      if (column < loss && title(column).unit != 1)
        text += " times 1e" + std::to_string(std::to_string(std::uint64_t(title(column).unit)).size() - 1);
      if (column == loss && title(loss).is_perplexity())
        text += " (the natural logarithm of this perplexity)";
    }
    if (!has(unique_tokens)) {
      text += !has(epochs) ? ". With no unique tokens or epochs, every run is one epoch"
              : has(share) ? ". Unique tokens are share * tokens / epochs"
                           : ". Unique tokens are tokens / epochs";
    }
    return text + ".\n" + warnings_;
  }

 private:
  /// The most that any cell of a column holds.
  enum class Content { nothing, words, number, positive };

  bool has_title(Column column) const { return !named_.at(column).empty(); }
  void warn(const std::string& doubt) { warnings_ += "Check the columns: " + doubt + ".\n"; }

  void look_at_cells() {
    content_.resize(table_.titles.size());
    for (const Row& row : table_.rows) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (content_[i] == Content::positive) continue;
        const std::string cell = row.cell(i);
        const bool positive = cell.find_first_of("123456789") != std::string::npos && cell[0] != '-';
        const Content held = cell.empty()       ? Content::nothing
                             : is_missing(cell) ? Content::words
                             : positive         ? Content::positive
                                                : Content::number;
        content_[i] = std::max(content_[i], held);
      }
    }
  }

  /// Trainers write 0 for tokens that they did not count, and -1 for a limit that is not set.
  bool is_filled(std::size_t place, Column column) const {
    if (column >= state) return content_[place] >= Content::words;
    const bool is_setting = origin_of(table_.titles[place]) == configured;
    return content_[place] >= (column == tokens || is_setting ? Content::positive : Content::number);
  }

  /// Best first. Columns that are not filled count only if `all`.
  std::vector<Candidate> candidates(Column column, bool all) const {
    std::vector<Candidate> found;
    for (std::size_t i = 0; i < table_.titles.size(); ++i) {
      const Rank rank = rank_of(table_.titles[i], column, named_);
      if (rank && (all || is_filled(i, column))) found.push_back({i, rank});
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const Candidate& a, const Candidate& b) { return a.rank < b.rank; });
    return found;
  }

  /// 0 for a cell that is not a number.
  double count(const Row& row, std::size_t place) const {
    return parse_either_way(row.cell(place)).value_or(0) * table_.titles[place].unit;
  }

  /// Whether two columns disagree in any row that has both.
  bool differ(std::size_t one, std::size_t other, double tolerance) const {
    return std::any_of(table_.rows.begin(), table_.rows.end(), [&](const Row& row) {
      return row.cell(one) != row.cell(other) && count(row, one) > 0 && count(row, other) > 0 &&
             !is_about(count(row, one), count(row, other), tolerance);
    });
  }

  /// Some trainers log the tokens of each step. No run then comes near the tokens that it was given.
  bool is_of_one_step(std::size_t logged, std::size_t given) const {
    return std::all_of(table_.rows.begin(), table_.rows.end(),
                       [&](const Row& row) { return 100 * count(row, logged) <= count(row, given); });
  }

  /// The filled column whose title is just the column's name, such as "loss".
  std::size_t plain_place(Column column) const {
    for (const Candidate& one : candidates(column, false)) {
      if (key_of(table_.titles[one.place].text) == key_of(name_of(column))) return one.place;
    }
    return absent;
  }

  void choose(Column column) {
    std::vector<Candidate> found = candidates(column, false);
    if (found.empty() && (column == params || column == tokens || column == loss || is_named(column))) {
      found = candidates(column, true);  // its rows will say what they lack
      if (found.empty()) fail_for_column(table_, column, named_);
    }
    if (found.empty()) return;
    place_[column] = found[0].place;
    if (column >= state) return;
    constexpr std::size_t most_compared = 16;
    found.resize(std::min(found.size(), most_compared));
    const auto setting = std::find_if(found.begin(), found.end(), [&](const Candidate& one) {
      const Title& its = table_.titles[one.place];
      return its.key.size() > 1 && (origin_of(its) == unsaid || origin_of(its) == configured);
    });
    if ((column == tokens || column == epochs) && origin_of(title(column)) == measured &&
        setting != found.end()) {
      spare_[column] = setting->place;
      if (column == tokens && is_of_one_step(place_[column], spare_[column])) {
        place_[column] = std::exchange(spare_[column], absent);
        return;
      }
    }
    for (std::size_t i = 1; i < found.size(); ++i) {
      if (settle(column, found[0], found[i])) break;
    }
  }

  /// Speaks up if another candidate has other numbers, and returns whether it did.
  bool settle(Column column, const Candidate& best, const Candidate& other) {
    const Title& rival = table_.titles[other.place];
    const bool tied = best.rank == other.rank && (column == loss || rival.key == title(column).key);
    const bool is_noteworthy = column != loss && rival.key.size() > 1 && origin_of(rival) != of_evaluation &&
                               !(column == epochs && has(unique_tokens));
    if (!(tied || is_noteworthy) || !differ(best.place, other.place, tied ? 0 : 0.05)) return false;
    const std::string doubt = "both " + quoted(column) + " and " + in_quotes(rival.text) + " could be the " +
                              name_of(column) + " column, and they differ";
    const std::size_t plain = plain_place(column);
    if (tied && (column != epochs || !has(unique_tokens))) {
      if (plain == absent || plain == best.place)
        fail(table_.header_line, doubt + ". Choose one with " + option_for(column));
      if (column != loss) place_[column] = plain;  // but a plain loss may be the training loss
    }
    warn(doubt + ". " + quoted(column) + " is used; choose another with " + option_for(column));
    return true;
  }

  /// The titles of unused columns of numbers that resemble the column.
  Cells lookalikes(Column column) const {
    Cells titles;
    for (std::size_t i = 0; i < table_.titles.size(); ++i) {
      const bool is_used = std::count(place_.begin(), place_.end(), i) > 0;
      if (!is_used && content_[i] == Content::positive && resembles(column, table_.titles[i]) &&
          (column == loss || !rank_as(column, table_.titles[i])))
        titles.push_back(table_.titles[i].text);
    }
    return titles;
  }

  /// Names a column that may be a held-out loss, and says why it is not read. Empty if there is none.
  std::string unusable_held_out_loss() const {
    const Title& best = table_.titles[candidates(loss, true)[0].place];
    if (best.is_held_out()) return "the held-out loss " + in_quotes(best.text) + " has no numbers";
    for (std::size_t i = 0; i < table_.titles.size(); ++i) {
      if (i != place_[loss] && content_[i] == Content::positive && speaks_of_held_out_loss(table_.titles[i]))
        return "it is not clear whether " + in_quotes(table_.titles[i].text) + " is a held-out loss";
    }
    return "";
  }

  /// Training loss keeps falling while a model overfits, so it must never stand in for a held-out one.
  void check_loss() {
    if (title(loss).has(word::lowest))
      warn(quoted(loss) +
           " seems to be each run's best loss. That hides overfitting, so export the last if you can");
    if (title(loss).measure == word::bits)
      warn(quoted(loss) + " is not in nats per token. It is read as written, so forecasts are in its unit");
    if (title(loss).is_held_out()) return;
    if (const std::string doubt = unusable_held_out_loss(); !doubt.empty()) {
      const std::string advice = ". Choose the loss with " + option_for(loss);
      if (plain_place(loss) != place_[loss])
        fail(table_.header_line, doubt + ", and " + quoted(loss) + " may hide overfitting" + advice);
      warn(doubt + ", so " + quoted(loss) + " is used. If that is the training loss, it hides overfitting" +
           advice);
      return;
    }
    if (title(loss).split == word::training) {
      warn(quoted(loss) +
           " is a training loss, which hides overfitting. Export a validation loss if you can");
    }
    if (const Cells others = lookalikes(loss); !others.empty())
      warn("if a held-out loss is in " + listed(others, 5) + ", choose it with " + option_for(loss));
  }

  /// Runs must not be taken for one epoch because a title was not understood.
  void check_repetition() {
    if (has(epochs) && !is_named(epochs) && origin_of(title(epochs)) == configured)
      warn(quoted(epochs) +
           " is a setting. It is taken as the epochs done, which is wrong for a run that stopped early");
    if (is_left_out(unique_tokens) || is_named(epochs)) return;
    for (const Title& one : table_.titles) {
      if (has(epochs) || !one.has(word::unique) || !contains(key_of(one.text), "uniq")) continue;
      const std::string doubt = rank_as(unique_tokens, one)
                                    ? " has no numbers. Fill it in"
                                    : " may be the unique tokens. If so, pass " + option_for(unique_tokens);
      fail(table_.header_line,
           in_quotes(one.text) + doubt + ". If every run is one epoch, pass --column unique_tokens= instead");
    }
    for (const Column column : {unique_tokens, epochs}) {
      const Cells others = lookalikes(column);
      if (others.empty() || is_left_out(column) || (column == epochs && has(epochs))) continue;
      warn("if the " + replaced(name_of(column), "_", " ") + " are in " + listed(others, 5) +
           ", which is not read, say so with " + option_for(column));
    }
  }

  const Table& table_;
  const Named& named_;
  std::vector<Content> content_;
  std::array<std::size_t, all_columns.size()> place_{}, spare_{};
  std::string warnings_;
};

}  // namespace support::csv
