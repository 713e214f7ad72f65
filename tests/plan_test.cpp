#include <datawall/presets.hpp>

#include "support/brute_force.hpp"
#include "support/budgets.hpp"
#include "support/checks.hpp"
#include "support/paths.hpp"
#include "support/random.hpp"
#include "support/slopes.hpp"

namespace {

constexpr auto paper = dw::presets::muennighoff;
constexpr auto lovelace = dw::presets::lovelace_c4;
constexpr dw::Budget usual{1e22, 25e9};

constexpr bool is_plan(const dw::Plan& plan, double params, double epochs, double loss) {
  return near(plan.run.params, params, 1e-9) && near(plan.epochs, epochs, 1e-8) &&
         near(plan.loss, loss, 2e-9);
}

dw::Chinchilla random_base(testing::Random& random) {
  const double alpha = random.uniform(0.2, 0.7);
  const double beta = random.chance(0.3) ? alpha : random.uniform(0.2, 0.7);
  return {random.uniform(0, 2), random.scale(0.1, 3) * std::pow(1e9, alpha),
          random.scale(0.1, 3) * std::pow(2e10, beta), alpha, beta};
}

dw::DecayLaw random_decay_law(testing::Random& random) {
  const auto decay = [&] { return random.chance(0.15) ? dw::no_decay : random.scale(0.3, 300); };
  return {random_base(random), decay(), decay()};
}

dw::OverfitLaw random_overfit_law(testing::Random& random) {
  if (random.chance(0.2)) return {random_base(random), random.scale(1e-4, 1)};
  return {random_base(random), random.scale(1e-4, 1), random.uniform(0.2, 2.5), random.uniform(0.3, 2),
          random.uniform(0.7, 1.2)};
}

dw::Target target_of(const dw::Budget& b, double loss) {
  return {loss,         b.unique_tokens,    b.max_epochs,          b.max_params,
          b.min_params, b.inference_tokens, b.min_tokens_per_param};
}

template <class Law>
void check_against_brute_force(const Law& law, const dw::Budget& budget) {
  const dw::Plan plan = dw::plan(law, budget);
  CAPTURE(plan.run.params, plan.epochs, plan.unspent_flops);
  CHECK(oracle::meets_limits(plan, budget, budget.flops));
  CHECK_NEAR(plan.loss, oracle::loss(law, plan.run.params, budget.unique_tokens, plan.run.tokens), 1e-14);
  CHECK(plan.loss <= oracle::lowest_loss(law, budget) * (1 + 1e-12));

  const dw::Target target = target_of(budget, plan.loss * 1.001);
  const dw::Plan cheapest = dw::cheapest_plan(law, target).value();
  CHECK(cheapest.loss <= target.loss);
  CHECK(oracle::meets_limits(cheapest, target, plan.flops * (1 + 1e-9)));
  const double least_tokens = std::max(budget.min_params * budget.min_tokens_per_param, 1.0);
  if (cheapest.flops > 1.0001 * budget.min_params * (6 * least_tokens + 2 * budget.inference_tokens)) {
    CHECK(oracle::lowest_loss(law, budget.with_flops(cheapest.flops * (1 - 1e-6))) > target.loss);
  }
  CHECK(dw::reachable_loss(law, target) <= plan.loss * (1 + 1e-14));
}

}  // namespace

TEST_CASE("the reference plans") {
  CHECK_TWICE(is_plan(dw::plan(paper, usual), 7026159072, 9.488351457, 2.22212927487));
  CHECK_TWICE(is_plan(dw::plan(paper, usual.with_flops(1e24)), 55521519935, 120.073562, 2.15593589386));
  CHECK_TWICE(is_plan(dw::plan(lovelace, usual), 5790104445, 11.51389708, 2.33400175131));
  constexpr dw::Plan scarce = dw::plan(lovelace, usual.with_unique_tokens(1e9));
  CHECK_TWICE(is_plan(scarce, 903791801, 55.916836, 2.83996306));
  CHECK_TWICE(near(scarce.flops, 3.0322307e20, 2e-8));
  CHECK_TWICE(scarce.unspent_flops == 1e22 - scarce.flops);
  constexpr dw::Run optimum = dw::chinchilla_optimum(paper, 5.76e23);
  CHECK_TWICE(near(optimum.params, 69962173313.52, 1e-12));
  CHECK_TWICE(near(optimum.tokens, 1372170066384.24, 1e-12));
}

