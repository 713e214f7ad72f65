// Plans over sources, and the best mix under laws.
#include <datawall/presets.hpp>
#include <datawall/print.hpp>

#include "support/brute_force.hpp"
#include "support/checks.hpp"
#include "support/mixes.hpp"
#include "support/own_laws.hpp"

namespace {

using dw::presets::bounded_c4;
using dw::presets::recipes;
using Sources = std::vector<dw::Source>;
using Mix = dw::Mix<std::vector<double>>;
using MixPlan = dw::MixPlan<std::vector<double>>;

void check_limits(const Mix& mix, const Sources& sources) {
  CHECK_NEAR(std::accumulate(mix.tokens.begin(), mix.tokens.end(), 0.0), mix.total_tokens, 1e-14);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    CHECK(mix.epochs[i] <= sources[i].max_epochs);
    CHECK(mix.phase_weights[i] >= sources[i].min_share);
    CHECK(mix.phase_weights[i] <= sources[i].max_share);
  }
}

template <class Laws>
void check_plan(const Laws& laws, const MixPlan& plan, const testing::MixQuestion& question) {
  CHECK(oracle::meets_limits(plan, question.budget.with_unique_tokens(dw::unlimited), question.budget.flops));
  check_limits(plan.mix, question.sources);
  const Mix again = dw::blend(question.sources, plan.mix.weights, plan.run.tokens);
  CHECK_NEAR(plan.loss, dw::loss(laws, plan.run.params, again), 1e-12);
}

/// How far each plan's loss is above that of brute force.
template <class Law>
std::vector<double> misses_of_plans(const Law& law, int count) {
  std::vector<double> misses;
  testing::Random random(3);
  for (int i = 0; i < count; ++i) {
    CAPTURE(i);
    const auto question = testing::random_question(random);
    const MixPlan plan = dw::plan(law, question.budget, question.sources);
    check_plan(law, plan, question);
    const auto loss = [&](double params, const Mix& mix) { return dw::loss(law, params, mix); };
    misses.push_back(plan.loss - testing::lowest_score(question, loss));
  }
  return misses;
}

/// The worst regret over `recipes`, given how to find the lowest loss under one.
template <class Lowest>
auto regret_against(Lowest lowest) {
  const std::array best{lowest(recipes[0]), lowest(recipes[1]), lowest(recipes[2])};
  return [=](double params, const Mix& mix) {
    double worst = 0;
    for (std::size_t k = 0; k < 3; ++k) worst = std::max(worst, dw::loss(recipes[k], params, mix) - best[k]);
    return worst;
  };
}

void check_safe_plans(int count) {
  testing::Random random(4);
  for (int i = 0; i < count; ++i) {
    CAPTURE(i);
    auto question = testing::random_question(random);
    const auto regret = regret_against(
        [&](const auto& law) { return dw::plan(law, question.budget, question.sources).loss; });
    const MixPlan plan = dw::safe_plan(recipes, question.budget, question.sources, 0.01);
    check_plan(recipes, plan, question);
    const double allowed = testing::lowest_score(question, regret) + 0.01;
    CHECK(regret(plan.run.params, plan.mix) <= allowed + 5e-4);
    question.budget.flops = 0.9 * plan.flops;
    CHECK(testing::lowest_score(question, regret) > allowed - 5e-4);
  }
}

constexpr bool are_alike(const dw::Plan& a, const dw::Plan& b, double relative) {
  return near(a.run.params, b.run.params, relative) && near(a.run.tokens, b.run.tokens, relative) &&
         near(a.loss, b.loss, relative / 10);
}

/// Runs `check` under the recipes, and under a law that a user wrote.
template <class Check>
void under_both(int count, Check check, const own::Harm<>& own_law = own::harm) {
  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    testing::Random random(static_cast<std::uint64_t>(seed) * 7919 + 5);
    check(recipes, random), check(own_law, random);
  }
}

template <class Values>
void check_at_run_time(const dw::MixPlan<Values>& constant, const MixPlan& plan) {
  CHECK(are_alike(constant, plan, 0.02));
  for (std::size_t i = 0; i < plan.mix.weights.size(); ++i)
    CHECK_NEAR(constant.mix.weights[i], plan.mix.weights[i], 0.02);
}

