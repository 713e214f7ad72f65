// What batches read and write.
#include <sys/mman.h>
#include <unistd.h>

#if __cplusplus >= 202002L
#include <span>
#endif

#include "support/arrays.hpp"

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
  CHECK(out[0] == 10e9);
  CHECK(near(out[1], 19.68223966099682e9));
}

TEMPLATE_TEST_CASE("every type of count converts as a cast would", "", std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, float) {
  testing::on_every_path([](const char* /*path*/) {
    std::vector<TestType> total(300);
    for (std::size_t i = 0; i < total.size(); ++i)
      total[i] = std::numeric_limits<TestType>::max() / static_cast<TestType>(2 + i * i * i * 31);
    std::vector<double> out(total.size());
    dw::batch::effective_tokens(dw::unlimited, total, out);  // the first epoch gives the tokens back
    CHECK(out == std::vector<double>(total.begin(), total.end()));
    if constexpr (std::is_signed_v<TestType>) {
      total[270] = -3;
      CHECK_THROWS_WITH(dw::batch::effective_tokens(1e9, total, out),
                        Catch::Matchers::ContainsSubstring("not -3"));
    }
  });
}

TEST_CASE("the largest float is unlimited among doubles, and a result too large for a float is refused") {
  testing::on_every_path([](const char* /*path*/) {
    std::vector<double> total(100, 1e45);
    std::vector<double> wide(100);
    dw::batch::effective_tokens(std::vector<float>(100, FLT_MAX), total, wide);
    CHECK(wide == total);
    std::fill_n(total.begin(), 40, 8);
    std::vector<float> narrow(100, -1);
    CHECK_THROWS_WITH(dw::batch::effective_tokens(1e46, total, narrow),
                      Catch::Matchers::ContainsSubstring("too large for a float"));
    CHECK(narrow[39] == 8);
    CHECK(narrow[40] == -1);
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

TEMPLATE_TEST_CASE("a long array may start anywhere in a cache line", "", float, double) {
  constexpr std::size_t size = 1050;
  const auto given = counts<TestType>(size, 8);
  const auto exact = [&](std::size_t i) { return oracle::loss(paper, 0x1p30, 0x1p32, given[i]); };
  testing::on_every_path([&](const char* path) {
    for (std::size_t offset = 0; offset < 16; ++offset) {
      for (const std::size_t bad : {std::size_t{0}, offset, 16 + offset, 700 + offset, size - 1, size}) {
        CAPTURE(path, offset, bad);
        std::vector<TestType> memory(size + 17, -7);
        const dw::Span values{memory.data() + offset, size};
        std::copy(given.begin(), given.end(), values.begin());
        values[bad] = -7;
        if (bad < size) {
          CHECK_REFUSED(dw::batch::loss(paper, 0x1p30, 0x1p32, values, values),
                        "(at index " + std::to_string(bad) + ")");
          CHECK(std::equal(values.begin() + bad + 1, values.end(), given.data() + bad + 1));
        } else {
          dw::batch::loss(paper, 0x1p30, 0x1p32, values, values);
        }
        CHECK(worst(dw::Span{values.data(), bad}, exact) <= 8);
        CHECK(std::count(memory.begin(), memory.end(), -7) == (bad < size ? 18 : 17));
      }
    }
  });
}

TEMPLATE_TEST_CASE("results too many for the cache are all written", "[large]", float, double) {
  const auto pattern = counts<TestType>(1009, 9);
  std::vector<TestType> totals((1 << 26) / sizeof(TestType) + 5000);
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = pattern[i % pattern.size()];
  totals[2000] = TestType(1e-30);
  std::vector<TestType> expected(pattern.size());
  for (std::size_t i = 0; i < pattern.size(); ++i)
    expected[i] = TestType(oracle::effective(0x1p30, pattern[i], 15.4));
  testing::on_every_path([&](const char* path) {
    CAPTURE(path);
    std::vector<TestType> memory(totals.size() + 2, -7);
    const dw::Span out{memory.data() + 1, totals.size()};
    dw::batch::effective_tokens(0x1p30, totals, out);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const TestType wanted = i == 2000 ? totals[i] : expected[i % pattern.size()];
      wrong += std::abs(out[i] - wanted) <= 5 * std::numeric_limits<TestType>::epsilon() * wanted ? 0U : 1U;
    }
    CHECK(wrong == 0);
    CHECK(memory.front() == -7);
    CHECK(memory.back() == -7);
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
