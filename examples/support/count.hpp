// Counts and options from the command line.
#pragma once

#include <algorithm>
#include <datawall/plan.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "parse_count.hpp"

namespace support {

/// A count from the command line, from 1 to 1e30. Throws std::invalid_argument for anything else.
inline double count_argument(const std::string& name, const std::string& text) {
  const std::optional<double> count = parse_count(text);
  if (!count)
    throw std::invalid_argument(name + " \"" + text + "\" is not a count: write it like 25e9, 25B or 1.4T");
  if (*count < 1 || *count > 1e30) throw std::invalid_argument(name + " must be from 1 to 1e30, not " + text);
  return *count;
}

/// No corpus has 1e15 tokens, so a budget that is under that and under the corpus was given second.
inline datawall::Budget budget_argument(const std::string& flops, const std::string& unique_tokens) {
  const datawall::Budget budget{count_argument("the budget", flops),
                                count_argument("the number of unique tokens", unique_tokens)};
  if (budget.flops < std::min(budget.unique_tokens, 1e15)) {
    throw std::invalid_argument(flops + " FLOPs for " + unique_tokens +
                                " unique tokens looks swapped: give the FLOPs first");
  }
  return budget;
}

/// Whether the flag was among the arguments, from which it is removed.
inline bool take_flag(std::vector<std::string>& arguments, const std::string& flag) {
  const std::size_t count = arguments.size();
  arguments.erase(std::remove(arguments.begin(), arguments.end(), flag), arguments.end());
  return arguments.size() < count;
}

/// The value of `--option VALUE` or `--option=VALUE`, which is removed from the arguments.
inline std::optional<std::string> take_option(std::vector<std::string>& arguments,
                                              const std::string& option) {
  std::optional<std::string> value;
  for (auto at = arguments.begin(); at != arguments.end();) {
    const bool joined = at->rfind(option + "=", 0) == 0;
    if (!joined && *at != option) {
      ++at;
      continue;
    }
    if (value) throw std::invalid_argument(option + " is given twice");
    if (!joined && (at + 1 == arguments.end() || at[1].rfind("--", 0) == 0))
      throw std::invalid_argument(option + " needs a value");
    value = joined ? at->substr(option.size() + 1) : at[1];
    at = arguments.erase(at, at + (joined ? 1 : 2));
  }
  return value;
}

/// An option whose value is a number, written as a count is.
inline std::optional<double> take_number(std::vector<std::string>& arguments, const std::string& option) {
  const std::optional<std::string> text = take_option(arguments, option);
  if (!text) return std::nullopt;
  const std::optional<double> number = parse_count(*text);
  if (!number)
    throw std::invalid_argument(option + " \"" + *text +
                                "\" is not a number: write it like 0.4, 4096, 25e9 or 25B");
  return number;
}

/// An option whose value is a count from 1 to 1e30.
inline std::optional<double> take_count(std::vector<std::string>& arguments, const std::string& option) {
  const std::optional<std::string> text = take_option(arguments, option);
  return text ? std::optional(count_argument(option, *text)) : std::nullopt;
}

}  // namespace support