template <class Range>
Sources listed(const Range& sources) {
  return {sources.begin(), sources.end()};
}

}  // namespace

TEST_CASE("plans over sources match brute force", "[search]") {
  const auto check = [](const auto& law) {
    for (const double miss : misses_of_plans(law, 8)) CHECK(miss < 2e-5);
  };
  check(bounded_c4), check(dw::presets::muennighoff), check(dw::presets::lovelace_c4), check(own::joint);
  check_safe_plans(4);
}
TEST_CASE("more plans over sources match brute force", "[.][coverage]") {
  const auto check = [](const auto& law) {
    const std::vector<double> misses = misses_of_plans(law, 150);
    const auto over = [&](double nats) {
      return std::count_if(misses.begin(), misses.end(), [&](double miss) { return miss > nats; });
    };
    WARN(over(1e-4) << " over 1e-4 nats, " << over(1e-3) << " over 1e-3, at worst "
                    << *std::max_element(misses.begin(), misses.end()));
    CHECK(over(1e-4) <= 3);  // the search follows one valley, and a few questions have a lower
  };
  check(bounded_c4), check(dw::presets::muennighoff), check(dw::presets::lovelace_c4), check(own::joint);
  check_safe_plans(75);
}

TEST_CASE("one source, its parts, and it with a speck all get the plain plan") {
  under_both(60, [](const auto& laws, testing::Random& random) {
    const dw::Source whole{random.scale(3e7, 1e13)};
    dw::Budget budget{random.scale(1e18, 1e25), whole.unique_tokens};
    if (random.chance(0.2)) budget.max_epochs = random.scale(1, 10);
    if (random.chance(0.2)) budget.inference_tokens = random.scale(1e9, 1e13);
    if (random.chance(0.2)) budget.min_params = budget.max_params = random.scale(1e6, 2e7);
    const double part = random.uniform(0.01, 0.99);
    const dw::Plan plain = dw::safe_plan(laws, budget);
    CHECK(are_alike(dw::safe_plan(laws, budget, Sources{whole}), plain, 1e-4));
    CHECK(are_alike(dw::safe_plan(laws, budget, Sources{whole}, 0.02), dw::safe_plan(laws, budget, 0.02),
                    1e-4));
    const MixPlan parts = dw::safe_plan(laws, budget, listed(testing::cut_up(whole, part)));
    CHECK(are_alike(parts, plain, 1e-4));
    CHECK_NEAR(parts.mix.weights[0], part, 1e-3);
    const MixPlan with_speck = dw::safe_plan(laws, budget, Sources{whole, {1000, random.scale(0.5, 2)}});
    CHECK(are_alike(with_speck, plain, 0.005));
    CHECK(with_speck.mix.weights[1] < 1e-3);
  });
}

TEST_CASE("cutting up one source among others does not move the plan") {
  under_both(40, [](const auto& laws, testing::Random& random) {
    auto [budget, sources] = testing::random_question(random);
    sources[0].min_share = 0;
    const MixPlan whole = dw::safe_plan(laws, budget, sources);
    const auto parts = testing::cut_up(sources[0], random.uniform(0.05, 0.95));
    sources[0] = parts[0], sources.push_back(parts[1]);
    const MixPlan cut = dw::safe_plan(laws, budget, sources);
    CHECK(are_alike(cut, whole, 0.02));
    CHECK_NEAR(cut.mix.epochs[0], whole.mix.epochs[0], 0.02);
    CHECK_NEAR(cut.mix.epochs.back(), whole.mix.epochs[0], 0.02);
  });
}

TEST_CASE("a share grows with its worth, and from 0.85 to 1.05 by under three times") {
  under_both(40, [](const auto& laws, testing::Random& random) {
    const dw::Budget budget{random.scale(1e18, 1e25)};
    const double web = random.scale(1e9, 1e13);
    const double code = web * random.scale(0.03, 0.3);
    std::vector<double> shares;
    for (const double worth : {0.85, 0.95, 1.0, 1.05})
      shares.push_back(dw::safe_plan(laws, budget, Sources{{web}, {code, worth}}).mix.weights[1]);
    CAPTURE(budget.flops, web, code, shares);
    CHECK(std::is_sorted(shares.begin(), shares.end(), [](double a, double b) { return a < 0.999 * b; }));
    CHECK(shares.back() < 3 * shares.front());
  });
}

