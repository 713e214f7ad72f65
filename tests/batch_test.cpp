#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <datawall/presets.hpp>
#include <limits>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/paths.hpp"
#include "support/random.hpp"

namespace {

constexpr auto paper = dw::presets::muennighoff;
constexpr dw::DecayLaw uneven{dw::presets::hoffmann, 15.4, 5.3};
constexpr dw::OverfitLaw curved{dw::presets::besiroglu, 0.01, 0.5, 0.9, 0.7};

template <class T>
std::vector<T> counts(std::size_t size, std::uint64_t seed, double low = 1e7, double high = 1e12) {
  testing::Random random(seed);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(random.scale(low, high));
  return values;
}

/// The worst error of `out` against exact(i).
template <class Range, class Exact>
double worst(const Range& out, Exact exact) {
  double most = 0;
  for (std::size_t i = 0; i < out.size(); ++i) most = std::max(most, oracle::ulps(out[i], exact(i)));
  return most;
}

template <class T, class Law>
void check_grid(const Law& law, std::size_t rows, std::size_t columns, double unique) {
  const auto params = counts<T>(rows, 1);
  const auto tokens = counts<T>(columns, 2);
  std::vector<T> out(rows * columns);
  dw::batch::loss_grid(law, params, unique, tokens, out);
  CHECK(worst(out, [&](std::size_t i) {
          return oracle::loss(law, params[i / columns], unique, tokens[i % columns]);
        }) <= 8);
}

}  // namespace

