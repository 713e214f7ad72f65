// Four other ways to look at a data cap. Each takes a line or two.
#pragma once

#include <cmath>
#include <datawall/print.hpp>
#include <iostream>

inline void around_the_cap() {
  namespace dw = datawall;
  std::ostringstream out;
  const double text = 100e9;
  const double tokens = 400e9;  // four epochs of the text alone

  // Code: with 75B tokens of it and the same cap of four epochs, the run can grow by all that code holds.
  const double code = 75e9;
  const double longest = 4 * (text + code);
  const auto with_code = dw::blend(std::array<dw::Source, 2>{{{text}, {code}}}, {text, code}, longest);
  out << "Code: " << dw::format_count(longest - tokens) << " more tokens, with the text at "
      << dw::format_epochs(with_code.epochs[0]) << " epochs\n";

  // Filtering and deduplication: the survivors are repeated more, so each must be worth more.
  const double kept = 0.5;
  const double break_even = dw::effective_tokens(text, tokens) / dw::effective_tokens(kept * text, tokens);
  out << "Filtering: keeping half breaks even if the survivors are worth " << std::setprecision(3)
      << break_even << " each\n";

  // Synthetic data: only what passes a ground-truth check, such as a proof or a test suite, is unique.
  // Unverified model output counts for nothing, because training on it degrades over generations.
  const double generated = 40e9;
  const double pass_rate = 0.3;
  const std::array<dw::Source, 2> sources{{{text}, {generated * pass_rate}}};
  out << "Synthetic: " << dw::format_count(sources[1].unique_tokens)
      << " unique tokens lift the effective ones from "
      << dw::format_count(dw::effective_tokens(text, tokens)) << " to "
      << dw::format_count(dw::blend(sources, {text, generated * pass_rate}, tokens).effective_tokens) << '\n';

  // Running out: published estimates of good public text are 1e14 to 1e15 tokens, and rough.
  const double demand = 20e12;
  const double growth = 2.5;
  const auto years = [&](double stock, double epochs) {
    return std::log(stock * epochs / demand) / std::log(growth);
  };
  out << "Running out: 20T tokens, growing 2.5 times a year, pass 4 epochs of the stock in "
      << std::setprecision(2) << years(1e14, 4) << " to " << years(1e15, 4) << " years\n";
  std::cout << out.str();
}