TEST_CASE(
    "a scarce language gets a larger share as its importance grows, and more epochs until they harm it") {
  under_both(40, [](const auto& laws, testing::Random& random) {
    const dw::Budget budget{random.scale(1e21, 1e24)};
    const double usual_size = std::sqrt(budget.flops / 120);
    const dw::Source language{usual_size * random.scale(0.1, 3)};
    Mix less = dw::blend(Sources{{1}, {1}}, {1, 0}, 1);
    for (const double importance : {0.1, 0.2, 0.3, 0.4}) {
      const Mix mix = dw::safe_plan(laws, budget, Sources{{1e13}, language.with_importance(importance)}).mix;
      CAPTURE(budget.flops, language.unique_tokens / usual_size, importance);
      CHECK(mix.weights[1] > less.weights[1]);
      if (language.unique_tokens > usual_size) CHECK(mix.epochs[1] > less.epochs[1]);
      less = mix;
    }
  });
}

TEST_CASE("an annealing set of 500M in a run of 2T gets 1.5 to 10 epochs, in one phase or as the last") {
  own::Harm<> mild = own::harm;  // the range depends on the law: a steep enough one stops at one epoch
  mild.P = 1e-4;
  const auto check = [](const auto& laws, testing::Random& random) {
    const Sources sources{{15e12}, dw::Source{500e6}.with_importance(random.scale(0.02, 0.3))};
    const double epochs = dw::best_mix(laws, 8e9, sources, 2e12).epochs[1];
    CHECK(epochs > 1.5);
    CHECK(epochs < 10);
    const Mix late = dw::best_mix(laws, 8e9, sources, 1e11, dw::blend(Sources{sources[0]}, {1}, 1.9e12));
    CHECK_NEAR(late.epochs[1], epochs, 0.02);
    CHECK_NEAR(late.phase_weights[1], 20 * late.weights[1], 1e-12);
  };
  under_both(20, check, mild);
}

TEST_CASE("the best mix under laws has the least worst regret within its limits, in any phase") {
  testing::Random random(6);
  for (int i = 0; i < 40; ++i) {
    const double params = random.scale(1e8, 3e10);
    const double tokens = params * random.scale(5, 200);
    Sources sources{{tokens * random.scale(0.1, 10)},
                    {tokens * random.scale(0.002, 1), random.scale(0.5, 3)}};
    dw::Source& scarce = sources[1];
    if (random.chance(0.6)) scarce.importance = random.scale(0.02, 0.9);
    if (random.chance(0.3)) scarce.max_share = random.uniform(0.05, 0.5);
    random.chance(0.3) ? scarce.max_epochs = random.scale(1, 6) : scarce.min_share = random.scale(1e-4, 0.05);
    const Mix earlier = dw::unimax(sources, i % 2 == 0 ? 0 : tokens * random.scale(0.1, 3));
    const double room =
        std::max(std::min(scarce.max_epochs, 1e9) * scarce.unique_tokens - earlier.tokens[1], 0.0);
    const double most = std::min(scarce.max_share, room / tokens);
    const auto lowest = [&](const auto& score) {
      double least = dw::unlimited;
      for (int step = 0; step <= 600; ++step) {
        const double share = std::max(most * std::exp(-step / 60.0), scarce.min_share);
        least = std::min(least, score(dw::blend(sources, {1 - share, share}, tokens, earlier)));
      }
      return least;
    };
    const auto regret = regret_against(
        [&](const auto& law) { return lowest([&](const Mix& mix) { return dw::loss(law, params, mix); }); });
    const Mix best = dw::best_mix(recipes, params, sources, tokens, earlier);
    CAPTURE(i, best.phase_weights[1]);
    check_limits(best, sources);
    CHECK(best.total_tokens == earlier.total_tokens + tokens);
    CHECK(regret(params, best) < lowest([&](const Mix& mix) { return regret(params, mix); }) + 2e-4);
  }
}

TEST_CASE("with no tolerance stated, a plan over fresh sources spends its budget") {
  const Sources fresh{{15e12}, {3e12, 0.7}, dw::Source{1e12}.with_importance(0.3)};
  CHECK_NEAR(dw::safe_plan(recipes, dw::Budget{1e22}, fresh).flops, 1e22, 1e-9);
  CHECK(dw::safe_plan(recipes, dw::Budget{1e22}, fresh, 0.01).flops < 0.9e22);
}

