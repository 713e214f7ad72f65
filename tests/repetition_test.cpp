#include <datawall/repetition.hpp>
#include <limits>

#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Row {
  double epochs, effective, marginal;
};

// U = 10e9 and R* = 15.4, computed at 50 digits.
constexpr Row worked_example[] = {{1, 10e9, 1},
                                  {2, 19.68223966099682e9, 0.937128313889631},
                                  {4, 37.25877521508836e9, 0.8229949661357898},
                                  {8, 66.25059148319659e9, 0.6347364189402819},
                                  {10, 78.15554309934693e9, 0.5574315383159291},
                                  {16, 105.85577113465465e9, 0.3775599276970477},
                                  {20, 119.15615388837733e9, 0.29119380591962774},
                                  {44, 154.5619932338799e9, 0.06128575822155919}};

constexpr int rows_that_match(double unique) {
  int count = 0;
  for (const Row& row : worked_example) {
    const double total = row.epochs * unique;
    count += static_cast<int>(near(dw::effective_tokens(unique, total), row.effective) &&
                              near(dw::marginal_value(unique, total), row.marginal) &&
                              near(dw::effective_share(unique, total), row.effective / total) &&
                              near(*dw::tokens_for_effective(unique, row.effective), total, 1e-14) &&
                              near(dw::epochs_at_marginal_value(row.marginal), row.epochs, 1e-14));
  }
  return count;
}

}  // namespace

TEST_CASE("the worked example") {
  static_assert(rows_that_match(10e9) == 8);
  CHECK(rows_that_match(testing::at_run_time(10e9)) == 8);
}

TEST_CASE("the paper's limits") {
  CHECK_TWICE(dw::effective_tokens(10e9, 3e9) == 3e9);
  CHECK_TWICE(dw::marginal_value(10e9, 3e9) == 1);
  CHECK_TWICE(dw::effective_tokens(10e9, 0) == 0);
  CHECK_TWICE(dw::marginal_value(10e9, 0) == 1);
  CHECK_TWICE(dw::effective_tokens(10e9, infinity) == 164e9);
  CHECK_TWICE(dw::marginal_value(10e9, infinity) == 0);
  CHECK_TWICE(dw::effective_ceiling(10e9) == 164e9);
  CHECK_TWICE(dw::effective_share(10e9, dw::unlimited) == 0);
  CHECK_TWICE(dw::effective_tokens(10e9, 1e15, dw::no_decay) == 1e15);
  CHECK_TWICE(dw::marginal_value(10e9, 1e15, infinity) == 1);
  CHECK_TWICE(dw::effective_tokens(10e9, 1e15, 1e-300) == 10e9);
  CHECK_TWICE(dw::effective_tokens(infinity, 1e15) == 1e15);
  CHECK_TWICE(dw::effective_tokens(dw::unlimited, 1e15) == 1e15);
  CHECK_TWICE(dw::effective_ceiling(10e9, dw::no_decay) == dw::unlimited);
  CHECK_TWICE(near(dw::half_life(), 10.674466580623158));
  CHECK_TWICE(near(dw::epochs_at_marginal_value(0.5), 11.674466580623158));
}

TEST_CASE("epochs, repeats and regimes") {
  CHECK_TWICE(dw::epochs(10, 25) == 2.5);
  CHECK_TWICE(dw::repeats(10, 25) == 1.5);
  CHECK_TWICE(dw::epochs(10, 5) == 0.5);
  CHECK_TWICE(dw::repeats(10, 5) == 0);
  CHECK_TWICE(dw::epochs(dw::unlimited, 5) == 0);
  CHECK_TWICE(dw::regime(1e12, 1e12) == dw::Regime::fresh);
  CHECK_TWICE(dw::regime(1e12, 1e12 + 1) == dw::Regime::nearly_free);
  CHECK_TWICE(dw::regime(10, 40) == dw::Regime::nearly_free);
  CHECK_TWICE(dw::regime(10, 41) == dw::Regime::diminishing);
  CHECK_TWICE(dw::regime(10, 160) == dw::Regime::diminishing);
  CHECK_TWICE(dw::regime(10, 161) == dw::Regime::poor);
  CHECK_TWICE(dw::regime(10, 400) == dw::Regime::poor);
  CHECK_TWICE(dw::regime(10, 401) == dw::Regime::exhausted);
}

TEST_CASE("nothing reaches the ceiling") {
  CHECK_TWICE(!dw::tokens_for_effective(10e9, 164e9));
  CHECK_TWICE(!dw::tokens_for_effective(10e9, 200e9));
  CHECK_TWICE(dw::tokens_for_effective(10e9, 163.999e9).has_value());
  CHECK_TWICE(*dw::tokens_for_effective(10e9, 5e9) == 5e9);
  CHECK_TWICE(*dw::tokens_for_effective(1, 1e9, dw::no_decay) == 1e9);
  CHECK_TWICE(dw::epochs_at_marginal_value(0.5, dw::no_decay) == dw::unlimited);
}

TEST_CASE("float stays float, and integers become double") {
  STATIC_CHECK(std::is_same_v<decltype(dw::effective_tokens(1.F, 2.F)), float>);
  STATIC_CHECK(std::is_same_v<decltype(dw::effective_tokens(1.F, 2)), double>);
  STATIC_CHECK(std::is_same_v<decltype(dw::marginal_value(1, 2ULL, 3)), double>);
  CHECK_TWICE(near(dw::effective_tokens(10.F, 20.F), 19.68223966099682, 1e-7));
}

TEST_CASE("the curve rises, bends down, and has the marginal value as its slope") {
  testing::Random random(2);
  for (int i = 0; i < 2000; ++i) {
    const double decay = random.scale(0.5, 1e4);
    const double unique = random.scale(1, 1e20);
    const double total = unique * (1 + decay * random.uniform(0.01, 6));
    const double step = unique * decay * 1e-4;
    const double below = dw::effective_tokens(unique, total - step, decay);
    const double here = dw::effective_tokens(unique, total, decay);
    const double above = dw::effective_tokens(unique, total + step, decay);
    CAPTURE(unique, total, decay);
    CHECK(below < here);
    CHECK(here < above);
    CHECK(here <= total);
    CHECK(above - here < here - below);
    CHECK_NEAR((above - below) / (2 * step), dw::marginal_value(unique, total, decay), 1e-8);
  }
}

TEST_CASE("the inverses undo the curve") {
  testing::Random random(3);
  for (int i = 0; i < 5000; ++i) {
    const double decay = random.scale(0.1, 1e7);
    const double unique = random.scale(1, 1e20);
    const double total = unique * (1 + decay * random.scale(1e-18, 20));
    const double effective = dw::effective_tokens(unique, total, decay);
    const double found = dw::tokens_for_effective(unique, effective, decay).value();
    CAPTURE(unique, total, decay);
    CHECK(oracle::ulps(effective, oracle::effective(unique, found, decay)) <= 8);
    const double threshold = random.chance(0.5) ? random.scale(1e-30, 1) : 1 - random.scale(1e-16, 0.5);
    CHECK(oracle::ulps(dw::epochs_at_marginal_value(threshold, decay),
                       1 - decay * std::log(oracle::Wide{threshold})) <= 8);
  }
}
