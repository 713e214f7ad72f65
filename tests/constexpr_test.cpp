// Values computed by the compiler, under its default limits, and compared with the oracle at run time.
#include <array>
#include <datawall/plan.hpp>
#include <datawall/presets.hpp>
#include <utility>

#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

struct Case {
  dw::DecayLaw decay;
  dw::OverfitLaw overfit;
  dw::Run run;
  double effective = 0, marginal = 0, chinchilla_loss = 0, decay_loss = 0, overfit_loss = 0;
};

constexpr Case solved(const dw::DecayLaw& decay, const dw::OverfitLaw& overfit, const dw::Run& run) {
  return {decay,
          overfit,
          run,
          dw::effective_tokens(run.unique_tokens, run.tokens, decay.data_decay),
          dw::marginal_value(run.unique_tokens, run.tokens, decay.data_decay),
          dw::loss(decay.chinchilla, run),
          dw::loss(decay, run),
          dw::loss(overfit, run)};
}

void check(const Case& c) {
  const auto [n, u, d] = c.run;
  CAPTURE(n, u, d);
  CHECK(oracle::ulps(c.effective, oracle::effective(u, d, c.decay.data_decay)) <= 4);
  const oracle::Wide marginal = oracle::marginal(u, d, c.decay.data_decay);
  CHECK((marginal < 1e-307L ? c.marginal < 1e-307
                            : oracle::ulps(c.marginal, marginal) <= 4 - 4 * std::log(marginal)));
  CHECK(oracle::ulps(c.chinchilla_loss, oracle::loss(c.decay.chinchilla, n, u, d)) <= 8);
  CHECK(oracle::ulps(c.decay_loss, oracle::loss(c.decay, n, u, d)) <= 8);
  CHECK(oracle::ulps(c.overfit_loss, oracle::loss(c.overfit, n, u, d)) <= 8);
}

constexpr Case random_case(std::size_t seed) {
  testing::Random random(seed * 7919);
  const dw::DecayLaw decay = random.decay_law();
  const dw::OverfitLaw overfit{random.chinchilla(), 0.01, random.uniform(0.2, 0.8), random.uniform(0.2, 0.6),
                               0.9};
  return solved(decay, overfit, random.run(decay.data_decay));
}

constexpr double raised(double base, std::size_t exponent) {
  double result = 1;
  for (std::size_t i = 0; i < exponent; ++i) result *= base;
  return result;
}

/// Powers of 2 up to 2^99 and of 10 up to 1e30, each with its two neighbours.
constexpr Case power_case(std::size_t number) {
  const double power = number / 3 < 100 ? raised(2, number / 3) : raised(10, number / 3 - 100);
  const double x = __builtin_bit_cast(double, __builtin_bit_cast(std::uint64_t, power) + number % 3 - 1);
  const dw::Run run = number % 2 == 0 ? dw::Run{x, x, 3 * power} : dw::Run{x, power, x};
  return solved(dw::DecayLaw{dw::presets::hoffmann, 15.4, 5.3}, dw::presets::lovelace_c4, run);
}

/// The deepest searches: a solver inside a solver, under several limits, from tiny to huge budgets.
template <class Law>
constexpr bool plans_agree(const Law& law, std::size_t seed) {
  testing::Random random(seed * 104729);
  const double flops = raised(10, 6 + 2 * seed);
  const dw::Budget budget{flops, random.scale(1e3, 1e14), random.scale(1, 1e3), random.scale(1e8, 1e12),
                          1,     random.scale(1, 1e5)};
  const double loss = dw::plan(law, budget).loss * (1 + 1e-9);
  const dw::Target target{loss, budget.unique_tokens,   budget.max_epochs, budget.max_params,
                          1,    budget.inference_tokens};
  return dw::cheapest_plan(law, target)->flops <= flops &&
         *dw::unique_tokens_needed(law, budget, loss) <= budget.unique_tokens;
}

constexpr bool decay_plans_agree(std::size_t seed) {
  return plans_agree(dw::DecayLaw{dw::presets::hoffmann, 15.4, 5.3}, seed);
}
constexpr bool overfit_plans_agree(std::size_t seed) {
  return plans_agree(dw::OverfitLaw{dw::presets::besiroglu, 3e-4, 0.5, 0.87, 0.73}, seed);
}
void check(bool holds) { CHECK(holds); }

template <auto make, std::size_t number>
constexpr auto constant = make(number);

template <auto make, std::size_t... numbers>
void check_all(std::index_sequence<numbers...> /*numbers*/) {
  for (const auto* c : {&constant<make, numbers>...}) check(*c);
}

}  // namespace

TEST_CASE("constant evaluation meets the error bounds on random laws") {
  check_all<random_case>(std::make_index_sequence<300>{});
}

TEST_CASE("constant evaluation meets the error bounds at every power of two and ten") {
  check_all<power_case>(std::make_index_sequence<std::size_t{3} * 131>{});
}

TEST_CASE("planning stays within the compiler's default limits") {
  check_all<decay_plans_agree>(std::make_index_sequence<13>{});
  check_all<overfit_plans_agree>(std::make_index_sequence<13>{});
}

TEST_CASE("the curve is right at the ends of the number range") {
  constexpr double tiniest = 0x1p-1074;
  CHECK_TWICE(dw::effective_tokens(tiniest, tiniest) == tiniest);
  CHECK_TWICE(dw::effective_tokens(1, tiniest) == tiniest);
  CHECK_TWICE(dw::effective_tokens(tiniest, 1e308) == 16 * tiniest);
  CHECK_TWICE(dw::marginal_value(tiniest, 1e308) == 0);
  CHECK_TWICE(near(dw::effective_tokens(1e-310, 2e-310), 1.968223966099682e-310, 1e-13));
  CHECK_TWICE(near(dw::marginal_value(1e-310, 2e-310), 0.937128313889631, 1e-13));
  CHECK_TWICE(near(dw::effective_tokens(5e307, 1e308), 5 * 1.968223966099682e307));
  CHECK_TWICE(dw::effective_ceiling(1e308) == dw::unlimited);
  CHECK_TWICE(dw::epochs(tiniest, 1e308) == dw::unlimited);
  CHECK_TWICE(dw::effective_tokens(1, 1e30, tiniest) == 1);
  CHECK_TWICE(near(dw::effective_tokens(1, 1e30, 1e199), 1e30));
  CHECK_TWICE(near(dw::loss(dw::Chinchilla{0, 1, 1, 1, 1}, dw::Run{1e-50, 1e-50, 1e50}), 1e50));
}
