// The general planner, on laws that have no solver of their own.
#include <datawall/presets.hpp>
#include <map>

#include "support/brute_force.hpp"
#include "support/budgets.hpp"
#include "support/checks.hpp"
#include "support/own_laws.hpp"
#include "support/paths.hpp"

namespace {

using own::fading;
using own::harm;
using own::joint;

constexpr dw::Budget usual{1e22, 25e9};

/// Chinchilla with two wells in it, and flat wherever that is under `level`. A well takes up to `depth` of
/// the loss off around its own size and tokens, and its `width` is in their logarithms.
template <class C = double>
struct Rugged {
  C level, width, N1, D1, depth1, N2, D2, depth2;

  template <class X, class Math = own::Library>
  constexpr auto loss(X params, X /*unique*/, X tokens) const {
    const auto well = [&](const C& size, const C& length, const C& depth) {
      const X across = Math::log(params / size) / width;
      const X along = Math::log(tokens / length) / width;
      return 1 - depth * Math::exp(-(across * across + along * along));
    };
    const X smooth = 1.8 + 480 * Math::power(params, -0.35) + 2100 * Math::power(tokens, -0.37);
    return Math::larger(smooth * well(N1, D1, depth1) * well(N2, D2, depth2), level);
  }

  template <class F>
  constexpr void constants(F&& each) {
    each("level", level, 0.1, 5), each("width", width, 1, 3);
    each("N1", N1, 1e6, 1e12), each("D1", D1, 1e8, 1e13), each("depth1", depth1, 0.01, 0.5);
    each("N2", N2, 1e6, 1e12), each("D2", D2, 1e8, 1e13), each("depth2", depth2, 0.01, 0.5);
  }
};

/// Its helper is not inlined, so the grid's vectors cross into code that is compiled without AVX.
template <class C = double>
struct CallsOut : own::Harm<C> {
  template <class X>
  [[nodiscard, gnu::noinline]] X helper(X params, X unique, X tokens) const {
    return own::Harm<C>::loss(params, unique, tokens);
  }
  template <class X>
  X loss(X params, X unique, X tokens) const {
    return helper(params, unique, tokens);
  }
};

Rugged<> random_rugged(testing::Random& random, double level) {
  return {level,
          random.uniform(1.1, 2.5),
          random.scale(1e7, 1e10),
          random.scale(1e9, 1e12),
          random.uniform(0.05, 0.4),
          random.scale(1e7, 1e10),
          random.scale(1e9, 1e12),
          random.uniform(0.05, 0.4)};
}

template <class Law>
double lowest_loss(const Law& law, const dw::Budget& budget) {
  return oracle::lowest_within(budget, [&](double params, double tokens) {
    return own::typed_loss(law, params, budget.unique_tokens, tokens);
  });
}

template <class Law>
void check_against_brute_force(const char* shape, const Law& law, const dw::Budget& budget) {
  const dw::Plan plan = dw::plan(law, budget);
  CAPTURE(shape, plan.run.params, plan.run.tokens, plan.unspent_flops);
  CHECK(oracle::meets_limits(plan, budget, budget.flops));
  CHECK_NEAR(plan.loss, own::exact_loss(law, plan.run.params, budget.unique_tokens, plan.run.tokens), 1e-13);
  CHECK(plan.loss / lowest_loss(law, budget) - 1 <= 1e-9);
  CHECK(dw::reachable_loss(law, budget) / plan.loss - 1 <= 1e-9);

  const dw::Target target = budget.to_target(plan.loss * 1.001);
  const std::optional<dw::Plan> cheapest = dw::cheapest_plan(law, target);
  REQUIRE(cheapest);
  CHECK(cheapest->loss <= target.loss);
  CHECK(oracle::meets_limits(*cheapest, target, plan.flops));
  const double least_tokens = std::max(budget.min_params * budget.min_tokens_per_param, 1.0);
  if (cheapest->flops > 1.01 * budget.min_params * (6 * least_tokens + 2 * budget.inference_tokens))
    CHECK(lowest_loss(law, budget.with_flops(cheapest->flops * 0.999)) / target.loss - 1 > -1e-9);
}

}  // namespace

TEST_CASE("brute force agrees with the general planner, over random laws, budgets and limits", "[search]") {
  testing::Random random(11);
  for (long i = 0; i < 150; ++i) {
    CAPTURE(i);
    const dw::Budget budget = testing::random_budget(random);
    check_against_brute_force("joint", testing::varied(joint, random), budget);
    check_against_brute_force("fading", testing::varied(fading, random), budget);
    check_against_brute_force("harm", testing::varied(harm, random), budget);
    check_against_brute_force("wells", random_rugged(random, 0), budget);
    check_against_brute_force("flat", random_rugged(random, random.uniform(1.8, 3)), budget);
  }
}

