#include <benchmark/benchmark.h>

#include "cases.hpp"
#include "race.hpp"

namespace bench {
namespace {

template <class T, class Call>
void enter_calls(const std::string& row, const std::string& column, const peers::Problem& problem,
                 Call call) {
  const auto contender = [&](const char* who, auto run) {
    enter("Scalar call: " + row + type_name<T> + " / " + column, who, 4096, [=]() -> Work {
      const auto at = arrays<T>(4096);
      return checked(problem, at, [=] { run(problem, at); });
    });
  };
  contender("datawall", call);
  contender("libm", peers::libm);
}

void call_preset(const peers::Problem& /*problem*/, peers::Arrays<double> at) {
  for (std::size_t i = 0; i < at.size; ++i)
    at.out[i] = dw::loss(paper, dw::Run{at.params[i], at.unique[i], at.tokens[i]});
}

/// For all that the compiler knows, the law changes between calls.
template <class T, class Law>
void call_afresh(Law law, peers::Arrays<T> at) {
  benchmark::DoNotOptimize(&law);
  for (std::size_t i = 0; i < at.size; ++i) {
    at.out[i] = dw::loss(law, dw::BasicRun<T>{at.params[i], at.unique[i], at.tokens[i]});
    benchmark::ClobberMemory();
  }
}

template <class T>
void enter_case(Case c) {
  enter_calls<T>(c.name, "One law", c.problem, call_singly<T>);
  if (c.problem.formula <= peers::Formula::marginal) return;
  c.problem.prepared = false;
  enter_calls<T>(c.name, "New law each call", c.problem,
                 [](const peers::Problem& problem, peers::Arrays<T> at) {
                   if (problem.formula == peers::Formula::decay) return call_afresh(problem.decay, at);
                   if (problem.formula == peers::Formula::overfit) return call_afresh(problem.overfit, at);
                   call_afresh(problem.decay.chinchilla, at);
                 });
}

}  // namespace

void enter_scalar_races() {
  enter_calls<double>("`muennighoff` as a constant", "One law", cases().front().problem, call_preset);
  for (const Case& c : cases()) {
    enter_case<double>(c);
    enter_case<float>(c);
  }
}

}  // namespace bench