TEST_CASE("plans over sources are the same at compile time") {
  constexpr dw::Budget budget{1e22, 1e9};
  constexpr auto halves = testing::cut_up({1e9}, 0.3);
  constexpr auto of_halves = dw::safe_plan(recipes, budget, halves);
  CHECK(are_alike(of_halves, dw::safe_plan(recipes, budget), 0.02));

  constexpr std::array three{dw::Source{2e12}, dw::Source{2e11, 0.9}, dw::Source{4e9}.with_importance(0.2)};
  constexpr auto of_three = dw::safe_plan(recipes, budget, three);
  check_at_run_time(of_three, dw::safe_plan(recipes, budget, listed(three)));

  constexpr std::array<dw::Source, 5> five{
      {{20e9}, dw::Source{10e9, 0.7}.with_min_share(0.3), {3e9, 2}, {5e9, 1.5, 5, 4}, {5e8, 3}}};
  constexpr auto of_five = dw::safe_plan(own::harm, budget, five);
  static_assert(of_five.mix.weights[1] >= 0.3 && of_five.mix.epochs[3] <= 4);
  check_at_run_time(of_five, dw::safe_plan(own::harm, budget, listed(five)));

  constexpr std::array annealing{dw::Source{15e12}, dw::Source{500e6}.with_importance(0.1)};
  constexpr double epochs = dw::best_mix(recipes, 8e9, annealing, 2e12).epochs[1];
  static_assert(epochs > 1.5 && epochs < 10);
  CHECK_NEAR(dw::best_mix(recipes, 8e9, listed(annealing), 2e12).epochs[1], epochs, 0.02);
}

TEST_CASE("a printed plan over sources leads with the most repeated") {
  const dw::Budget budget = dw::Budget{1e23}.with_min_params(2e10).with_max_params(2e10);
  const Sources sources{{2e12}, dw::Source{38e9}.with_importance(0.4).with_max_epochs(1.5)};
  const MixPlan plan = dw::safe_plan(recipes, budget, sources);
  CHECK_THAT(dw::to_string(plan, {"web", "Finnish"}),
             Catch::Matchers::ContainsSubstring(" tokens, 1.5 epochs of Finnish: loss "));
  CHECK_THAT(dw::to_string(plan), Catch::Matchers::ContainsSubstring("1.5 epochs of source 1: loss "));
  CHECK_REFUSED(dw::to_string(plan, {"web"}), "2 sources, but 1 names");
}

TEST_CASE("a plan over sources refuses limits that conflict") {
  const dw::Budget budget{1e22};
  const dw::Source scarce = dw::Source{1e9}.with_max_epochs(2).with_min_share(0.5);
  CHECK_REFUSED(dw::plan(bounded_c4, budget, Sources{}), "a mix needs at least one source");
  CHECK_REFUSED(dw::plan(bounded_c4, budget, Sources{{1e9, 0}}), "whose worth and importance are above 0");
  CHECK_REFUSED(dw::plan(bounded_c4, budget, Sources{{1e9, 0}, dw::Source{1e9}.with_max_share(0)}),
                "a source whose worth and max_share are above 0");
  CHECK_REFUSED(dw::plan(bounded_c4, budget, Sources(3, scarce)), "min_share adds up to 1.5");
  CHECK_REFUSED(dw::plan(bounded_c4, budget.with_min_params(7e9), Sources{{1e12}, scarce}),
                "7000000000 parameters need 7000000000 tokens, but 4000000000 are allowed");
  CHECK_REFUSED(dw::plan(bounded_c4, budget.with_max_epochs(-1), Sources{scarce, scarce}),
                "max_epochs must be above 0");
  CHECK_REFUSED(dw::safe_plan(std::vector<dw::BoundedLaw>{}, budget, Sources{{1e9}}), "at least one law");
  CHECK_REFUSED(dw::safe_plan(recipes, budget, Sources{{1e9}}, -1), "tolerance must be");
  CHECK_REFUSED(dw::best_mix(recipes, 0, Sources{{1e9}}, 1e9), "params must be finite and above 0");
  CHECK_REFUSED(dw::best_mix(recipes, 1e8, Sources{scarce}, 3e9), "the epoch caps cannot fill the budget");
}
