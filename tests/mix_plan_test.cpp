#include <datawall/presets.hpp>

#include "support/brute_force.hpp"
#include "support/checks.hpp"
#include "support/mixes.hpp"
#include "support/own_laws.hpp"

namespace {

using dw::presets::bounded_c4;
using dw::presets::recipes;
using Sources = std::vector<dw::Source>;
using MixPlan = dw::MixPlan<std::vector<double>>;

void check_limits(const MixPlan& plan, const testing::MixQuestion& question) {
  CHECK(oracle::meets_limits(plan, question.budget.with_unique_tokens(dw::unlimited), question.budget.flops));
  CHECK_NEAR(std::accumulate(plan.mix.tokens.begin(), plan.mix.tokens.end(), 0.0), plan.run.tokens, 1e-14);
  for (std::size_t i = 0; i < question.sources.size(); ++i) {
    CHECK(plan.mix.epochs[i] <= question.sources[i].max_epochs);
    CHECK(plan.mix.weights[i] >= question.sources[i].min_share);
    CHECK(plan.mix.weights[i] <= question.sources[i].max_share);
  }
}

template <class Law>
void check_plans(const Law& law, int count) {
  testing::Random random(3);
  for (int i = 0; i < count; ++i) {
    CAPTURE(i);
    const auto question = testing::random_question(random);
    const MixPlan plan = dw::plan(law, question.budget, question.sources);
    check_limits(plan, question);
    CHECK_NEAR(plan.loss,
               dw::loss(law, plan.run.params, dw::blend(question.sources, plan.mix.weights, plan.run.tokens)),
               1e-12);
    const auto loss = [&](double params, const auto& mix) { return dw::loss(law, params, mix); };
    CHECK(plan.loss <= testing::lowest_score(question, loss) + 1e-6);
  }
}

void check_safe_plans(int count) {
  testing::Random random(4);
  for (int i = 0; i < count; ++i) {
    CAPTURE(i);
    auto question = testing::random_question(random);
    const double best[] = {dw::plan(recipes[0], question.budget, question.sources).loss,
                           dw::plan(recipes[1], question.budget, question.sources).loss};
    const auto regret = [&](double params, const auto& mix) {
      return std::max(dw::loss(recipes[0], params, mix) - best[0],
                      dw::loss(recipes[1], params, mix) - best[1]);
    };
    const MixPlan plan = dw::safe_plan(recipes, question.budget, question.sources);
    check_limits(plan, question);
    const double allowed = testing::lowest_score(question, regret) + dw::default_tolerance;
    CHECK(regret(plan.run.params, plan.mix) <= allowed + 5e-4);
    question.budget.flops = 0.9 * plan.flops;
    CHECK(testing::lowest_score(question, regret) > allowed - 5e-4);
  }
}

void check_all(int count) {
  check_plans(bounded_c4, count), check_plans(dw::presets::muennighoff, count);
  check_plans(dw::presets::lovelace_c4, count), check_plans(own::joint, count);
  check_safe_plans(count / 2);
}

}  // namespace

TEST_CASE("plans over sources match brute force") { check_all(8); }
TEST_CASE("more plans over sources match brute force", "[.][coverage]") { check_all(150); }

TEST_CASE("a plan over one source is the plain plan") {
  for (const double unique : {1e9, 25e9, 1e13}) {
    for (const auto& budget : {dw::Budget{1e22, unique}, dw::Budget{1e22, unique}.with_max_epochs(3),
                               dw::Budget{1e22, unique}.with_min_params(3e9).with_max_params(3e9)}) {
      CAPTURE(unique, budget.max_epochs, budget.min_params);
      const Sources one{{unique}};
      CHECK_NEAR(dw::plan(bounded_c4, budget, one).loss, dw::plan(bounded_c4, budget).loss, 1e-7);
      CHECK_NEAR(dw::plan(own::joint, budget, one).loss, dw::plan(own::joint, budget).loss, 1e-7);
      CHECK_NEAR(dw::safe_plan(recipes, budget, one).flops, dw::safe_plan(recipes, budget).flops, 0.02);
    }
  }
}

TEST_CASE("a plan over a handful of sources is constexpr") {
  constexpr std::array<dw::Source, 5> sources{
      {{20e9}, dw::Source{10e9, 0.7}.with_min_share(0.3), {3e9, 2}, {5e9, 1.5, 5, 4}, {5e8, 3}}};
  constexpr auto plan = dw::plan(bounded_c4, dw::Budget{1e23}, sources);
  static_assert(plan.mix.weights[1] >= 0.3);
  static_assert(dw::overfitting(bounded_c4, plan.run.params, plan.mix)[4] < 0.2);
  CHECK_NEAR(plan.loss, dw::plan(bounded_c4, dw::Budget{1e23}, Sources(sources.begin(), sources.end())).loss,
             1e-5);
}

TEST_CASE("a safe plan keeps a source with a small discount, and not one with a large one") {
  const auto weights =
      dw::safe_plan(recipes, dw::Budget{1e23}, Sources{{2e12}, {200e9, 0.98}, {2e12, 0.3}}).mix.weights;
  CHECK(weights[1] >= 0.999 * 200 / 4200 / 2);
  CHECK(weights[2] == 0);
}

TEST_CASE("a plan over sources refuses limits that conflict") {
  const dw::Budget budget{1e22};
  const dw::Source scarce = dw::Source{1e9}.with_max_epochs(2).with_min_share(0.5);
  CHECK_REFUSED(dw::plan(bounded_c4, budget, Sources{}), "a mix needs at least one source");
  CHECK_REFUSED(dw::plan(bounded_c4, budget, Sources{{1e9, 0}}),
                "a source whose worth and max_share are above 0");
  CHECK_REFUSED(dw::plan(bounded_c4, budget, Sources(3, scarce)), "min_share adds up to 1.5");
  CHECK_REFUSED(dw::plan(bounded_c4, budget.with_min_params(7e9), Sources{{1e12}, scarce}),
                "7000000000 parameters need 7000000000 tokens, but 4000000000 are allowed");
  CHECK_REFUSED(dw::plan(bounded_c4, budget.with_max_epochs(-1), Sources{scarce, scarce}),
                "max_epochs must be above 0");
  CHECK_REFUSED(dw::safe_plan(std::vector<dw::BoundedLaw>{}, budget, Sources{{1e9}}), "at least one law");
  CHECK_REFUSED(dw::safe_plan(recipes, budget, Sources{{1e9}}, -1), "tolerance must be");
}
