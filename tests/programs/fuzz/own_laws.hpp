// A user's laws: with any constants, and with any formula.
#pragma once

#include "input.hpp"

namespace fuzz {

/// With any constants at all, what is not refused is still a loss, and a plan is within its limits.
inline void fuzz_wild_law(Input& in) {
  const auto law = in.listed_law<own::Joint<>>(false);
  const auto is_loss = [](double loss) { return loss >= 1e-200 && loss <= 1e100; };
  if (in.ConsumeBool()) {
    const dw::Budget budget = in.budget();
    const dw::Plan plan = dw::plan(law, budget);
    EXPECT(is_loss(plan.loss) && oracle::meets_limits(plan, budget, budget.flops));
    return;
  }
  const std::vector<dw::Run> runs(40, in.run());
  std::vector<double> out(runs.size());
  dw::batch::loss(law, runs, out);
  EXPECT(std::all_of(out.begin(), out.end(), is_loss));
}

struct Step {
  std::size_t kind, a, b;  ///< the operation, and which earlier values it reads
  double c;
};

/// The formula is the steps. None of them cancels digits.
template <class C = double>
struct Spelt {
  C level;
  const std::vector<Step>* steps;

  template <class X, class Math = own::Library>
  X loss(X params, X unique, X tokens) const {
    std::vector<X> values{params * 1e-9, unique * 1e-9, tokens * 1e-9, (tokens - unique) / unique};
    for (const Step& step : *steps) {
      const X a = values[step.a];
      const X b = values[step.b];
      const double c = step.c;
      const X results[] = {a + c * b,
                           a * b,
                           b / (a + c),
                           X(Math::power(a + 1e-3, c)),
                           X(Math::power(a + c, -c)),
                           X(Math::exp(-c * a)),
                           X(Math::log(2 + a)),
                           X(Math::smaller(a, b)),
                           X(Math::larger(a, X(c)))};
      values.push_back(results[step.kind]);
    }
    return level + values.back() / (1 + values.back());
  }
  template <class F>
  constexpr void constants(F&& each) {
    each("level", level, 0.1, 5);
  }
};

/// Five steps cannot overflow on these runs. The same type has another formula each time, so a recording
/// that is wrongly kept shows too.
inline void fuzz_formula(Input& in) {
  dw::batch::use(static_cast<dw::InstructionSet>(in.size(0, 4)));
  std::vector<Step> steps(in.size(1, 5));
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i] = {in.size(0, 8), in.size(0, i + 3), in.size(0, i + 3),
                in.ConsumeBool() ? 2 : in.within(0.03, 2)};
  const Spelt<> law{in.within(0.1, 5), &steps};
  std::vector<dw::Run> runs(24);
  for (dw::Run& run : runs) run = {in.within(1e6, 1e12), in.within(1e8, 1e11), in.within(1e8, 1e12)};
  std::vector<double> out(runs.size());
  accepted([&] { dw::batch::loss(law, runs, out); });
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const oracle::Wide exact = own::exact_loss(law, runs[i].params, runs[i].unique_tokens, runs[i].tokens);
    EXPECT(agree(out[i], exact, 1e-10));
    EXPECT(agree(accepted([&] { return dw::loss(law, runs[i]); }), exact, 1e-10));
  }
}

}  // namespace fuzz
