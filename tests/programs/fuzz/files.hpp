// The reader of CSV files gives back what was written, and refuses the rest with a cause.
#pragma once

#include "input.hpp"
#include "support/runs.hpp"

namespace fuzz {

/// Empty if it is refused.
inline std::optional<support::Runs> read(const std::string& text, std::string& cause) {
  std::istringstream file(text);
  try {
    return support::read_runs(file);
  } catch (const std::runtime_error& error) {
    cause = error.what();
    EXPECT(!cause.empty());
    return std::nullopt;
  }
}

inline bool same_numbers(const support::Runs& a, const support::Runs& b) {
  return a.params == b.params && a.unique_tokens == b.unique_tokens && a.tokens == b.tokens &&
         a.loss == b.loss && a.share == b.share;
}

/// Any bytes, and among them the words that files of runs are made of.
inline std::string scrap(Input& in, std::size_t most) {
  constexpr const char* words[] = {",",
                                   ",",
                                   ",",
                                   "\n",
                                   "\"",
                                   "\"\"",
                                   ";",
                                   "\t",
                                   "|",
                                   " ",
                                   "1e8",
                                   "25B",
                                   "3.5",
                                   "3,5",
                                   "1,000",
                                   "4",
                                   "NaN",
                                   "# ",
                                   "total",
                                   "crashed",
                                   "params",
                                   "tokens",
                                   "loss",
                                   "epochs",
                                   "state",
                                   "share",
                                   "30%",
                                   " (M)",
                                   "\xC2\xA0",
                                   "1e8,2e9,3.5\n",
                                   "1e7,4e9,4.5,",
                                   "val_",
                                   "train/",
                                   "max_",
                                   "ppl",
                                   "step",
                                   "finished",
                                   "1e8,1e9,3.9,2,a\n"};
  std::string text;
  for (std::size_t count = in.size(0, most); count > 0 && in.remaining_bytes() > 0; --count) {
    const char byte = in.ConsumeIntegral<char>();
    if (byte != '\r' && byte != '\0')
      text += in.size(0, 3) == 3 ? std::string(1, byte)
                                 : words[static_cast<unsigned char>(byte) % std::size(words)];
  }
  return text;
}

/// What is read is fit for the library, and the same as Windows would save it.
inline void fuzz_any_file(Input& in) {
  const std::string text =
      in.PickValueInArray({"", "params,tokens,loss", "params,tokens,loss\n",
                           "params,tokens,loss,epochs,run\n", "params,unique_tokens,tokens,loss,share\n",
                           "run;params;unique_tokens;tokens;loss;state\n"}) +
      scrap(in, 60);
  std::string cause;
  const auto runs = read(text, cause);
  std::string windows = text.rfind("\xEF\xBB\xBF", 0) == 0 ? "" : "\xEF\xBB\xBF";
  for (const char byte : text) windows += byte == '\n' ? "\r\n" : std::string(1, byte);
  std::string other_cause;
  const auto other = read(windows, other_cause);
  EXPECT(cause == other_cause);
  if (!runs) return;
  EXPECT(same_numbers(*runs, *other) && runs->labels == other->labels);
  EXPECT(!runs->loss.empty() && runs->labels.size() == runs->loss.size());
  EXPECT(runs->share.empty() || runs->share.size() == runs->loss.size());
  for (const double share : runs->share) EXPECT(share >= 0 && share <= 1);
  long line = 1;
  for (const std::string& label : runs->labels)
    EXPECT(std::exchange(line, std::stol(label.substr(5))) < std::stol(label.substr(5)));
  EXPECT(line <= 1 + std::count(text.begin(), text.end(), '\n'));
  for (const dw::ShareObservation& row : runs->share_observations()) {
    EXPECT(row.loss > 0 && is_number(row.loss) && row.params >= 1000 && row.tokens >= 1000);
    EXPECT(accepted([&] {
             return dw::loss(dw::presets::hoffmann, dw::Run{row.params, row.unique_tokens, row.tokens});
           }) > 0);
  }
}

/// A standard file, with its columns in any order and any text for names. No loss is the sum of others.
inline void fuzz_written_file(Input& in) {
  const char separator = in.PickValueInArray({',', ';', '\t', '|'});
  const char decimal = separator == ';' && in.ConsumeBool() ? ',' : '.';
  std::array<std::size_t, 5> order{0, 1, 2, 3, 4};
  for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[in.size(0, i)]);
  std::string text;
  const auto add_row = [&](const std::array<std::string, 5>& cells) {
    for (const std::size_t column : order)
      text += cells[column] + (column == order.back() ? '\n' : separator);
  };
  add_row({"params", "unique_tokens", "tokens", "loss", "run"});
  support::Runs written;
  const auto count = [&](std::vector<double>& column) {
    return std::to_string(std::llround(column.emplace_back(std::round(in.within(1e6, 1e13)))));
  };
  for (std::size_t rows = in.size(1, 6); rows > 0; --rows) {
    const std::size_t decimals = in.size(1000, 9999);
    written.loss.push_back(static_cast<double>(20000 + decimals) / 1e4);
    std::string name = "\"run " + std::to_string(rows) + ' ';  // or they could be checkpoints of one
    for (const char byte : scrap(in, 12)) name.append(byte == '"' ? 2 : 1, byte);
    add_row({count(written.params), count(written.unique_tokens), count(written.tokens),
             std::string{'2', decimal} + std::to_string(decimals), name + '"'});
  }
  std::string cause;
  const auto runs = read(text, cause);
  EXPECT(runs ? same_numbers(*runs, written)
              : cause.find("the average of the rows above") != std::string::npos);
}

}  // namespace fuzz
