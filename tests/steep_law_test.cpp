#include <datawall/plan.hpp>

#include "support/brute_force.hpp"
#include "support/checks.hpp"

TEST_CASE("the overfit law's best run is found where the data term has vanished") {
  const auto check = [](const dw::OverfitLaw& law, const dw::Budget& budget) {
    CHECK_NEAR(dw::plan(law, budget).loss, oracle::lowest_loss(law, budget), 1e-9);
  };
  check({{1.24, 4.84e5, 1.35e4, 0.0724, 19.3}, 0.00958, 0.215, 0.374, 0.103}, {1e30, 2.95e10});
  check({{0, 1660, 15.9, 0.0558, 27.2}, 0.0708, 0.454, 0.222, 0.166},
        {1e30, 8.15e11, dw::unlimited, 8.99e12});
}
