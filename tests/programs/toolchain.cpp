// Each part of the library once, for tests/toolchains. It prints the instruction sets that it ran on.
#include <datawall/datawall.hpp>
#include <limits>

#ifdef _WIN32
#include <intrin.h>
#endif
#ifdef TARGET_AFTER
#pragma GCC target("avx2")
#endif

#include "support/paths.hpp"
#include "support/tour.hpp"

namespace {

constexpr dw::DecayLaw paper = dw::presets::muennighoff;
constexpr dw::Budget budget{1e22, 25e9};

constexpr bool is_about(double got, double expected) {
  return got > expected * 0.999999 && got < expected * 1.000001;
}

static_assert(is_about(dw::loss(paper, dw::Run{6.34e9, 25e9, 242e9}), 2.2256440889984477));
static_assert(is_about(double{dw::effective_tokens(10e9F, 20e9F)}, 19.68223966e9));
static_assert(is_about(dw::plan(paper, budget).run.params, 7026159072));
static_assert(is_about(dw::plan(epoch_power, budget).loss, 2.146036482268));
#if defined(__NVCC__) && __GNUC__ < 11
const  // too many steps for nvcc's constant evaluation, without a builtin for the bits
#else
constexpr
#endif
    dw::Plan safe = dw::safe_plan(dw::presets::recipes, budget);

constexpr auto llama = dw::Transformer{}
                           .with_layers(32)
                           .with_width(4096)
                           .with_heads(32)
                           .with_kv_heads(8)
                           .with_feed_forward(14336)
                           .with_vocabulary(128256)
                           .with_context(8192);
static_assert(dw::count_params(llama) == 8'030'261'248);
static_assert(dw::configure(paper, budget, llama, 512 * 8192).flops <= budget.flops);

/// Against IEEE 754's encodings, since an old g++ works them out by arithmetic.
template <class T, class Bits>
constexpr bool encodes(T number, Bits bits) {
  return DATAWALL_BIT_CAST(Bits, number) == bits &&
         DATAWALL_BIT_CAST(Bits, DATAWALL_BIT_CAST(T, bits)) == bits;
}
#ifndef __FAST_MATH__
static_assert(encodes(-0.0, 0x8000000000000000U) && encodes(-0.1, 0xBFB999999999999AU));
static_assert(encodes(0x1p-1074, std::uint64_t{1}) && encodes(DBL_MIN, std::uint64_t{1} << 52));
static_assert(encodes(DBL_MAX, std::uint64_t{0x7FEFFFFFFFFFFFFF}) && encodes(0.0, std::uint64_t{0}));
static_assert(encodes(std::numeric_limits<double>::infinity(), std::uint64_t{0x7FF} << 52));
static_assert(encodes(std::numeric_limits<double>::quiet_NaN(), std::uint64_t{0xFFF} << 51));
static_assert(encodes(0x1p-149F, 1U) && encodes(-0.1F, 0xBDCCCCCDU) && encodes(FLT_MAX, 0x7F7FFFFFU));
#endif

#if defined(__x86_64__) && !defined(_WIN32)
__attribute__((target("avx2,fma,bmi2")))
#endif
double
with_own_target(double params) {
  double losses[50];
  dw::batch::loss(paper, params, 25e9, 242e9, losses);
  return dw::loss(paper, dw::Run{0, 25e9, 242e9}.with_params(params)) + losses[49];
}

bool refuses_nan() {
  const volatile std::uint64_t bits = 0x7FF8000000000000;
  try {
    static_cast<void>(dw::effective_tokens(dw::detail::from_bits(bits), 1e9));
  } catch (const std::domain_error&) {
    return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  int failures = 0;
  const auto expect = [&](bool holds, int line) {
    if (!holds) failures += std::fprintf(stderr, "line %d fails\n", line);
  };
  testing::on_every_path([&](const char* name) {
    expect(tour(argc), __LINE__);
    std::printf("%s ", name);
  });
  expect(refuses_nan(), __LINE__);
  expect(is_near(with_own_target(6.34e9 * argc), 2 * 2.2256440889984477), __LINE__);
  const dw::Plan again = dw::safe_plan(dw::presets::recipes, budget.with_flops(1e22 * argc));
  expect(is_near(again.loss, safe.loss, 1e-4), __LINE__);
  const dw::Interval range = dw::forecast(dw::calibrate(std::vector<dw::Observation>{}), safe.run);
  expect(range.low < safe.loss, __LINE__);
  expect(range.high > safe.loss, __LINE__);
  const std::vector<dw::Source> halves{{12.5e9}, {12.5e9}};
  expect(is_near(dw::plan(paper, dw::Budget{}.with_flops(1e22), halves).loss, 2.22212927487, 1e-5), __LINE__);
  const std::string code = dw::definition(epoch_power, "law");
  expect(code.rfind("constexpr EpochPower<double> law{", 0) == 0, __LINE__);
  return failures == 0 ? 0 : 1;
}
