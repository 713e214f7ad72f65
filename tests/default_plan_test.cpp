// What holds for every default plan, over seeded budgets.
#include <datawall/pilots.hpp>
#include <datawall/presets.hpp>

#include "support/brute_force.hpp"
#include "support/budgets.hpp"
#include "support/checks.hpp"
#include "support/own_laws.hpp"

namespace {

using namespace dw::presets;

constexpr dw::Budget budget_from(std::uint64_t seed) {
  testing::Random random(seed * 7919);
  random.uniform();
  return {random.scale(1e17, 1e25), random.scale(1e6, seed % 2 == 0 ? 1e9 : 1e13)};
}

template <std::size_t... seed>
void check_both_times(std::index_sequence<seed...> /*seeds*/) {
  const auto check = [](auto number) {
    constexpr dw::Budget budget = number == 0 ? dw::Budget{1e20, 3e7} : budget_from(number);
    constexpr dw::Plan guarded = dw::safe_plan(recipes, budget);
    const dw::Plan launched = dw::safe_plan(std::vector(recipes.begin(), recipes.end()), budget);
    CAPTURE(budget.flops, budget.unique_tokens);
    CHECK_NEAR(guarded.run.params, launched.run.params, 1e-3);
    CHECK_NEAR(guarded.run.tokens, launched.run.tokens, 1e-3);
  };
  (check(std::integral_constant<std::size_t, seed>{}), ...);
}

/// A law that is nonsense at one parameter or token, and below.
template <class C = double>
struct Logarithmic {
  C E, A, B;

  template <class X, class Math = own::Library>
  constexpr auto loss(X params, X /*unique*/, X tokens) const {
    return E + A / Math::log(params) + B / Math::log(tokens);
  }
  template <class F>
  constexpr void constants(F&& each) {
    each("E", E, 0.1, 5), each("A", A, 1, 100), each("B", B, 1, 100);
  }
};

}  // namespace

TEST_CASE("a safe plan is the same at compile time and at run time") {
  check_both_times(std::make_index_sequence<4>{});
}

TEST_CASE("a tenth more data or compute moves the safe plan's size by at most 1.4 times", "[search]") {
  testing::Random random(52);
  for (int i = 0; i < 1500; ++i) {
    const dw::Budget budget{random.scale(1e15, i % 2 == 0 ? 1e19 : 1e27),
                            random.scale(1e5, i % 3 == 0 ? 1e14 : 1e9)};
    CAPTURE(budget.flops, budget.unique_tokens);
    const double size = dw::safe_plan(recipes, budget).run.params;
    for (const dw::Budget& more :
         {budget.with_flops(1.1 * budget.flops), budget.with_unique_tokens(1.1 * budget.unique_tokens)})
      CHECK(std::abs(std::log(dw::safe_plan(recipes, more).run.params / size)) <= std::log(1.4));
  }
}

TEST_CASE("a default plan meets its limits, and its loss is the highest of the laws'", "[search]") {
  testing::Random random(53);
  for (int i = 0; i < 300; ++i) {
    CAPTURE(i);
    const dw::Budget budget = testing::random_budget(random);
    const dw::Plan plan = dw::safe_plan(recipes, budget);
    CHECK(oracle::meets_limits(plan, budget, budget.flops));
    long double highest = 0;
    for (const dw::BoundedLaw& law : recipes)
      highest = std::max(highest, oracle::loss(law, plan.run.params, budget.unique_tokens, plan.run.tokens));
    CHECK_NEAR(plan.loss, highest, 1e-13);
    CHECK(plan.loss == dw::loss(recipes, plan.run));
  }
}

TEST_CASE("on fresh data the default plan spends its budget, and a stated tolerance is kept") {
  testing::Random random(54);
  for (int i = 0; i < 40; ++i) {
    const dw::Budget budget{random.scale(1e18, 1e26), random.scale(1e14, 1e16)};
    CAPTURE(budget.flops, budget.unique_tokens);
    CHECK_NEAR(dw::safe_plan(recipes, budget).flops, budget.flops, 1e-6);
    CHECK_NEAR(dw::efficient_plan(bounded_c4, budget).flops, budget.flops, 1e-6);
    CHECK_NEAR(dw::efficient_plan(muennighoff, budget).flops, budget.flops, 1e-6);
    CHECK_NEAR(dw::efficient_plan(bounded_c4, budget, 0.01).loss, dw::plan(bounded_c4, budget).loss + 0.01,
               1e-7);
  }
}

TEST_CASE("the default tolerance is the lesser of 0.01 nats and what repetition costs") {
  testing::Random random(55);
  for (int i = 0; i < 40; ++i) {
    const dw::Budget budget{1e22, random.scale(3e9, 3e11)};
    const dw::Plan best = dw::plan(bounded_dolma, budget);
    const long double fresh = oracle::loss(bounded_dolma, best.run.params, best.run.tokens, best.run.tokens);
    CHECK_NEAR(dw::efficient_plan(bounded_dolma, budget).loss,
               std::min(best.loss + 0.01L, 2 * best.loss - fresh), 1e-8);
  }
}

