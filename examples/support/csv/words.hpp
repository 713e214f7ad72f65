// The words that trackers, trainers and people put in the titles of columns, and what each one means.
#pragma once

#include <cstdint>
#include <map>

#include "text.hpp"

namespace support::csv {

/// A set of the meanings below, one bit each.
using Meanings = std::uint64_t;

namespace word {
enum : Meanings {
  // What a column holds.
  params = 1ULL << 0U,
  tokens = 1ULL << 1U,
  epochs = 1ULL << 2U,
  repeats = 1ULL << 3U,
  loss = 1ULL << 4U,
  perplexity = 1ULL << 5U,
  bits = 1ULL << 6U,
  share = 1ULL << 7U,
  state = 1ULL << 8U,
  step = 1ULL << 9U,
  run = 1ULL << 10U,
  name = 1ULL << 11U,
  id = 1ULL << 12U,
  experiment = 1ULL << 13U,
  // On which text.
  validation = 1ULL << 14U,
  test = 1ULL << 15U,
  training = 1ULL << 16U,
  unique = 1ULL << 17U,
  corpus = 1ULL << 18U,
  data = 1ULL << 19U,
  source = 1ULL << 20U,
  // Whether it was measured or set beforehand.
  done = 1ULL << 21U,
  logged = 1ULL << 22U,
  setting = 1ULL << 23U,
  // How much of it.
  count = 1ULL << 24U,
  whole = 1ULL << 25U,
  model = 1ULL << 26U,
  size = 1ULL << 27U,
  part = 1ULL << 28U,
  trainable = 1ULL << 29U,
  lowest = 1ULL << 30U,
  logarithm = 1ULL << 31U,
  percent = 1ULL << 32U,
  singular = 1ULL << 33U,
  // The rest.
  filler = 1ULL << 34U,
  per = 1ULL << 35U,
  unit_of_work = 1ULL << 36U,
  unrelated = 1ULL << 37U,  ///< makes a title one of something else, as in "z_loss" or "warmup_epochs"
  average = 1ULL << 38U,
  unknown = 1ULL << 39U,

  held_out = validation | test,
  rate = per | unit_of_work,
  measure = loss | perplexity | bits,
};
}  // namespace word

inline const std::map<std::string, Meanings>& vocabulary() {
  static const std::map<std::string, Meanings> known = [] {
    const std::pair<Meanings, const char*> lists[] = {
        {word::params, "params parameters param parameter"},
        {word::tokens, "tokens token toks"},
        {word::epochs, "epochs epoch passes"},
        {word::singular, "param parameter token epoch"},
        {word::repeats, "repeats repeat repetitions repetition reps"},
        {word::loss, "loss losses ce xent crossentropy nll nats"},
        {word::perplexity, "perplexity ppl"},
        {word::bits, "bits bpb bpc bpt perbyte perchar percharacter"},
        {word::share, "share"},
        {word::state, "state status"},
        {word::step, "step iteration iter checkpoint ckpt"},
        {word::run, "run"},
        {word::name, "name"},
        {word::id, "id uuid"},
        {word::experiment, "experiment job slurm"},
        {word::validation, "val valid validation eval evaluation dev heldout holdout unseen"},
        {word::test, "test testing"},
        {word::training, "train training trainer pretraining"},
        {word::unique, "unique uniq distinct"},
        {word::corpus, "dataset corpus"},
        {word::data, "data"},
        {word::source, "source scarce target mix"},
        {word::done, "seen consumed trained processed completed done elapsed actual cumulative current"},
        {word::logged, "metrics metric summary throughput"},
        {word::setting, "max target planned budget config configured args hparams optim"},
        {word::count, "n num number no count"},
        {word::whole, "total all full base"},
        {word::model, "model"},
        {word::size, "size"},
        {word::part, "nonembedding nonembeddings nonembed nonemb noembed active activated"},
        {word::trainable, "trainable adapter lora"},
        {word::lowest, "best min"},
        {word::logarithm, "log ln"},
        {word::percent, "pct percent percentage"},
        {word::filler, "of in final last lm input global"},
        {word::average, "avg"},
        {word::per, "per"},
        {word::unit_of_work, "steps iters samples batch batches"},
        {word::unrelated,
         "z aux router balancing kl reg std stderr var delta diff gap ratio pred predicted expected fitted "
         "baseline initial scale weight coef warmup time runtime seconds every interval freq patience"},
    };
    std::map<std::string, Meanings> words;
    for (const auto& [meaning, list] : lists) {
      for (const std::string& one : words_of(list)) words[one] |= meaning;
    }
    return words;
  }();
  return known;
}

/// Adds the known words that make up `text`, as "num" and "params" make "numparams". False if none do.
inline bool add_known_words(const std::string& text, std::vector<Meanings>& words) {
  for (std::size_t size = text.size(); size > 0; --size) {
    const auto known = vocabulary().find(text.substr(0, size));
    if (known == vocabulary().end()) continue;
    words.push_back(known->second);
    if (size == text.size() || add_known_words(text.substr(size), words)) return true;
    words.pop_back();
  }
  return false;
}

/// The words cut where letters meet digits, as in "c4val".
inline Cells cut_at_digits(const Cells& words) {
  Cells pieces;
  for (const std::string& whole : words) {
    for (std::size_t i = 0; i < whole.size(); ++i) {
      if (i == 0 || (whole[i] <= '9') != (whole[i - 1] <= '9')) pieces.emplace_back();
      pieces.back() += whole[i];
    }
  }
  return pieces;
}

/// The meaning of each word in turn. Two that make one known word, as "held out" does, count as that word.
inline std::vector<Meanings> meanings_of(const Cells& words) {
  constexpr std::size_t longest_word = 32;
  std::vector<Meanings> meanings;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string text = words[i];
    if (i + 1 < words.size() && vocabulary().count(text + words[i + 1]) > 0) text += words[++i];
    if (text.size() > longest_word || !add_known_words(text, meanings)) meanings.push_back(word::unknown);
  }
  return meanings;
}

}  // namespace support::csv
