#include <benchmark/benchmark.h>

#include <datawall/batch.hpp>
#include <datawall/mix.hpp>

#include "cases.hpp"
#include "race.hpp"

namespace bench {
namespace {

constexpr double unique = 25e9;

std::vector<double> budgets(std::size_t count) {
  testing::Random random(1);
  std::vector<double> flops(count);
  for (double& each : flops) each = random.scale(1e19, 1e24);
  return flops;
}

/// Times `ask(flops)` over a thousand budgets.
template <class Ask>
void enter_question(const std::string& race, const char* who, Ask ask) {
  enter(race, who, 1000, [ask]() -> Work {
    return [ask, flops = budgets(1000)] {
      for (const double each : flops) benchmark::DoNotOptimize(ask(each));
    };
  });
}

void enter_plans(const Case& c) {
  const dw::DecayLaw law = c.problem.decay;
  const auto brent = [c](double flops) { return peers::brent_params(c.problem, flops, unique); };
  if (std::abs(brent(1e22) / dw::plan(law, dw::Budget{1e22, unique}).run.params - 1) > 1e-5)
    throw std::logic_error("contenders disagree");
  const std::string single = std::string("Plan: ") + c.name;
  enter_question(single, "datawall", [law](double flops) {
    return dw::plan(law, dw::Budget{flops, unique});
  });
  enter_question(single, "Brent", brent);
  const std::string many = single + ", each of 1,000 in a `frontier`";
  enter(many, "datawall", 1000, [law]() -> Work {
    return [law, flops = budgets(1000), plans = std::vector<dw::Plan>(1000)]() mutable {
      dw::batch::frontier(law, dw::Budget{}.with_unique_tokens(unique), flops, plans);
    };
  });
  enter_question(many, "Brent", brent);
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

}  // namespace

void enter_plan_races() {
  enter_plans(cases()[0]);
  enter_plans(cases()[1]);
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