TEST_CASE("one law, a range of laws and a calibration are taken alike") {
  constexpr dw::Budget budget{1e22, 5e9};
  constexpr dw::Run run{2e9, 1e9, 3e10};
  const std::vector one{bounded_dolma};
  CHECK(dw::safe_plan(one, budget).flops == dw::safe_plan(bounded_dolma, budget).flops);
  CHECK(dw::near_best(one, budget).max_params == dw::near_best(bounded_dolma, budget).max_params);

  dw::Calibration known{};
  known.law = bounded_c4, known.laws = {recipes.begin(), recipes.end()};
  CHECK(dw::safe_plan(known, budget).run.params == dw::safe_plan(recipes, budget).run.params);
  CHECK(dw::near_best(known, budget).min_epochs == dw::near_best(recipes, budget).min_epochs);
  CHECK(dw::loss(known, run) == dw::loss(recipes, run));
  CHECK(dw::overfitting(known, run) ==
        std::max({dw::overfitting(bounded_c4, run), dw::overfitting(bounded_dolma, run),
                  dw::overfitting(bounded_small, run)}));
  CHECK_TWICE(dw::extrapolation(recipes, run).params == 2e9 / 1.24e8);

  // The same laws in bits give the same run.
  known.unit = 1 / std::log(2.0);
  for (dw::BoundedLaw& law : known.laws) law.E *= known.unit, law.M *= known.unit;
  for (const double unique : {2e7, 5e7, 5e9}) {
    const dw::Budget given = budget.with_unique_tokens(unique);
    CHECK_NEAR(dw::safe_plan(known, given).flops, dw::safe_plan(recipes, given).flops, 1e-4);
  }
}

TEST_CASE("a model as large as its corpus is planned like its neighbours") {
  testing::Random random(56);
  for (int i = 0; i < 40; ++i) {
    const double unique = random.scale(1e6, 1e10);
    const dw::Budget budget = dw::Budget{1e24, unique}.with_min_params(unique).with_max_params(unique);
    const auto after = [&](double log_epochs) {
      return oracle::Formulas<double>::loss(bounded_dolma, unique, unique, unique * std::exp(log_epochs));
    };
    CHECK_NEAR(dw::plan(bounded_dolma, budget).loss,
               oracle::lowest(after, 0, std::log(1e24 / 6 / unique / unique), 200), 1e-9);
  }
}

TEST_CASE("a law in the logarithms of size and tokens has a plan") {
  testing::Random random(57);
  for (int i = 0; i < 20; ++i) {
    const Logarithmic<> law{random.uniform(0.5, 2), random.uniform(5, 30), random.uniform(30, 60)};
    const dw::Budget budget{random.scale(1e17, 1e25), dw::unlimited};
    const auto at = [&](double log_params) {
      return law.E + law.A / log_params + law.B / (std::log(budget.flops / 6) - log_params);
    };
    CHECK_NEAR(dw::plan(law, budget).loss, oracle::lowest(at, 1, std::log(budget.flops / 6) / 2, 100), 1e-9);
  }
}

TEST_CASE("extrapolation looks below the measured sizes and repeated corpora") {
  testing::Random random(58);
  for (int i = 0; i < 40; ++i) {
    const dw::Run run{random.scale(1e5, 7e6), random.scale(1e5, 9e7), 1e9};
    const dw::Extrapolation beyond = dw::extrapolation(bounded_c4, run);
    CHECK_NEAR(beyond.params, 7.099e6 / run.params, 1e-12);
    CHECK_NEAR(beyond.corpus, 1e8 / run.unique_tokens, 1e-12);
    CHECK((beyond.params_below && beyond.corpus_below));
    CHECK(dw::extrapolation(bounded_c4, run.with_tokens(run.unique_tokens)).corpus == 1);
  }
}

TEST_CASE("a grid's cells are the same on vectors as one by one") {
  using namespace dw::detail;
  const double sizes[] = {1e5, 3e7, 1e9, 1e11};
  const Band band{{18, 21, 24, 30}, {16, 21, 24, 22}, 1e9, sizes, 4};
  Band::Values fastest{}, singly{};
  estimate_band(bounded_c4, band, fastest);
  estimate_cells<Singles, 0, 1, 2, 3>(bounded_c4, band, singly);
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < Band::rows; ++row) {
      const double params = std::min(sizes[column], std::exp(band.log_largest[row]));
      CHECK_NEAR(fastest[column][row], singly[column][row], 1e-10);
      CHECK_NEAR(fastest[column][row], oracle::loss(bounded_c4, params, 1e9, std::exp(band.log_tokens[row])),
                 1e-4);
    }
  }
}
