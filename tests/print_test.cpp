#include <datawall/presets.hpp>
#include <datawall/print.hpp>

#include "support/checks.hpp"

TEST_CASE("counts print with three digits and a suffix") {
  const std::pair<double, const char*> cases[] = {{0, "0"},
                                                  {999.4, "999"},
                                                  {999.6, "1K"},
                                                  {25e9, "25B"},
                                                  {7026159072, "7.03B"},
                                                  {999.7e6, "1B"},
                                                  {1.4e12, "1.4T"},
                                                  {999e12, "999T"},
                                                  {1e15, "1e15"},
                                                  {3.0322e20, "3.03e20"},
                                                  {dw::unlimited, "unlimited"}};
  for (const auto& [count, text] : cases) CHECK(dw::format_count(count) == text);
}

TEST_CASE("runs and plans print as people say them") {
  const dw::Budget budget{1e22, 25e9};
  CHECK(dw::to_string(dw::plan(dw::presets::muennighoff, budget).run) ==
        "7.03B parameters, 237B tokens, 9.5 epochs");
  CHECK(dw::to_string(dw::Run{1e9, 2e10, 2e10}) == "1B parameters, 20B tokens, 1 epoch");
  CHECK(dw::to_string(dw::Run{1e9, 2e10, 2e10 + 1}) == "1B parameters, 20B tokens, 1.01 epochs");
  CHECK(dw::to_string(dw::Run{1e9, dw::unlimited, 2e10}) == "1B parameters, 20B tokens");
  std::ostringstream out;
  out << dw::plan(dw::presets::lovelace_c4, budget.with_unique_tokens(1e9)) << "; "
      << std::optional<dw::Plan>{};
  CHECK(out.str() ==
        "904M parameters, 55.9B tokens, 55.9 epochs: loss 2.840 for 3.03e20 FLOPs, leaving 9.7e21 unspent; "
        "out of reach");
}

TEST_CASE("a mix prints as a table") {
  const auto mix = dw::blend(std::array{dw::Source{10e9}.with_max_epochs(1), dw::Source{40e9}}, {1, 1}, 40e9);
  CHECK(dw::to_string(mix, {"français", "code"}) ==
        "Source    Weight  Tokens  Epochs  Effective  Marginal\n"
        "français   50.0%     20B    2.00      19.7B      0.94\n"
        "code       50.0%     20B    0.50        20B      1.00\n"
        "40B tokens count as 39.7B (99.2%); source français is over its cap");
}

TEST_CASE("a printed mix names every source that is over its cap or unused") {
  const std::vector<dw::Source> sources(4, dw::Source{10}.with_max_epochs(1));
  CHECK_THAT(dw::to_string(dw::blend(sources, {1, 0, 1, 1}, 60), {"a", "b", "c", "d"}),
             Catch::Matchers::EndsWith("; sources a, c and d are over their caps; source b is unused"));
}

TEST_CASE("under a law, a printed mix has the law's decay and each source's overfitting") {
  const auto first = dw::blend(std::array{dw::Source{100e9}}, {1}, 30e9);
  const auto mix = dw::blend(std::array{dw::Source{100e9}, dw::Source{1e9}}, {1, 1}, 20e9, first);
  CHECK(dw::to_string(dw::presets::lovelace_c4, 7e9, mix, {"web", "maths"}) ==
        "Source  Weight  Last phase  Tokens  Epochs  Effective  Marginal  Overfitting\n"
        "web      80.0%       50.0%     40B    0.40        40B      1.00        0.000\n"
        "maths    20.0%       50.0%     10B   10.00        10B      1.00        0.180\n"
        "50B tokens count as 50B (100.0%)");
}
