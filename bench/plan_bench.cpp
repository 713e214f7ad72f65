#include <benchmark/benchmark.h>

#include <datawall/batch.hpp>
#include <datawall/configure.hpp>
#include <datawall/mix.hpp>
#include <datawall/presets.hpp>

#include "cases.hpp"
#include "questions.hpp"

namespace bench {
namespace {

constexpr double unique = 25e9;

void enter_plans(const Case& c) {
  const dw::DecayLaw law = c.problem.decay;
  const auto brent = [c](double flops) { return peers::brent_params(c.problem, flops, unique); };
  if (std::abs(brent(1e22) / dw::plan(law, dw::Budget{1e22, unique}).run.params - 1) > 1e-5)
    throw std::logic_error("contenders disagree");
  const std::vector<double> budgets = thousand_between(1e19, 1e24, 1);
  const std::string single = std::string("Plan: ") + c.name;
  enter_question(single, "datawall", budgets, [law](double flops) {
    return dw::plan(law, dw::Budget{flops, unique});
  });
  enter_question(single, "Brent", budgets, brent);
  const std::string many = single + ", each of 1,000 in a `frontier`";
  enter(many, "datawall", 1000, [law, budgets]() -> Work {
    return [law, flops = budgets, plans = std::vector<dw::Plan>(1000)]() mutable {
      dw::batch::frontier(law, dw::Budget{}.with_unique_tokens(unique), flops, plans);
    };
  });
  enter_question(many, "Brent", budgets, brent);
}

/// The budgets are large enough that the best run leaves some unspent, which is where Brent must be nested.
void enter_bounded_plans(const std::string& name, const dw::BoundedLaw& law, double corpus) {
  const std::vector<double> budgets = thousand_between(1e3 * corpus * corpus, 1e6 * corpus * corpus, 1);
  const auto ours = [=](double flops) { return dw::plan(law, dw::Budget{flops, corpus}).loss; };
  const auto brent = [any = peers::OwnLaw(own::Bounded<>{law}), corpus](double flops) {
    return peers::nested_brent_loss(any, flops, corpus);
  };
  if (ours(budgets[0]) > brent(budgets[0]) * (1 + 1e-9)) throw std::logic_error("contenders disagree");
  enter_question("Plan: " + name, "datawall", budgets, ours);
  enter_question("Plan: " + name, "Brent", budgets, brent);
}

void enter_safe_plans(const std::string& name, double corpus) {
  const std::vector<double> budgets = thousand_between(1e19, 1e24, 1);
  enter_question("Safe plan: `recipes`, " + name, "datawall", budgets, [=](double flops) {
    return dw::safe_plan(dw::presets::recipes, dw::Budget{flops, corpus});
  });
}

template <class Share>
void enter_mix(const std::string& name, std::size_t count, Share share) {
  enter(
      "Mix, a source: `" + name + "` / " + std::to_string(count) + " sources", "datawall", count,
      [=]() -> Work {
        testing::Random random(2);
        std::vector<dw::Source> sources(count);
        for (dw::Source& source : sources)
          source = {random.scale(1e8, 1e10), random.scale(0.5, 2), random.scale(5, 30), random.scale(4, 16)};
        double size = 0;
        for (const dw::Source& source : sources) size += source.unique_tokens;
        return [=] { benchmark::DoNotOptimize(share(sources, 3 * size)); };
      });
}

template <class Ask>
void enter_config(const std::string& name, Ask ask) {
  enter_question("Config: " + name, "datawall", thousand_between(1e20, 1e25, 3), [=](double flops) {
    return ask(dw::Budget{flops, unique + flops / 1e12});
  });
}

void enter_configs() {
  using dw::families::llama3;
  using dw::presets::recipes;
  enter_config("`flops_per_token`", [](const dw::Budget& budget) {
    return dw::flops_per_token(llama3.with_context(budget.flops > 1e22 ? 8192 : 4096));
  });
  enter_config("`configure`, decay law", [](const dw::Budget& budget) {
    return dw::configure(dw::presets::muennighoff, budget, llama3, 1 << 22);
  });
  enter_config("`configure`, `recipes`",
               [](const dw::Budget& budget) { return dw::configure(recipes, budget, llama3, 1 << 22); });
  enter_config("`configure`, `recipes`, experts on 4 x 4 devices", [](const dw::Budget& budget) {
    return dw::configure(recipes, budget, dw::families::qwen3_moe, dw::Launch{1 << 22, 4, 4});
  });
  enter_config("`wasted_share`, `recipes`", [](const dw::Budget& budget) {
    return dw::wasted_share(recipes, budget, llama3, 2 * budget.unique_tokens);
  });
}

}  // namespace

void enter_plan_races() {
  enter_plans(cases()[0]);
  enter_plans(cases()[1]);
  enter_bounded_plans("`bounded_c4`, 100M tokens", dw::presets::bounded_c4, 1e8);
  enter_bounded_plans("`bounded_dolma`, 1B tokens", dw::presets::bounded_dolma, 1e9);
  enter_bounded_plans("`bounded_small`, 25B tokens", dw::presets::bounded_small, unique);
  enter_safe_plans("30M tokens", 3e7), enter_safe_plans("25B tokens", unique),
      enter_safe_plans("15T tokens", 15e12);
  enter_configs();
  for (const std::size_t count : {10U, 100'000U}) {
    enter_mix("best_mix", count,
              [](const auto& sources, double tokens) { return dw::best_mix(sources, tokens); });
    enter_mix("unimax", count,
              [](const auto& sources, double tokens) { return dw::unimax(sources, tokens); });
    enter_mix("blend", count, [weights = std::vector<double>(count, 1)](const auto& sources, double tokens) {
      return dw::blend(sources, weights, tokens);
    });
  }
}

}  // namespace bench