TEST_CASE("the overfit law's best plan is on neither minimum along the budget") {
  constexpr dw::OverfitLaw law{{1.8382623, 216.57994, 4964.4248, 0.29993096, 0.42743394}, 0.02305396};
  constexpr dw::Plan best = dw::plan(law, dw::Budget{1e19, 250e6}.with_min_tokens_per_param(0));
  CHECK_TWICE(near(best.run.params, 2.7e8, 0.02));
  CHECK_TWICE(near(best.loss, 3.178, 2e-4));
  CHECK_TWICE(best.unspent_flops > 0);
}

TEST_CASE("one token per parameter keeps the overfit law from absurd sizes") {
  constexpr dw::OverfitLaw harsh{lovelace.chinchilla, 1, 0.5};
  CHECK_TWICE(dw::plan(harsh, dw::Budget{1e23, 1e9}.with_min_tokens_per_param(0)).run.params > 1e13);
  CHECK_TWICE(dw::plan(harsh, dw::Budget{1e23, 1e9}).run.params <= 1e9);
}

TEST_CASE("serving tokens makes the cheapest model smaller (Sardana et al. 2024)") {
  constexpr auto found = dw::cheapest_plan(dw::Chinchilla{1.69, 406.4, 410.7, 0.336, 0.283},
                                           dw::Target{1.947, dw::unlimited}.with_inference_tokens(2e12));
  CHECK_TWICE(near(found->run.params, 2.418e10, 3e-4));
  CHECK_TWICE(near(found->run.tokens, 2.657e12, 3e-4));
}

TEST_CASE("a target at or under the floor is out of reach") {
  CHECK_TWICE(near(dw::reachable_loss(paper, usual), 2.15590223709, 3e-12));
  CHECK_TWICE(!dw::cheapest_plan(paper, dw::Target{dw::loss_floor(paper, 25e9), 25e9}));
  CHECK_TWICE(dw::cheapest_plan(paper, dw::Target{2.1559023, 25e9}).has_value());
  CHECK_TWICE(!dw::cheapest_plan(lovelace, dw::Target{2.8399, 1e9}));
  CHECK_TWICE(dw::cheapest_plan(lovelace, dw::Target{2.84, 1e9}));
  CHECK_TWICE(near(dw::saturation_flops(paper, usual, 2.22212927487 - 2.15590223709), 1e22, 1e-9));
}

TEST_CASE("the decay law's size is right to 1e-9, where the loss is flat too") {
  CHECK_NEAR(dw::plan(paper, dw::Budget{1e25, 1e9}).run.params, oracle::balanced_params(paper, 1e25, 1e9),
             1e-11);
  testing::Random random(6);
  for (int i = 0; i < 1000; ++i) {
    const dw::DecayLaw law = random_decay_law(random);
    const double unique = random.scale(1e7, 1e13);
    const double flops = dw::data_constrained_flops(law, unique) *
                         random.scale(i % 2 == 0 ? 0.999 : 0.01, i % 4 == 0 ? 1.001 : 1e6);
    CHECK_NEAR(dw::plan(law, dw::Budget{flops, unique}.with_min_tokens_per_param(0)).run.params,
               oracle::balanced_params(law, flops, unique), 1e-10);
  }
}

TEST_CASE("no search beats the solvers, over random laws, budgets and limits") {
  const char* wanted = std::getenv("DATAWALL_RANDOM_PLANS");
  const long count = wanted != nullptr ? std::strtol(wanted, nullptr, 10) : 400;
  testing::Random random(7);
  for (long i = 0; i < count; ++i) {
    CAPTURE(i);
    const dw::Budget budget = testing::random_budget(random);
    check_against_brute_force(random_decay_law(random), budget);
    check_against_brute_force(random_overfit_law(random), budget);
  }
}

TEST_CASE("a frontier has the plan of each budget") {
  testing::on_every_path([](const char* path) {
    testing::Random random(8);
    const auto check = [&](const auto& law, const dw::Budget& budget, std::size_t size) {
      std::vector<double> flops(size);
      for (double& each : flops) each = budget.flops * random.scale(1, 1e6);
      std::vector<dw::Plan> plans(size);
      dw::batch::frontier(law, budget, flops, plans);
      for (std::size_t i = 0; i < size; ++i) {
        const dw::Plan single = dw::plan(law, budget.with_flops(flops[i]));
        CAPTURE(path, flops[i]);
        CHECK(is_plan(plans[i], single.run.params, single.epochs, single.loss));
        CHECK(oracle::meets_limits(plans[i], budget, flops[i]));
      }
    };
    for (int i = 0; i < 40; ++i)
      check(random_decay_law(random), testing::random_budget(random), i == 0 ? 300 : 21);
    check(lovelace, usual, 9);
  });
  std::vector<dw::Plan> plans(2);
  CHECK_REFUSED(dw::batch::frontier(paper, usual, std::vector{1e20, -1.0}, plans), "not -1 (at index 1)");
}

