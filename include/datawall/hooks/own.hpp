// The checks of this project's own laws, their harm, and their settings for fits.
#pragma once

#include "../core/share_run.hpp"
#include "../formula/hooks.hpp"
#include "../laws/bounded.hpp"
#include "../laws/share.hpp"

DATAWALL_BEGIN_DETAIL

template <>
struct Hooks<BoundedLaw> : ByFormula<BoundedLaw> {
  static constexpr bool has_harm = true;
  static constexpr int starts = 64;
  static constexpr const char* name = "datawall::BoundedLaw";

  DATAWALL_INLINE constexpr explicit Hooks(const BoundedLaw& given) : ByFormula{given} {}

  static DATAWALL_INLINE constexpr void check(const BoundedLaw& given, Rules& rules) {
    const auto coefficient = [&](const char* subject, double value) DATAWALL_INLINED {
      rules.require(is_zero_or_count(value), " must be finite and 0 or more (at most 1e50), not {}", value,
                    subject);
    };
    coefficient("E", given.E), coefficient("A", given.A);
    coefficient("oversize", given.oversize), coefficient("harm", given.harm);
    rules.require(is_count(given.B), "B must be finite and above 0, not {}", given.B);
    rules.require(is_count(given.M), "M must be finite and above 0, not {}", given.M);
    rules.require(is_count(given.slow_start), "slow_start must be finite and above 0, not {}",
                  given.slow_start);
    rules.require(is_count(given.data_decay), "data_decay must be finite and above 0, not {}",
                  given.data_decay);
    rules.require(is_within(given.alpha, 1e-6, 2), "alpha must be above 0 and at most 2, not {}",
                  given.alpha);
    rules.require(is_within(given.gamma, 0, 2), "gamma must be from 0 to 2, not {}", given.gamma);
    rules.require(is_within(given.kappa, 1e-6, 100), "kappa must be finite and above 0 (1e-6 to 100), not {}",
                  given.kappa);
  }

  constexpr double harm(double params, double unique, double tokens) const {
    BoundedLaw harmless = law;
    harmless.harm = 0;
    return greater(loss(params, unique, tokens) - Hooks(harmless).loss(params, unique, tokens), 0);
  }
};

template <>
struct Hooks<ShareLaw> : ByFormula<ShareLaw> {
  DATAWALL_INLINE constexpr explicit Hooks(const ShareLaw& given) : ByFormula{given} {}

  static DATAWALL_INLINE constexpr void check(const ShareLaw& given, Rules& rules) {
    for (const Listed& constant : constants_of(given)) {
      rules.require(is_zero_or_count(constant.value), " must be finite and 0 or more (at most 1e50), not {}",
                    constant.value, constant.name);
    }
    rules.require(is_count(given.data_decay), "data_decay must be finite and above 0, not {}",
                  given.data_decay);
  }

  constexpr double loss(double params, double unique, double tokens, double share) const {
    return law.loss<Value>(params, unique, tokens, share).value;
  }
};

DATAWALL_END_DETAIL
