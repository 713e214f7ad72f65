// Efficient and safe plans, the runs near the best, and the harm of repetition.
#include <datawall/presets.hpp>

#include "support/brute_force.hpp"
#include "support/budgets.hpp"
#include "support/checks.hpp"
#include "support/own_laws.hpp"

namespace {

using namespace dw::presets;
using oracle::Regret;

/// `given` is the laws, or the one law itself.
template <class Given, class Law>
void check_against_brute_force(const Given& given, const Regret<Law>& regret, double tolerance) {
  const dw::Budget& budget = regret.budget;
  const double allowed = oracle::lowest_within(budget, regret) + tolerance;
  const dw::Plan plan = dw::safe_plan(given, budget, tolerance);
  CAPTURE(budget.flops, budget.unique_tokens, plan.run.params, plan.epochs);
  CHECK(oracle::meets_limits(plan, budget, budget.flops));
  CHECK(regret(plan.run.params, plan.run.tokens) <= allowed + 1e-7);
  const double least_tokens = std::max(budget.min_params * budget.min_tokens_per_param, 1.0);
  if (plan.flops > 1.01 * budget.min_params * (6 * least_tokens + 2 * budget.inference_tokens))
    CHECK(oracle::lowest_within(budget.with_flops(plan.flops * 0.999), regret) > allowed - 1e-7);

  // No run a little outside the range is near the best, and some run a little inside each end is.
  const dw::NearBest range = dw::near_best(given, budget, tolerance);
  CAPTURE(range.min_params, range.max_params, range.min_epochs, range.max_epochs);
  const auto check_end = [&](double end, double sign, bool of_size) {
    const auto lowest_past = [&](double edge) {
      return oracle::lowest_within(budget, [&](double params, double tokens) {
        const double short_by = -sign * std::log((of_size ? params : tokens / budget.unique_tokens) / edge);
        return regret(params, tokens) + 100 * std::max(short_by, 0.0);
      });
    };
    CHECK(lowest_past(end * (1 + 0.01 * sign)) > allowed - 1e-7);
    CHECK(lowest_past(end * (1 - 0.01 * sign)) < allowed + 1e-7);
  };
  check_end(range.min_params, -1, true), check_end(range.max_params, 1, true);
  check_end(range.min_epochs, -1, false), check_end(range.max_epochs, 1, false);
}

}  // namespace

TEST_CASE("brute force agrees with efficient and safe plans and their ranges", "[search]") {
  testing::Random random(31);
  for (long i = 0; i < 10; ++i) {
    CAPTURE(i);
    const dw::Budget budget = testing::random_budget(random);
    const double tolerance = random.scale(0.002, 0.1);
    const std::vector laws{random.bounded_law(), random.bounded_law(), random.bounded_law()};
    check_against_brute_force(recipes, Regret<dw::BoundedLaw>({recipes.begin(), recipes.end()}, budget),
                              tolerance);
    check_against_brute_force(laws, Regret(laws, budget), tolerance);
    check_against_brute_force(laws[0], Regret<dw::BoundedLaw>({laws[0]}, budget), tolerance);
    check_against_brute_force(lovelace_c4, Regret<dw::OverfitLaw>({lovelace_c4}, budget), tolerance);
  }
}

TEST_CASE("on 100M tokens, the safe plan is where the C4 runs measure near their best") {
  for (const double flops : {1e19, 1e20, 1e21, 1e24}) {
    const dw::Plan plan = dw::safe_plan(recipes, dw::Budget{flops, 1e8});
    CHECK(plan.run.params > 1e8);
    CHECK(plan.run.params < 4.5e8);
    CHECK(plan.epochs > 15);
    CHECK(plan.epochs < 45);
    CHECK(plan.loss == std::max({dw::loss(bounded_c4, plan.run), dw::loss(bounded_dolma, plan.run),
                                 dw::loss(bounded_small, plan.run)}));
    CHECK(plan.unspent_flops == flops - plan.flops);
  }
}

TEST_CASE("efficient and safe plans are constant expressions") {
  constexpr dw::Budget budget{1e22, 25e9};
  constexpr dw::Plan efficient = dw::efficient_plan(bounded_c4, budget);
  constexpr dw::NearBest range = dw::near_best(bounded_c4, budget);
  constexpr dw::NearBest hedged = dw::near_best(recipes, budget);
  CHECK_NEAR(hedged.max_epochs, dw::near_best(recipes, budget).max_epochs, 1e-6);
  CHECK_NEAR(efficient.loss, dw::plan(bounded_c4, budget).loss + 0.01, 1e-8);
  CHECK(range.min_params <= efficient.run.params);
  CHECK(efficient.epochs <= range.max_epochs);
  CHECK_TWICE(near(dw::efficient_plan(muennighoff, budget, 0).flops, 1e22, 1e-9));
  CHECK_TWICE(near(dw::efficient_plan(lovelace_c4, budget, 0.05).loss, 2.33400175131 + 0.05, 1e-10));
}

TEST_CASE("overfitting is the part of the loss that repetition adds") {
  constexpr dw::Run run{1e9, 1e8, 6e9};
  CHECK_TWICE(dw::overfitting(muennighoff, run) == 0);
  CHECK_TWICE(dw::overfitting(hoffmann, run) == 0);
  CHECK_TWICE(near(dw::overfitting(lovelace_c4, run), 0.002857 * 59 * 10, 1e-14));
  CHECK_TWICE(dw::overfitting(bounded_c4, run.with_tokens(1e8)) == 0);
  CHECK_TWICE(dw::overfitting(own::joint, run) == 0);
  dw::BoundedLaw harmless = bounded_c4;
  harmless.harm = 0;
  CHECK_NEAR(dw::overfitting(bounded_c4, run),
             oracle::loss(bounded_c4, 1e9, 1e8, 6e9) - oracle::loss(harmless, 1e9, 1e8, 6e9), 1e-13);
  const auto stopped_at = [](double log_tokens) {
    return own::typed_loss(own::harm, 1e9, 1e8, std::exp(log_tokens));
  };
  constexpr double own_harm = dw::overfitting(own::harm, run);
  CHECK_NEAR(own_harm,
             stopped_at(std::log(6e9)) - oracle::lowest(stopped_at, std::log(1e8), std::log(6e9), 100), 1e-8);
}

TEST_CASE("a safe plan is no worse than any one law's own plan", "[search]") {
  testing::Random random(32);
  for (int i = 0; i < 2000; ++i) {
    std::vector laws{bounded_c4, bounded_dolma, bounded_dolma};
    for (dw::BoundedLaw& law : laws)
      law.constants([&](const char*, double& value, double, double) { value *= random.scale(1 / 1.5, 1.5); });
    const dw::Budget budget{random.scale(1e18, 1e25), random.scale(5e7, 5e8)};
    const std::array own{dw::plan(laws[0], budget), dw::plan(laws[1], budget), dw::plan(laws[2], budget)};
    const auto regret = [&](const dw::Run& run) {
      double worst = 0;
      for (std::size_t k = 0; k < 3; ++k) worst = std::max(worst, dw::loss(laws[k], run) - own[k].loss);
      return worst;
    };
    CHECK(regret(dw::safe_plan(laws, budget, 0).run) <=
          std::min({regret(own[0].run), regret(own[1].run), regret(own[2].run)}) + 1e-7);
  }
}