TEST_CASE("the grid seldom misses a valley", "[.coverage]") {
  struct Misses {
    int plans, count;
    double worst;
  };
  std::map<std::string, Misses> table;
  const auto note = [&](const char* kind, double excess) {
    Misses& row = table[kind];
    row = {row.plans + 1, row.count + (excess > 1e-6 ? 1 : 0), std::max(row.worst, excess)};
  };
  testing::Random random(77);
  for (int i = 0; i < 1500; ++i) {
    const dw::Budget budget = testing::random_budget(random);
    const auto own = [&](const char* kind, const auto& law) {
      note(kind, dw::plan(law, budget).loss - lowest_loss(law, budget));
    };
    own("smooth", testing::varied(fading, random)), own("smooth", testing::varied(harm, random));
    own("wells", random_rugged(random, 0)), own("wells", random_rugged(random, random.uniform(1.8, 3)));
    const std::vector laws{random.bounded_law(), random.bounded_law()};
    const oracle::Regret regret(laws, budget);
    for (std::size_t k = 0; k < 2; ++k) note("bounded", dw::plan(laws[k], budget).loss - regret.best[k]);
    const dw::Run safe = dw::safe_plan(laws, budget, 0).run;
    note("worst regret", regret(safe.params, safe.tokens) - oracle::lowest_within(budget, regret));
  }
  for (const auto& [kind, row] : table) {
    WARN(kind << ": " << row.count << " of " << row.plans << ", by up to " << row.worst << " nats");
    CHECK(row.count < row.plans / 100);
    CHECK(row.worst < 0.05);
  }
}

TEST_CASE("an own law plans in a constant expression") {
  constexpr dw::Plan spent = dw::plan(joint, usual);
  CHECK_NEAR(spent.loss, lowest_loss(joint, usual), 1e-9);
  CHECK_TWICE(spent.unspent_flops == 0);
  constexpr dw::Plan scarce = dw::plan(harm, usual.with_unique_tokens(1e9));
  CHECK_NEAR(scarce.loss, lowest_loss(harm, usual.with_unique_tokens(1e9)), 1e-9);
  CHECK_TWICE(near(scarce.flops, 1.59e20, 1e-2));
  CHECK_TWICE(scarce.unspent_flops == 1e22 - scarce.flops);
}

TEST_CASE("the plan is in the deeper well, if the limits allow it") {
  constexpr Rugged<> law{0, 1.1, 1e8, 1e12, 0.5, 1e10, 2e10, 0.3};
  CHECK_TWICE(dw::plan(law, usual).run.params < 3e8);
  CHECK_TWICE(dw::plan(law, usual.with_max_epochs(2)).run.params > 3e9);
}

TEST_CASE("a law that is flat everywhere still gets a plan within the limits") {
  constexpr Rugged<> law{1e40, 1.1, 1e8, 1e12, 0.5, 1e10, 2e10, 0.3};
  for (const dw::Budget& budget : {usual, usual.with_min_params(1e8).with_max_epochs(4)}) {
    const dw::Plan plan = dw::plan(law, budget);
    CHECK(plan.loss == 1e40);
    CHECK(oracle::meets_limits(plan, budget, budget.flops));
  }
}

TEST_CASE("the general planner agrees with the exact solver") {
  constexpr own::Fading<> unfading{1.8, 480, 2100, 0.35, 0.37, 0};
  constexpr dw::Chinchilla same{1.8, 480, 2100, 0.35, 0.37};
  for (const double flops : {1e15, 1e20, 1e25}) {
    const dw::Budget budget = usual.with_flops(flops).with_inference_tokens(1e11);
    CHECK_NEAR(dw::plan(unfading, budget).loss, dw::plan(same, budget).loss, 1e-9);
    CHECK_NEAR(dw::plan(unfading, budget).run.params, dw::plan(same, budget).run.params, 1e-3);
  }
}

TEST_CASE("the floor of any law") {
  const double limit = std::pow(joint.Dc / (25e9 * (1 + joint.decay)), joint.beta);
  constexpr double floor = dw::loss_floor(joint, 25e9);
  constexpr double reachable = dw::reachable_loss(joint, usual);
  CHECK_NEAR(floor, limit, 1e-9);
  CHECK_NEAR(reachable, limit, 1e-9);
  constexpr dw::Budget capped = usual.with_flops(1e30).with_max_epochs(100);
  CHECK_NEAR(dw::reachable_loss(harm, capped), lowest_loss(harm, capped), 1e-9);
  CHECK_NEAR(dw::reachable_loss(harm, usual), harm.E, 1e-9);
  CHECK_NEAR(dw::loss_floor(dw::presets::hoffmann, 25e9), dw::presets::hoffmann.E, 1e-9);
  CHECK(dw::loss_floor(dw::presets::lovelace_c4, 1e9) <= 2.83996307);
}