TEMPLATE_TEST_CASE("every length works, up against the end of a page", "", float, double) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* memory = static_cast<char*>(mmap(nullptr, 6 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (std::size_t i = 0; i < 3; ++i)
    REQUIRE(mprotect(memory + 2 * i * page, page, PROT_READ | PROT_WRITE) == 0);
  testing::on_every_path([&](const char* path) {
    for (std::size_t size = 0; size < 300; size += size < 70 ? 1 : 23) {
      CAPTURE(path, size);
      const auto at = [&](std::size_t i) {
        return dw::Span{reinterpret_cast<TestType*>(memory + (2 * i + 1) * page) - size, size};
      };
      const auto params = counts<TestType>(size, 1);
      const auto tokens = counts<TestType>(size, 2);
      std::copy(params.begin(), params.end(), at(0).begin());
      std::copy(tokens.begin(), tokens.end(), at(1).begin());
      dw::batch::loss(uneven, at(0), 0x1p30, at(1), at(2));
      CHECK(worst(at(2), [&](std::size_t i) { return oracle::loss(uneven, params[i], 0x1p30, tokens[i]); }) <=
            8);
    }
  });
  munmap(memory, 6 * page);
}

TEMPLATE_TEST_CASE("out may be an input, and any input one number", "", float, double) {
  testing::on_every_path([](const char* path) {
    CAPTURE(path);
    const auto given = counts<TestType>(1001, 3);
    auto values = given;
    dw::batch::effective_tokens(1 << 30, values, values);
    CHECK(worst(values, [&](std::size_t i) { return oracle::effective(0x1p30, given[i], 15.4); }) <= 4);
    values = given;
    dw::batch::loss(paper, values, values, values[0], values);
    CHECK(worst(values, [&](std::size_t i) { return oracle::loss(paper, given[i], given[i], given[0]); }) <=
          8);
    dw::batch::marginal_value(1, 2, values, 3);
    CHECK(worst(values, [](std::size_t) { return oracle::marginal(1, 2, 3); }) <= 4);
  });
}

TEST_CASE("ranges may be of any kind, and of mixed types") {
  const auto params = counts<std::int64_t>(700, 4);
  const auto tokens = counts<float>(700, 5);
  const auto exact = [&](std::size_t i) { return oracle::loss(paper, params[i], 25e9, tokens[i]); };
  std::array<double, 700> wide{};
  dw::batch::loss(paper, params, 25e9, tokens, wide);
  CHECK(worst(wide, exact) <= 8);
  std::vector<float> narrow(700);
  dw::batch::loss(paper, dw::Span{params.data(), 700}, 25e9, tokens, dw::Span{narrow.data(), 700});
  CHECK(worst(narrow, exact) <= 1);
#if __cplusplus >= 202002L
  wide = {};
  dw::batch::loss(paper, std::span(params), 25e9, std::span(tokens), std::span(wide));
  CHECK(worst(wide, exact) <= 8);
#endif
  const double plain[] = {10e9, 20e9};
  double out[2] = {};
  dw::batch::effective_tokens(10e9, plain, out);
  CHECK((out[0] == 10e9 && near(out[1], 19.68223966099682e9)));
}

TEMPLATE_TEST_CASE("odd but valid values are right among ordinary ones", "", float, double) {
  using Limits = std::numeric_limits<TestType>;
  testing::on_every_path([](const char* path) {
    for (const TestType odd : {TestType(0), -TestType(0), Limits::denorm_min(), TestType(1e-20),
                               TestType(1e36), Limits::infinity()}) {
      CAPTURE(path, odd);
      auto plain = counts<TestType>(600, 6);
      auto mixed = counts<TestType>(600, 7);
      mixed[5] = mixed[333] = mixed[599] = odd;
      std::vector<TestType> out(600);
      dw::batch::effective_tokens(plain, mixed, out);
      CHECK(worst(out, [&](std::size_t i) { return oracle::effective(plain[i], mixed[i], 15.4); }) <= 4);
      if (odd <= Limits::denorm_min()) continue;
      dw::batch::loss(uneven, plain, mixed, plain, out);
      CHECK(worst(out, [&](std::size_t i) { return oracle::loss(uneven, plain[i], mixed[i], plain[i]); }) <=
            8);
    }
  });
}

TEMPLATE_TEST_CASE("a bad value is named by its index, and nothing is written from there on", "", float,
                   double) {
  using Limits = std::numeric_limits<TestType>;
  testing::on_every_path([](const char* path) {
    for (const std::size_t index : {0U, 7U, 255U, 256U, 597U, 602U}) {
      for (const TestType bad :
           {TestType(0), TestType(-1), Limits::quiet_NaN(), -Limits::quiet_NaN(), -Limits::infinity()}) {
        for (std::size_t column = 0; column < 3; ++column) {
          CAPTURE(path, index, bad, column);
          std::array inputs{counts<TestType>(603, 1), counts<TestType>(603, 2), counts<TestType>(603, 3)};
          inputs[column][index] = inputs[2][602] = bad;
          std::vector<TestType> out(603, -7);
          CHECK_REFUSED(dw::batch::loss(paper, inputs[0], inputs[1], inputs[2], out),
                        "(at index " + std::to_string(index) + ")");
          CHECK(static_cast<std::size_t>(std::count(out.begin() + static_cast<int>(index), out.end(), -7)) ==
                603 - index);
        }
      }
    }
  });
}

TEST_CASE("lengths, overlaps and the law are checked before anything is written") {
  const auto given = counts<double>(100, 1);
  auto out = given;
  CHECK_REFUSED(dw::batch::loss(paper, given, 1e9, std::vector<double>(99, -1), out),
                "tokens has length 99, but out has length 100");
  CHECK_REFUSED(dw::batch::effective_tokens(1e9, dw::Span{out.data(), 99}, dw::Span{out.data() + 1, 99}),
                "partly overlaps");
  CHECK_REFUSED(dw::batch::effective_tokens(1e9, dw::Span{out.data() + 1, 99}, dw::Span{out.data(), 99}),
                "partly overlaps");
  CHECK_REFUSED(dw::batch::effective_tokens(1e9, 1e9, dw::Span{out.data(), -1}), "negative");
  CHECK_REFUSED(dw::batch::marginal_value(1e9, given, out, -1), "decay must be above 0");
  CHECK_REFUSED(dw::batch::loss_grid(paper, given, 1e9, given, out), "does not fit");
  CHECK_REFUSED(dw::batch::loss_grid(paper, std::array{1e9}, 1e9, std::vector<double>(100), out),
                "tokens must be");
  CHECK(out == given);
}

TEMPLATE_TEST_CASE("powers are right in every octave, at every step of the mantissa", "", float, double) {
  const int octaves = sizeof(TestType) == 8 ? 165 : 110;
  testing::on_every_path([&](const char* path) {
    std::vector<TestType> sizes(64);
    std::vector<TestType> out(64);
    for (const double steepness : {1e-6, 0.35, 1.0, 1.2, 1.5, 2.0, 2.5}) {
      const dw::Chinchilla law{0, 1e-3, 1e-3, steepness, steepness};
      for (int octave = -20; octave < octaves && (sizeof(TestType) == 8 || octave * steepness < 110);
           ++octave) {
        CAPTURE(path, steepness, octave);
        for (std::size_t i = 0; i < 64; ++i) sizes[i] = std::ldexp(TestType(64 + i), octave - 6);
        dw::batch::loss(law, sizes, sizes, sizes, out);
        CHECK(worst(out, [&](std::size_t i) { return oracle::loss(law, sizes[i], sizes[i], sizes[i]); }) <=
              8 * std::max(1.0, steepness));
      }
    }
  });
}

TEMPLATE_TEST_CASE("a corpus may support far less than one parameter", "", float, double) {
  const dw::DecayLaw law{{0, 1, 0x1p24, 0.25, 0.25}, 15.4, 5.3};  // U_N = U / 2^96
  testing::on_every_path([&](const char* path) {
    std::vector<TestType> out(40);
    for (int octave = 0; octave < 100; ++octave) {
      CAPTURE(path, octave);
      const TestType unique = std::ldexp(TestType(1.3), octave);
      dw::batch::loss(law, 0x1p20, unique, unique, out);
      CHECK(oracle::ulps(out[0], oracle::loss(law, 0x1p20, unique, unique)) <= 8);
    }
  });
}

TEMPLATE_TEST_CASE("a kernel takes the marginal value to 0 with no subnormal numbers", "", float, double) {
  std::vector<TestType> totals(4096);
  const double last = 1 - std::log(std::numeric_limits<TestType>::min());
  for (std::size_t i = 0; i < totals.size(); ++i)
    totals[i] = TestType(last - 4 + static_cast<double>(i) / 512);
  testing::on_every_path([&](const char* path) {
    CAPTURE(path);
    if (sizeof(TestType) == 4 && path == std::string("scalar"))
      return;  // it works in double, and rounds once
    std::vector<TestType> out(totals.size());
    dw::batch::marginal_value(1, totals, out, 1);
    CHECK((out.front() > 0 && out.back() == 0));
    CHECK(
        std::none_of(out.begin(), out.end(), [](TestType x) { return std::fpclassify(x) == FP_SUBNORMAL; }));
  });
}

TEST_CASE("a penalty too large for a float is refused") {
  testing::on_every_path([](const char*) {
    std::vector<float> params(100, 1e3F);
    params[70] = 1e30F;
    std::vector<float> out(100);
    CHECK_REFUSED(dw::batch::loss(dw::OverfitLaw{paper.chinchilla, 1, 1, 2, 0}, params, 1, 2, out),
                  "float (at index 70)");
    CHECK(out[70] == 0);
  });
}

TEMPLATE_TEST_CASE("a grid has the loss of every pair", "", float, double) {
  testing::on_every_path([](const char* path) {
    for (const double unique : {0x1p20, 0x1p32, dw::unlimited}) {
      CAPTURE(path, unique);
      check_grid<TestType>(dw::presets::hoffmann, 3, 1100, unique);
      check_grid<TestType>(uneven, 1030, 3, unique);
      check_grid<TestType>(paper, 20, 70, unique);
      check_grid<TestType>(dw::presets::muennighoff_data_only, 20, 70, unique);
      check_grid<TestType>(dw::presets::lovelace_c4, 20, 70, unique);
      check_grid<TestType>(curved, 20, 70, unique);
      check_grid<TestType>(curved, 0, 70, unique);
    }
  });
}

TEST_CASE("the widest instruction set is the default, and an absent one is refused") {
  using dw::InstructionSet;
#ifdef __x86_64__
  CHECK(dw::batch::supports(InstructionSet::avx2) ==
        (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")));
  CHECK(dw::batch::supports(InstructionSet::avx512) == static_cast<bool>(__builtin_cpu_supports("avx512bw")));
  CHECK_REFUSED(dw::batch::use(InstructionSet::neon), "does not support");
#endif
  const InstructionSet initial = dw::batch::instruction_set();
  testing::on_every_path([](const char*) {});
  CHECK(dw::batch::instruction_set() == initial);
}
