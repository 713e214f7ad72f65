// What a column's title says that it holds, in the words of trackers, trainers and people.
#pragma once

#include <array>
#include <optional>

#include "text.hpp"

namespace support::csv {

enum Column : std::size_t { params, unique_tokens, tokens, loss, epochs, share, state, name, column_count };

inline std::string name_of(Column column) {
  return std::array{"params", "unique_tokens", "tokens", "loss", "epochs", "share", "state", "name"}[column];
}

/// How well a title names a column: the least rank wins, and no rank is no match.
using Rank = std::optional<std::size_t>;

/// What a title such as "params (M)" multiplies its counts by.
inline double unit_of(const std::string& title) {
  const Cells words = words_of(title);
  if (words.size() < 2) return 1;
  if (is_one_of(words.back(), {"k", "thousands"})) return 1e3;
  if (is_one_of(words.back(), {"m", "million", "millions"})) return 1e6;
  if (is_one_of(words.back(), {"b", "bn", "billion", "billions"})) return 1e9;
  return is_one_of(words.back(), {"t", "trillion", "trillions"}) ? 1e12 : 1;
}

inline bool has_any(const Cells& words, std::initializer_list<std::string_view> wanted) {
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return is_one_of(word, wanted); });
}

inline bool is_validation(const Cells& words) {
  return has_any(words, {"eval", "evaluation", "val", "valid", "validation", "dev", "heldout", "holdout"});
}

/// By the order of `keys`. For each, a whole title beats one in a group, as in "train/tokens" or
/// "model.n_params", and that beats one with a unit, or in the group of validation.
inline Rank rank_among(const std::string& title, std::initializer_list<std::string_view> keys) {
  const std::string whole = key_of(title);
  const std::string leaf = key_of(title.substr(title.find_last_of("/.") + 1));
  const Cells words = words_of(title);
  const std::size_t unit = unit_of(title) == 1 ? 0 : std::min(words.back().size(), leaf.size());
  std::size_t rank = 0;
  for (const std::string_view key : keys) {
    if (whole == key) return rank;
    if (leaf == key) return rank + (is_validation(words) ? 3 : 1);
    if (leaf.substr(0, leaf.size() - unit) == key) return rank + 2;
    rank += 4;
  }
  return std::nullopt;
}

/// Validation loss, then test loss, then loss that does not say, then training loss.
inline Rank rank_as_loss(const std::string& title) {
  if (key_of(title) == "loss") return 6;
  Cells words = words_of(replaced(title, "loss", " loss"));
  if (!has_any(words, {"loss"})) return std::nullopt;
  const bool ends_in_loss = words.back() == "loss";
  const bool in_group = key_of(title.substr(title.find_last_of("/.") + 1)) == "loss";
  const auto is_filler = [](const std::string& word) {
    return is_one_of(word, {"loss", "metrics", "metric", "summary", "final", "last", "lm", "ce", "cross",
                            "entropy", "nll", "nats", "epoch"});
  };
  words.erase(std::remove_if(words.begin(), words.end(), is_filler), words.end());
  const bool is_part = has_any(words, {"z", "aux", "router", "balancing", "kl", "reg", "std", "delta", "pred",
                                       "predicted", "expected", "target", "fitted", "baseline", "initial"});
  const bool test = has_any(words, {"test"});
  if ((test || is_validation(words)) && !is_part && (words.size() == 1 || ends_in_loss))
    return (test ? 3U : 0U) + (words.size() == 1 ? 0U : has_any(words, {"best", "min"}) ? 1U : 2U);
  if (words.size() == 1 && has_any(words, {"train", "training"})) return in_group ? 9 : 10;
  if (in_group) return 7;
  return words.empty() ? Rank(8) : std::nullopt;
}

inline Rank rank_as(Column column, const std::string& title) {
  switch (column) {
    case params:
      return rank_among(
          title, {"params", "parameters", "nparams", "numparams", "nparameters", "numparameters",
                  "totalparams", "totalparameters", "paramcount", "parametercount", "numberofparameters",
                  "modelparams", "modelparameters", "trainableparams", "trainableparameters",
                  "nonembeddingparams", "modelsize", "n"});
    case unique_tokens:
      return rank_among(title, {"uniquetokens", "nuniquetokens", "numuniquetokens", "uniqtokens",
                                "tokensunique", "uniquedata", "datasettokens", "corpustokens"});
    case tokens:
      return rank_among(
          title, {"tokens", "numinputtokensseen", "tokensseen", "seentokens", "consumedtokens",
                  "consumedtraintokens", "tokenstrained", "trainedtokens", "totaltokens", "traintokens",
                  "trainingtokens", "ntokens", "numtokens", "tokencount", "numberoftokens", "d"});
    case loss:
      return rank_as_loss(title);
    case epochs: {
      const std::size_t mark = title.find_last_of("/.");  // "steps/epoch" is a rate, and not a group
      const bool in_other_group =
          mark != std::string::npos && !has_any(words_of(title.substr(0, mark)),
                                                {"train", "trainer", "training", "params", "hparams",
                                                 "metrics", "config", "summary", "args", "data", "optim"});
      if (in_other_group || unit_of(title) != 1) return std::nullopt;
      return rank_among(title, {"epochs", "epoch", "nepochs", "numepochs", "numtrainepochs", "trainepochs"});
    }
    case share:
      return rank_among(title, {"share", "sourceshare", "scarceshare", "targetshare", "mixshare", "sharepct",
                                "sharepercent", "sharepercentage"});
    case state:
      return rank_among(title, {"state", "status", "runstate", "runstatus"});
    default:
      return rank_among(title, {"run", "runname", "name", "runid", "experiment", "model", "id"});
  }
}

}  // namespace support::csv