TEST_CASE("an own law's targets invert its plans") {
  constexpr double reached = dw::plan(joint, usual).loss;
  constexpr double floor = dw::reachable_loss(joint, usual);
  CHECK_TWICE(near(dw::cheapest_plan(joint, usual.to_target(reached))->flops, 1e22, 1e-6));
  CHECK_TWICE(!dw::cheapest_plan(joint, usual.to_target(floor * 0.999)));
  CHECK_TWICE(near(dw::saturation_flops(joint, usual, reached - floor), 1e22, 1e-6));
  CHECK_TWICE(near(*dw::unique_tokens_needed(joint, usual, reached), 25e9, 1e-5));
  CHECK_TWICE(!dw::unique_tokens_needed(joint, usual, 1.5));
  CHECK_NEAR(dw::unique_tokens_needed(harm, usual, lowest_loss(harm, usual.with_unique_tokens(1e9))).value(),
             1e9, 1e-6);
}

TEST_CASE("the compute that repetition wastes under an own law") {
  constexpr double fresh = 4e10 - dw::wasted_flops(harm, dw::Run{1e9, 1e9, 4e10}) / 6e9;
  CHECK_NEAR(own::exact_loss(harm, 1e9, fresh, fresh), own::exact_loss(harm, 1e9, 1e9, 4e10), 1e-12);
}

TEST_CASE("an own law's frontier has the plan of each budget") {
  constexpr dw::Budget budget = usual.with_unique_tokens(1e9).with_max_params(3e9);
  const std::vector<double> flops{1e22, 1e16, 1e18, 1e19, 1e20, 1e24, 1e17};
  testing::on_every_path([&](const char* path) {
    std::vector<dw::Plan> plans(flops.size());
    dw::batch::frontier(harm, budget, flops, plans);
    for (std::size_t i = 0; i < flops.size(); ++i) {
      CAPTURE(path, flops[i]);
      CHECK_NEAR(plans[i].loss, dw::plan(harm, budget.with_flops(flops[i])).loss, 1e-9);
      CHECK(oracle::meets_limits(plans[i], budget, flops[i]));
    }
  });
}

TEST_CASE("a budget and a target convert, with every limit") {
  constexpr dw::Target target = dw::Budget{1, 2, 3, 4, 5, 6, 7}.to_target(8);
  constexpr dw::Budget budget = target.to_budget(9);
  constexpr auto has_limits = [](const auto& given) {
    return given.unique_tokens == 2 && given.max_epochs == 3 && given.max_params == 4 &&
           given.min_params == 5 && given.inference_tokens == 6 && given.min_tokens_per_param == 7;
  };
  CHECK_TWICE(target.loss == 8);
  CHECK_TWICE(has_limits(target));
  CHECK_TWICE(budget.flops == 9);
  CHECK_TWICE(has_limits(budget));
}

TEST_CASE("planning refuses a law that gives no run a loss, and limits that conflict") {
  CHECK_REFUSED(dw::plan(own::Joint<>{-1, 1, 0.076, 0.103, 15}, usual), "a loss outside 1e-200 to 1e100");
  CHECK_REFUSED(dw::plan(joint, usual.with_min_params(1e11)), "min_params conflicts with flops");
}

TEST_CASE("a plan follows a term that is far above 1e100 before its root is taken") {
  testing::Random random(12);
  for (int i = 0; i < 20; ++i) {
    const own::Joint<> law{random.scale(1e16, 1e17), 1e10, random.uniform(0.3, 0.5), 0.02, 3};
    const dw::Budget budget = dw::Budget{random.scale(1e18, 1e20), 1e12}.with_max_params(4e8);
    // Beside that term the tokens count for nothing, so the largest model is best.
    CHECK_NEAR(dw::plan(law, budget).loss, std::pow(law.Nc / 4e8, law.alpha), 1e-9);
  }
}

TEST_CASE("a formula may call a helper that is not inlined") {
  const dw::Budget budget = usual.with_unique_tokens(1e9);
  CHECK_NEAR(dw::plan(CallsOut<>{harm}, budget).loss, lowest_loss(harm, budget), 1e-9);
}
