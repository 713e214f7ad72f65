// A law of the user's own: its values, its text and its bad input.
#include <datawall/fit.hpp>
#include <sstream>

#include "support/arrays.hpp"
#include "support/own_laws.hpp"
#include "support/slopes.hpp"

namespace {

using own::exact_loss;
using own::fading;
using own::harm;
using own::joint;

/// Not a number under one token a parameter, negative just over it, and overflowing on a tiny corpus.
template <class C = double>
struct Fragile {
  C k;

  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    return dw::math::log(tokens - params) + dw::math::exp(k * params / unique);
  }

  template <class F>
  constexpr void constants(F&& each) {
    each("k", k, 0.1, 10);
  }
};

/// Every operation, with counts, constants and plain numbers on either side.
template <class C = double>
struct Medley {
  C a, b;

  template <class X, class Math = own::Library>
  constexpr auto loss(X params, X unique, X tokens) const {
    const X size = Math::log(params);
    const X sums =
        (2 + size) * (size + 2) / (a + size) + (size - a) / (100 - size) + (a - -size) / (size - 1);
    const X products = (size * a + 0.5 * size) / a + a / size + 3 / size + size / 4 + size * 2;
    const X bounds =
        Math::smaller(size, 20.0) + Math::larger(a * 7, size) + Math::smaller(params, unique) / params;
    const X powers = Math::power(size, 2.0) / 100 + Math::power(size, unique / tokens) + Math::exp(-b * size);
    const auto fixed = Math::power(a, b) + Math::exp(b) * Math::log(a) - Math::smaller(a, b);
    return sums + products + bounds + powers + fixed + Math::effective(unique, tokens, a) / tokens;
  }

  template <class F>
  constexpr void constants(F&& each) {
    each("a", a, 1, 10), each("b", b, 0.01, 1);
  }
};

constexpr Medley<> medley{3, 0.125};
constexpr const char* out_of_range = "a loss outside 1e-200 to 1e100";

/// The rounding of a formula's own operations adds up, so this is looser than for a built-in law.
constexpr double most_ulps = 24;

template <class T, class Law>
void check_values(const Law& law, std::size_t size) {
  const auto params = counts<T>(size, 1);
  const auto unique = counts<T>(size, 2);
  const auto tokens = counts<T>(size, 3);
  const auto exact = [&](std::size_t i) { return exact_loss(law, params[i], unique[i], tokens[i]); };
  std::vector<T> out(size);
  for (std::size_t i = 0; i < size; ++i)
    out[i] = dw::loss(law, dw::BasicRun<T>{params[i], unique[i], tokens[i]});
  CHECK(worst(out, exact) <= most_ulps);
  testing::on_every_path([&](const char* path) {
    CAPTURE(path, size);
    out = tokens;
    dw::batch::loss(law, params, unique, out, out);
    CHECK(worst(out, exact) <= most_ulps);
  });
}

}  // namespace

TEST_CASE("an own law's loss is a constant expression") {
  constexpr dw::Run run{1e9, 1e10, 4e10};
  constexpr double losses[] = {dw::loss(joint, run), dw::loss(fading, run), dw::loss(harm, run),
                               dw::loss(medley, run)};
  CHECK(oracle::ulps(losses[0], exact_loss(joint, 1e9, 1e10, 4e10)) <= most_ulps);
  CHECK(oracle::ulps(losses[1], exact_loss(fading, 1e9, 1e10, 4e10)) <= most_ulps);
  CHECK(oracle::ulps(losses[2], exact_loss(harm, 1e9, 1e10, 4e10)) <= most_ulps);
  CHECK(oracle::ulps(losses[3], exact_loss(medley, 1e9, 1e10, 4e10)) <= most_ulps);
  static_assert(std::is_same_v<decltype(dw::loss(joint, dw::BasicRun<float>{})), float>);
}

TEST_CASE("an own law sees no more unique tokens than tokens") {
  CHECK_TWICE(dw::loss(harm, dw::Run{1e9, dw::unlimited, 4e10}) == dw::loss(harm, dw::Run{1e9, 4e10, 4e10}));
}

TEMPLATE_TEST_CASE("own laws are right singly and in batches of any length", "", float, double) {
  for (const std::size_t size : {0U, 1U, 7U, 33U, 257U, 2051U}) {
    check_values<TestType>(joint, size);
    check_values<TestType>(fading, size);
    check_values<TestType>(harm, size);
    check_values<TestType>(medley, size);
  }
}

TEST_CASE("a formula too long to record is still right in a batch") {
  check_values<double>(own::lengthy, 100);
}

TEST_CASE("a batch follows the constants of each call") {
  for (const double k : {0.015, 0.0, -0.01, 0.5})
    check_values<double>(own::Fading<>{1.8, 480, 2100, 1, 0.5, k}, 100);
}

TEMPLATE_TEST_CASE("an own law is right on extreme counts among ordinary ones", "", float, double) {
  testing::on_every_path([](const char* path) {
    for (const TestType odd : {TestType(1e-30), TestType(1e36)}) {
      CAPTURE(path, odd);
      const auto plain = counts<TestType>(300, 6);
      auto mixed = counts<TestType>(300, 7);
      mixed[5] = mixed[299] = odd;
      std::vector<TestType> out(300);
      dw::batch::loss(joint, mixed, plain, plain, out);
      CHECK(worst(out, [&](std::size_t i) { return exact_loss(joint, mixed[i], plain[i], plain[i]); }) <=
            most_ulps);
    }
  });
}

