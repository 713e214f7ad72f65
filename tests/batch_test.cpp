// The values that batches give.
#include "support/arrays.hpp"

namespace {

constexpr dw::OverfitLaw curved{dw::presets::besiroglu, 0.01, 0.5, 0.9, 0.7};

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

/// Each entry is rounded to the nearest, or so near a tie that either way is as good.
template <class T, int bits>
void check_tables() {
  const auto& table = dw::detail::tables<T, bits>;
  constexpr oracle::Wide steps = 1 << bits, epsilon = std::numeric_limits<T>::epsilon();
  for (int j = 0; j < table.n; ++j) {
    const oracle::Wide power = std::exp2(j / steps), centre = 1 + (j + 0.5L) / steps;
    const int first = j * table.apart, second = first + table.second;
    const oracle::Wide rounded = table.exp_rows[first], reciprocal = table.log_rows[first];
    CAPTURE(bits, j);
    CHECK(std::abs(rounded - power) <= 0.501 * epsilon);
    CHECK(std::abs(table.exp_rows[second] - (power / rounded - 1)) <= 0.002 * epsilon);
    CHECK(std::abs(reciprocal - 1 / centre) <= 0.251 * epsilon);
    CHECK(std::abs(table.log_rows[second] - std::log2(centre)) <= 0.3 * epsilon);
    if constexpr (bits == 4)
      CHECK(std::abs(table.power_steps[j] + std::log2(reciprocal)) <=
            (sizeof(T) == 8 ? 0.3 * epsilon : 1e-14));
  }
}

}  // namespace

TEST_CASE("the tables that the compiler works out are those of the C library") {
  check_tables<double, 7>(), check_tables<double, 4>(), check_tables<float, 4>();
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
    CHECK(out.front() > 0);
    CHECK(out.back() == 0);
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
