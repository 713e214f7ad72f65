// The rules that tell from a title's words which column it names, and how well.
#pragma once

#include <array>
#include <optional>

#include "words.hpp"

namespace support::csv {

enum Column : std::size_t { params, unique_tokens, tokens, loss, epochs, share, state, name, step };
constexpr std::array all_columns{params, unique_tokens, tokens, loss, epochs, share, state, name, step};

inline std::string name_of(Column column) {
  return std::array{
      "params", "unique_tokens", "tokens", "loss", "epochs", "share", "state", "name", "step"}[column];
}

/// What the last word of a title such as "params (M)" multiplies its counts by.
inline double unit_of(const std::string& last) {
  if (is_one_of(last, {"k", "thousands"})) return 1e3;
  if (is_one_of(last, {"m", "million", "millions"})) return 1e6;
  if (is_one_of(last, {"b", "bn", "billion", "billions"})) return 1e9;
  return is_one_of(last, {"t", "trillion", "trillions"}) ? 1e12 : 1;
}

/// A title such as "eval/c4/loss" has a group, "eval/c4", and a leaf, "loss".
struct Title {
  std::string text;
  std::string key;  ///< the words of the leaf, joined and without a unit
  Meanings group = 0, leaf = 0;
  Meanings split = 0, measure = 0;  ///< The last such word counts: "train/eval_loss", "lm loss ppl".
  bool ends_in_measure = false;     ///< as "eval/c4/loss" does, and "eval/c4/loss.max" does not
  double unit = 1;

  explicit Title(std::string title) : text(std::move(title)) {
    constexpr std::size_t longest_title = 300;
    if (text.size() > longest_title) return;
    const std::size_t start = text.find_last_of("/.", text.find_first_of("([")) + 1;  // not in "(nats/token)"
    Cells words = words_of(replaced(text.substr(start), "loss", " loss"));            // also in "c4loss"
    if (words.size() > 1) unit = unit_of(words.back());
    if (unit != 1) words.pop_back();
    for (const std::string& one : words) key += one;
    group = read(words_of(text.substr(0, start)));
    leaf = read(words);
    ends_in_measure = ends_in_measure && unit == 1;
  }

  bool has(Meanings meanings) const { return ((group | leaf) & meanings) != 0; }
  bool leaf_has(Meanings meanings) const { return (leaf & meanings) != 0; }
  bool group_has(Meanings meanings) const { return (group & meanings) != 0; }
  bool is_held_out() const { return (split & word::held_out) != 0; }
  bool is_perplexity() const { return measure == word::perplexity && !has(word::logarithm); }