TEST_CASE("where a budget meets the data wall") {
  constexpr double wall = dw::data_constrained_flops(paper, 1372170066384.24);
  CHECK_TWICE(near(wall, 5.76e23, 1e-12));
  CHECK_TWICE(dw::is_data_constrained(paper, dw::Budget{wall * 1.001, 1372170066384.24}));
  CHECK_TWICE(!dw::is_data_constrained(paper, dw::Budget{wall * 0.999, 1372170066384.24}));
  CHECK_TWICE(
      dw::is_data_constrained(paper, dw::Budget{wall * 0.999, 1372170066384.24}.with_max_params(1e10)));
  // Four epochs of 10B tokens are worth 37.26B, and the paper's base pairs sizes with tokens in a fixed
  // ratio.
  CHECK_TWICE(near(dw::suited_params(paper.chinchilla, 10e9, 4),
                   37.25877521508836e9 * 69962173313.52 / 1372170066384.24, 1e-12));
}

TEST_CASE("the unique tokens that a target needs") {
  CHECK_TWICE(near(*dw::unique_tokens_needed(paper, usual, 2.22212927487), 25e9, 1e-9));
  CHECK_TWICE(near(*dw::unique_tokens_needed(lovelace, usual, 2.83996306), 1e9, 1e-7));
  CHECK_TWICE(!dw::unique_tokens_needed(paper, usual, 2.1));
}

TEST_CASE("the next FLOP's gains are the loss's derivatives") {
  const auto check = [](const auto& law, const dw::Run& run) {
    testing::check_slopes(dw::next_flop(law, run), run,
                          [&](auto... counts) { return oracle::loss(law, counts...); });
  };
  for (const dw::Run& run : {dw::Run{1e8, 1e10, 4e10}, dw::Run{3e9, 1e10, 2e11}, dw::Run{1e9, 1e10, 5e9}}) {
    check(dw::DecayLaw{dw::presets::besiroglu, 15, 5}, run);
    check(dw::presets::muennighoff_data_only, run);
    check(dw::OverfitLaw{lovelace.chinchilla, 0.5, 0.6, 0.9, 0.8}, run);
    check(paper.chinchilla, run);
  }
  CHECK_TWICE(
      dw::next_flop(dw::DecayLaw{{1, 1, 1e14, 0.05, 0.05}, 15, 5}, dw::Run{1e9, 1e9, 1e9}).more_params == 0);
  CHECK_TWICE(dw::next_flop(paper, dw::Run{1e8, 1e10, 4e10}).best == dw::Investment::more_params);
  CHECK_TWICE(dw::next_flop(paper, dw::Run{3e9, 1e10, 2e10}).best == dw::Investment::fresh_data);
  CHECK_TWICE(dw::next_flop(lovelace, dw::Run{1e10, 1e9, 1e11}).more_epochs < 0);
  CHECK_TWICE(
      dw::next_flop(dw::OverfitLaw{lovelace.chinchilla, 1, 0.5}, dw::Run{1e9, 1e9, 1e9}).more_epochs ==
      -dw::unlimited);
}

TEST_CASE("the compute that repetition wastes") {
  constexpr dw::DecayLaw data_only{paper.chinchilla, 15.4, dw::no_decay};
  CHECK_TWICE(near(dw::wasted_flops(data_only, dw::Run{1e9, 10e9, 160e9}),
                   6e9 * (160e9 - 105.85577113465465e9), 1e-11));
  CHECK_TWICE(dw::wasted_flops(paper, dw::Run{1e9, 10e9, 10e9}) == 0);
  CHECK_TWICE(dw::wasted_flops(paper.chinchilla, dw::Run{1e9, 1e9, 1e10}) == 0);
  constexpr dw::Run run{1e9, 1e9, 4e10};
  constexpr double fresh = run.tokens - dw::wasted_flops(lovelace, run) / 6e9;
  CHECK_NEAR(oracle::loss(lovelace, 1e9, fresh, fresh), oracle::loss(lovelace, 1e9, 1e9, 4e10), 1e-12);
}

TEST_CASE("the overfit law's best run is found where the data term has vanished") {
  const auto check = [](const dw::OverfitLaw& law, const dw::Budget& budget) {
    CHECK_NEAR(dw::plan(law, budget).loss, oracle::lowest_loss(law, budget), 1e-9);
  };
  check({{1.24, 4.84e5, 1.35e4, 0.0724, 19.3}, 0.00958, 0.215, 0.374, 0.103}, {1e30, 2.95e10});
  check({{0, 1660, 15.9, 0.0558, 27.2}, 0.0708, 0.454, 0.222, 0.166},
        {1e30, 8.15e11, dw::unlimited, 8.99e12});
}
