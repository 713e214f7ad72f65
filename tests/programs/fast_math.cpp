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
  expect(is_refused([&] { return dw::effective_tokens(nan, 1e9); }), __LINE__);
  expect(is_refused([&] { return dw::marginal_value(1e9, 2e9, nan); }), __LINE__);
  expect(is_refused([&] { return dw::loss(paper, dw::Run{1e9, nan, 1e9}); }), __LINE__);
  expect(is_refused([&] { return dw::loss(paper, dw::Run{1e9, 1e9, infinity}); }), __LINE__);
  expect(is_refused([&] {
           return dw::loss(dw::DecayLaw{{1, 1, 1, nan, 1}, 1, 1}, dw::Run{1, 1, 1});
         }),
         __LINE__);
  expect(is_refused([&] {
           return dw::loss(dw::DecayLaw{{1, 1, 0, 1, 0}, 1, 1}, dw::Run{1, 1, 1});
         }),
         __LINE__);
  expect(is_refused([&] {
           return dw::loss(dw::OverfitLaw{paper.chinchilla, nan}, dw::Run{1, 1, 1});
         }),
         __LINE__);
  expect(is_refused([&] { return dw::plan(paper, budget.with_max_epochs(nan)); }), __LINE__);
  expect(is_refused([&] { return dw::blend(std::array{dw::Source{1}}, {nan}, 1); }), __LINE__);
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
