// The fuzzer's bytes as numbers, laws and budgets, and the checks that every subject shares.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cmath>
#include <datawall/datawall.hpp>

#include "support/brute_force.hpp"
#include "support/own_laws.hpp"

namespace fuzz {

namespace dw = datawall;

#define EXPECT(condition) ((condition) ? static_cast<void>(0) : fail(#condition))

[[noreturn]] inline void fail(const char* condition) {
  std::fprintf(stderr, "failed: %s\n", condition);
  std::abort();
}

inline bool agree(double a, oracle::Wide b, double tolerance = 1e-11) {
  return std::abs(a - b) <= tolerance * b + 1e-300L;
}
inline bool is_number(double x) { return x >= 0 && x <= dw::unlimited; }

template <class Law>
constexpr bool is_own = std::is_same_v<Law, own::Joint<>>;

template <class Law>
oracle::Wide exact_loss(const Law& law, const dw::Run& run) {
  if constexpr (is_own<Law>) {
    return own::exact_loss(law, run.params, run.unique_tokens, run.tokens);
  } else {
    return oracle::loss(law, run.params, run.unique_tokens, run.tokens);
  }
}

/// For a call whose input is all good, so that a refusal is a failure too.
template <class Call>
auto accepted(Call call) {
  try {
    return call();
  } catch (const std::domain_error& error) {
    fail(error.what());
  }
}

class Input : public FuzzedDataProvider {
 public:
  using FuzzedDataProvider::FuzzedDataProvider;

  double within(double low, double high) {
    return low * std::pow(high / low, ConsumeIntegral<std::uint16_t>() / 65535.0);
  }
  std::size_t size(std::size_t low, std::size_t high) { return ConsumeIntegralInRange(low, high); }

  /// Mostly between the two bounds, and sometimes special, far outside them, or any bits at all.
  double number(double low, double high) {
    const auto kind = ConsumeIntegral<std::uint8_t>();
    const double special[] = {0, 1, dw::unlimited, HUGE_VAL, 1e-50, 1e50, 0x1p-1074, -1};
    if (kind >= 248) return special[kind - 248];
    if (kind >= 244) return __builtin_bit_cast(double, ConsumeIntegral<std::uint64_t>());
    return kind >= 232 ? within(1e-55, 1e55) : within(low, high);
  }

  double count() { return number(1, 1e30); }
  double limit(double absent, double low, double high) { return ConsumeBool() ? number(low, high) : absent; }
  dw::Run run() { return {count(), count(), count()}; }
  dw::Chinchilla base() {
    return {number(0.1, 5), number(1, 1e7), number(1, 1e7), number(0.05, 2), number(0.05, 2)};
  }

  dw::Budget budget() {
    return {number(1e10, 1e30),
            number(1e5, 1e15),
            limit(dw::unlimited, 0.1, 1e3),
            limit(dw::unlimited, 1e5, 1e13),
            limit(0, 1e5, 1e13),
            limit(0, 1e5, 1e15),
            limit(1, 0.01, 1e3)};
  }

  /// One that a person might have, for checks that hold only over real sizes.
  dw::Budget usual_budget() {
    return dw::Budget{within(1e18, 1e25), within(1e8, 1e13)}
        .with_max_epochs(ConsumeBool() ? within(0.5, 100) : dw::unlimited)
        .with_max_params(ConsumeBool() ? within(1e8, 1e12) : dw::unlimited)
        .with_inference_tokens(ConsumeBool() ? within(1e9, 1e13) : 0);
  }

  /// Each constant is within a factor of 1.5 of a preset's.
  dw::BoundedLaw usual_law() {
    dw::BoundedLaw law = dw::presets::recipes[ConsumeBool() ? 1 : 0];
    law.constants([&](const char*, double& value, double, double) { value *= within(1 / 1.5, 1.5); });
    return law;
  }

  /// Nothing checks the ranges of an own law's constants, and only within them is its formula well behaved.
  template <class Law>
  Law listed_law(bool within_ranges) {
    Law law{};
    law.constants([&](const char*, double& value, double low, double high) {
      value = within_ranges ? std::clamp(number(low, high), low, high) : number(low, high);
    });
    return law;
  }

  template <class Use>
  void with_law(Use use) {
    const int kind = ConsumeIntegralInRange(0, 4);
    if (kind == 0) use(base());
    if (kind == 1) use(dw::DecayLaw{base(), number(0.01, 1e7), number(0.01, 1e7)});
    if (kind == 2)
      use(dw::OverfitLaw{base(), number(1e-6, 10), number(0.1, 3), number(0.1, 3), number(0.1, 3)});
    if (kind == 3) use(listed_law<own::Joint<>>(true));
    if (kind == 4) use(listed_law<dw::BoundedLaw>(true));
  }
};

}  // namespace fuzz
