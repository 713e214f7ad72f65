// Under -ffast-math the answers hold, and NaN and infinity are still told apart from numbers.
#include <cstring>

#include "support/paths.hpp"
#include "support/tour.hpp"

namespace {

double with_bits(std::uint64_t bits) {
  const volatile std::uint64_t hidden = bits;
  const std::uint64_t copy = hidden;
  double value = 0;
  std::memcpy(&value, &copy, sizeof value);
  return value;
}

template <class Call>
bool is_refused(Call call) {
  try {
    static_cast<void>(call());
  } catch (const std::domain_error&) {
    return true;
  }
  return false;
}

/// How many kinds of argument take `x`, which none should.
int accepted(double x) {
  const dw::Chinchilla base = dw::presets::hoffmann;
  const dw::Run run{1e9, 1e9, 4e9};
  const dw::Budget budget{1e22, 25e9};
  const std::array sources{dw::Source{1}, dw::Source{2}};
  int count = 0;
  int position = 0;
  const auto refuse = [&](auto call) {
    ++position;
    if (!is_refused(call)) count += std::printf("call %d is not refused\n", position);
  };
  refuse([&] { return dw::effective_tokens(x, 1e9); });
  refuse([&] { return dw::effective_tokens(1e9, x); });
  refuse([&] { return dw::effective_tokens(1e9F, static_cast<float>(x)); });
  refuse([&] { return dw::marginal_value(1e9, 2e9, x); });
  refuse([&] { return dw::epochs(1e9, x); });
  refuse([&] { return dw::tokens_for_effective(1e9, x); });
  refuse([&] { return dw::epochs_at_marginal_value(x); });
  refuse([&] { return dw::tokens_for_steps(x, 1, 1); });
  refuse([&] { return dw::loss(base, run.with_params(x)); });
  refuse([&] { return dw::loss(base, run.with_unique_tokens(x)); });
  refuse([&] { return dw::loss(base, run.with_tokens(x)); });
  refuse([&] { return dw::loss(dw::Chinchilla{x, 1, 1, 1, 1}, run); });
  refuse([&] { return dw::loss(dw::Chinchilla{1, x, 1, 1, 1}, run); });
  refuse([&] { return dw::loss(dw::DecayLaw{{1, 1, 1, x, 1}, 1, 1}, run); });
  refuse([&] { return dw::loss(dw::DecayLaw{{1, 1, 1, 1, x}, 1, 1}, run); });
  refuse([&] { return dw::loss(dw::OverfitLaw{base, 1, x}, run); });
  refuse([&] { return dw::loss(dw::DecayLaw{base, 1, x}, run); });
  refuse([&] { return dw::loss(dw::OverfitLaw{base, x}, run); });
  refuse([&] { return dw::loss(dw::OverfitLaw{base, 1, 1, 1, x}, run); });
  refuse([&] { return dw::plan(base, budget.with_flops(x)); });
  refuse([&] { return dw::plan(base, budget.with_max_epochs(x)); });
  refuse([&] { return dw::plan(base, budget.with_min_params(x)); });
  refuse([&] { return dw::plan(base, budget.with_inference_tokens(x)); });
  refuse([&] { return dw::plan(base, budget.with_min_tokens_per_param(x)); });
  refuse([&] { return dw::cheapest_plan(base, dw::Target{x, 25e9}); });
  refuse([&] { return dw::blend(sources, {1, x}, 1); });
  refuse([&] { return dw::best_mix(std::array{sources[0].with_worth(x), sources[1]}, 1); });
  refuse([&] { return dw::unimax(sources, x); });
  refuse([&] { return dw::r_squared(std::array{1.0, x}, std::array{1, 2}); });
  return count;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  const double nan = with_bits(0x7FF8000000000000);
  const double infinity = with_bits(0x7FF0000000000000);
  const dw::DecayLaw paper = dw::presets::muennighoff;
  const dw::Budget budget{1e22, 25e9};
  int failures = 0;
  const auto expect = [&](bool holds, int line) {
    if (!holds) failures += std::printf("line %d fails\n", line);
  };
  failures +=
      accepted(nan) + accepted(with_bits(0xFFF8000000000000)) + accepted(with_bits(0xFFF0000000000000));
  expect(is_refused([&] { return dw::loss(paper, dw::Run{1e9, 1e9, infinity}); }), __LINE__);
  expect(is_refused([&] {
           return dw::loss(dw::DecayLaw{{1, 1, 0, 1, 0}, 1, 1}, dw::Run{1, 1, 1});
         }),
         __LINE__);
  expect(is_near(dw::effective_tokens(10e9, infinity), 164e9), __LINE__);
  expect(is_near(dw::effective_tokens(10e9, 1e12, infinity), 1e12), __LINE__);
  expect(is_near(dw::plan(paper, budget.with_max_epochs(infinity).with_max_params(infinity)).run.params,
                 7026159072),
         __LINE__);
  testing::on_every_path([&](const char*) {
    std::vector<double> unique(100, 25e9);
    std::vector<double> out(100);
    unique[40] = infinity;
    dw::batch::effective_tokens(unique, 1e12, out);
    expect(is_near(out[40], 1e12), __LINE__);
    std::vector<float> narrow(100);
    dw::batch::effective_tokens(4e30F, 5e30F, narrow, 3e7);  // a reciprocal of U R* would underflow
    expect(narrow[0] > 4.99e30F, __LINE__);
    dw::batch::marginal_value(1e-4F, 1e30F, narrow, 1e-7);  // and here the quotient overflows
    expect(is_near(1 + double{narrow[0]}, 1), __LINE__);
    unique[41] = nan;
    expect(is_refused([&] { dw::batch::loss(paper, 1e9, unique, 1e12, out); }), __LINE__);
    expect(tour(argc), __LINE__);
  });
  return failures == 0 ? 0 : 1;
}