 private:
  Meanings read(const Cells& words) {
    Meanings all = 0;
    for (const Meanings meaning : meanings_of(cut_at_digits(words))) {
      if ((meaning & (word::held_out | word::training)) != 0) split = meaning;
      ends_in_measure = (meaning & word::measure) != 0;
      if (ends_in_measure) measure = meaning;
      all |= meaning;
    }
    return all;
  }
};

/// How well a title names a column: the least wins, by its first number that differs. Empty if it does not.
using Rank = std::optional<std::array<int, 5>>;

/// Where a count comes from, best first.
enum Origin : int { measured, unsaid, configured, of_evaluation };

inline Origin origin_of(const Title& title) {
  if (title.group_has(word::held_out)) return of_evaluation;
  if (title.has(word::setting) || title.group_has(word::params)) return configured;
  // Trainers log under "train/", and keep their settings under "train.". "epoch" is a counter.
  const bool is_logged =
      title.group_has(word::logged) || (title.group_has(word::training) && contains(title.text, "/"));
  return is_logged || title.leaf_has(word::done | word::run) || title.key == "epoch" ? measured : unsaid;
}

/// Ranks a title whose leaf has no words but those `free` and the `qualifiers`, which are listed best first.
inline Rank rank_by_words(const Title& title, Meanings free, std::initializer_list<Meanings> qualifiers,
                          int origin = unsaid) {
  int place = 0, worst = 0;
  for (const Meanings qualifier : qualifiers) {
    ++place;
    if (title.leaf_has(qualifier)) worst = place;
    free |= qualifier;
  }
  if (title.leaf_has(~(free | word::filler))) return std::nullopt;
  if (worst == 0 && title.leaf_has(word::filler)) worst = place + 1;  // "input_tokens" may be something else
  return {{origin, worst, title.leaf_has(word::singular) ? 1 : 0, title.group != 0 ? 1 : 0,
           title.unit != 1 ? 1 : 0}};
}

/// A held-out loss may have any other words, such as the name of its text. Any other loss may not.
inline Rank rank_as_loss(const Title& title) {
  constexpr Meanings plain = word::measure | word::held_out | word::filler | word::logged | word::logarithm |
                             word::epochs | word::singular | word::tokens | word::per;
  if (title.measure == 0 || title.key == "bits" || title.has(word::unrelated)) return std::nullopt;
  const int in_bits = title.measure == word::bits ? 1 : 0;
  const bool ends_in_loss = title.ends_in_measure && contains(key_of(title.text), "loss");
  const int indirect = title.is_perplexity() ? 2 : ends_in_loss ? 0 : 1;
  if (title.is_held_out()) {
    if (title.key.rfind("target", 0) == 0) return std::nullopt;  // where a run was to stop
    int wordy = title.has(word::lowest) ? 1 : 0;
    if (title.has(~(plain | word::lowest)) || title.unit != 1) wordy = title.ends_in_measure ? 2 : 3;
    return {{0, in_bits, title.split == word::test ? 1 : 0, wordy, indirect}};
  }
  const bool is_named_in_group = !title.leaf_has(word::measure);  // "Loss/train", but not "loss/tokens"
  if (title.leaf_has(~(plain | word::training | word::average)) || title.unit != 1 ||
      (is_named_in_group && !title.leaf_has(word::training)))
    return std::nullopt;
  const int wordy = title.key == "loss"                         ? (title.group != 0 ? 1 : 0)
                    : ends_in_loss && !title.has(word::average) ? 2
                                                                : 3;
  return {{1, in_bits, title.is_perplexity() ? 1 : 0, title.split == word::training ? 1 : 0, wordy}};
}

inline Rank rank_as(Column column, const Title& title) {
  constexpr Meanings any_origin = word::done | word::setting | word::source | word::singular;
  // The papers' symbols, when nothing better is there.
  const auto symbol = [&](bool is_symbol, Origin origin) {
    return is_symbol ? Rank({origin, 9, title.group != 0 ? 1 : 0}) : Rank();  // "N" beats "D/N"
  };
  // In "steps/epoch" and "flops/token", the mark divides.
  const bool in_usual_group = title.group == 0 || title.group_has(word::training | word::logged |
                                                                  word::setting | word::data | word::params);
  if (column != loss && !in_usual_group && is_one_of(title.key, {"param", "parameter", "token"}))
    return std::nullopt;
  switch (column) {
    case params:
      if (title.group == word::tokens) return std::nullopt;  // a ratio
      if (!title.leaf_has(word::params) && title.key != "modelsize") return symbol(title.key == "n", unsaid);
      if (title.leaf_has(word::trainable))
        return rank_by_words(title, word::params | word::singular | word::count | word::whole,
                             {word::trainable}, configured);
      return rank_by_words(title, word::params | word::singular,
                           {word::count, word::whole, word::model, word::part, word::size});
    case unique_tokens:
      if (!title.leaf_has(word::unique) && !(title.leaf_has(word::corpus) && title.leaf_has(word::tokens)))
        return symbol(title.text == "U", unsaid);
      if (title.group_has(word::held_out) && !title.leaf_has(word::tokens | word::data)) return std::nullopt;
      return rank_by_words(title, word::unique | word::tokens | word::size | any_origin,
                           {word::count | word::whole | word::training, word::data, word::corpus});
    case tokens:
      if (!title.leaf_has(word::tokens)) return symbol(title.key == "d", configured);
      return rank_by_words(title, word::tokens | any_origin, {word::whole, word::training, word::count},
                           origin_of(title));
    case loss:
      return rank_as_loss(title);
    case epochs:
      if (!title.leaf_has(word::epochs) || !in_usual_group || title.unit != 1) return std::nullopt;
      return rank_by_words(title, word::epochs | word::run | any_origin,
                           {word::count, word::whole | word::training | word::data | word::corpus},
                           origin_of(title));
    case share:
      if (!title.leaf_has(word::share)) return std::nullopt;
      return rank_by_words(title, word::share | word::setting, {word::source, word::percent});
    case state:
      return title.leaf_has(word::state)
                 ? rank_by_words(title, word::state, {word::run, word::experiment | word::training})
                 : std::nullopt;
    case name:
      if (title.leaf == 0 || title.leaf == word::filler) return std::nullopt;
      return rank_by_words(title, word::run, {word::name, word::id, word::experiment, word::model},
                           title.leaf_has(word::run) || title.group == 0 ? measured : unsaid);
    default:
      if (!title.leaf_has(word::step)) return std::nullopt;
      return rank_by_words(title, word::step, {word::training | word::done});
  }
}

/// Whether a title has the words of a held-out loss, whatever else it has.
inline bool speaks_of_held_out_loss(const Title& title) {
  return title.has(word::held_out) && title.measure != 0 && !title.leaf_has(word::setting);
}

/// Whether a title that no rule takes may still be that of the column, so that the user should hear of it.
inline bool resembles(Column column, const Title& title) {
  if (title.leaf_has(word::unrelated)) return false;
  if (column == loss) {
    if (title.is_held_out())
      return !title.has(word::rate | word::step | word::count | word::size | word::tokens);
    return title.split == 0 && title.leaf_has(word::measure) && !title.has(word::setting) &&
           !rank_as_loss(title);
  }
  if (title.has(word::measure | word::held_out)) return false;
  if (column == epochs) return title.leaf_has(word::epochs | word::repeats) && !title.has(word::rate);
  return title.has(word::unique) || title.key == "u" ||
         (title.has(word::tokens) && title.has(word::epochs)) ||
         (title.has(word::corpus | word::data) && title.leaf_has(word::tokens | word::size) &&
          !title.has(word::rate | word::unknown));
}

}  // namespace support::csv