TEMPLATE_TEST_CASE("an own law fills a grid", "", float, double) {
  const auto params = counts<TestType>(9, 1);
  const auto tokens = counts<TestType>(131, 2);
  testing::on_every_path([&](const char* path) {
    CAPTURE(path);
    std::vector<TestType> out(params.size() * tokens.size());
    dw::batch::loss_grid(harm, params, 0x1p30, tokens, out);
    CHECK(worst(out, [&](std::size_t i) {
            return exact_loss(harm, params[i / 131], 0x1p30, tokens[i % 131]);
          }) <= most_ulps);
  });
}

TEST_CASE("a batch takes a range of runs") {
  testing::Random random(4);
  std::vector<dw::Run> runs(700);
  for (dw::Run& run : runs) run = {random.scale(1e7, 1e11), random.scale(1e8, 1e12), random.scale(1e8, 1e12)};
  std::vector<double> out(runs.size());
  testing::on_every_path([&](const char* path) {
    CAPTURE(path);
    dw::batch::loss(harm, runs, out);
    CHECK(worst(out, [&](std::size_t i) {
            return exact_loss(harm, runs[i].params, runs[i].unique_tokens, runs[i].tokens);
          }) <= most_ulps);
    dw::batch::loss(paper, runs, out);
    CHECK(worst(out, [&](std::size_t i) {
            return oracle::loss(paper, runs[i].params, runs[i].unique_tokens, runs[i].tokens);
          }) <= 8);
  });
  runs[600].params = -1;
  CHECK_REFUSED(dw::batch::loss(harm, runs, out), "not -1 (at index 600)");
  out.pop_back();
  CHECK_REFUSED(dw::batch::loss(harm, runs, out), "out has length 699");
}

TEST_CASE("the next FLOP's gains are an own law's derivatives") {
  const auto check = [](const auto& law, const dw::Run& run) {
    testing::check_slopes(dw::next_flop(law, run), run,
                          [&](auto... counts) { return exact_loss(law, counts...); });
  };
  for (const dw::Run& run : {dw::Run{1e8, 1e10, 4e10}, dw::Run{3e10, 1e10, 2e11}, dw::Run{1e9, 1e10, 5e9}}) {
    check(joint, run);
    check(fading, run);
    check(harm, run);
    check(medley, run);
  }
  CHECK_TWICE(dw::next_flop(harm, dw::Run{1e10, 1e9, 1e11}).more_epochs < 0);
  CHECK_TWICE(dw::next_flop(harm, dw::Run{1e10, 1e9, 1e11}).best == dw::Investment::fresh_data);
}

TEST_CASE("any law prints its constants") {
  CHECK(dw::to_string(fading) == "E 1.8, A 480, B 2100, alpha 0.35, beta 0.37, k 0.015");
  std::ostringstream out;
  out << dw::presets::hoffmann_rounded << "; ";
  out << medley;
  CHECK(out.str() == "E 1.69, A 406.4, B 410.7, alpha 0.34, beta 0.28; a 3, b 0.125");
}

TEST_CASE("an own law's definition names its type and gives back the same doubles") {
  own::Fading<> law{1.0 / 3, 480.1, 2e5 / 7, 0.35, 0.37, -0.015};
  const std::string text = dw::definition(law, "mine");
  CHECK_THAT(text, Catch::Matchers::StartsWith("constexpr own::Fading<double> mine{") &&
                       Catch::Matchers::EndsWith("};"));
  std::istringstream numbers(text.substr(text.find('{')));
  law.constants([&](const char*, double value, double, double) {
    char separator = 0;
    double read = 0;
    numbers >> separator >> read;
    CHECK(read == value);
  });
}

TEST_CASE("an own law refuses bad counts and constants") {
  CHECK_REFUSED(dw::loss(harm, dw::Run{0, 1e9, 1e9}), "params must be finite and above 0");
  CHECK_REFUSED(dw::loss(harm, dw::Run{1e9, -1, 1e9}), "unique_tokens must be above 0");
  std::vector<double> out(100);
  for (const double bad : {std::numeric_limits<double>::quiet_NaN(), HUGE_VAL}) {
    const own::Fading<> law{1.8, 480, 2100, 0.35, 0.37, bad};
    CHECK_REFUSED(dw::loss(law, dw::Run{1e9, 1e9, 1e9}), "k must be finite");
    CHECK_REFUSED(dw::batch::loss(law, 1e9, 1e9, 1e9, out), "k must be finite");
    CHECK_REFUSED(dw::plan(law, dw::Budget{1e20, 1e9}), "k must be finite");
    CHECK_REFUSED(dw::definition(law), "k must be finite");
  }
}

TEMPLATE_TEST_CASE("a formula that gives no loss is refused at its index", "", float, double) {
  using Run = dw::BasicRun<TestType>;
  constexpr Fragile<> law{1};
  for (const Run& bad : {Run{2e9F, 1e9F, 1e9F}, Run{1, 1, 1.001F}, Run{1e9F, 1e5F, 1e10F}}) {
    CHECK_REFUSED(dw::loss(law, bad), out_of_range);
    testing::on_every_path([&](const char* path) {
      for (const std::size_t index : {0U, 70U, 598U}) {
        CAPTURE(path, bad.params, index);
        std::vector<TestType> params(599, 1e8F);
        std::vector<TestType> unique(599, 1e9F);
        std::vector<TestType> tokens(599, 1e10F);
        std::vector<TestType> out(599, -1);
        params[index] = bad.params, unique[index] = bad.unique_tokens, tokens[index] = bad.tokens;
        CHECK_REFUSED(dw::batch::loss(law, params, unique, tokens, out),
                      out_of_range + (" (at index " + std::to_string(index) + ")"));
        CHECK(std::all_of(out.data() + index, out.data() + out.size(), [](TestType x) { return x == -1; }));
      }
    });
  }
}
