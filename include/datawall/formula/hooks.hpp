// A law as the library holds it: checked, and with any faster ways that its own file offers.
#pragma once

#include "constants.hpp"

DATAWALL_BEGIN_DETAIL

/// Notes whether every rule holds. Unless it `refuses` bad input, that takes no branch.
struct Rules {
  bool refuses;
  bool hold = true;

  DATAWALL_INLINE constexpr void require(bool holds, const char* cause, double value,
                                         const char* subject = "") {
    if (!holds && refuses) bad_input(cause, no_index, value, 0, 0, subject);
    hold &= holds;
  }

  /// For a law's `constants`.
  DATAWALL_INLINE constexpr void operator()(const char* name, double value, double /*low*/, double /*high*/) {
    require(bits_of(value) << 1 <= bits_of(unlimited) << 1, " must be finite, not {}", value, name);
  }
};

template <class Law, class X>
[[gnu::flatten]] DATAWALL_INLINE constexpr double by_formula(const Law* law, double params, double seen,
                                                             double tokens) {
  return X(law->loss(X(params), X(seen), X(tokens))).value;
}

/// What one row or column adds to the cells of a grid: `term`, and `factor` times the other side's factor.
struct Side {
  double term, factor;
};

/// Everything from the formula alone. Each flag names the members that a law's own Hooks may add.
template <class Law>
struct ByFormula {
  static constexpr bool has_floor = false;  ///< floor
  static constexpr bool has_harm = false;   ///< harm
  /// Arrays of doubles, and of floats, up to this long take less time as scalar calls than on vectors.
  static constexpr std::size_t longest_singly[] = {12, 12};
  /// How many starts a fit draws.
  static constexpr int starts = 160;

  /// For `definition`: the type's name, if it is not the compiler's, and how many constants a member holds.
  static constexpr const char* name = "";
  static constexpr std::size_t nested = 0;

  Law law;

  static DATAWALL_INLINE constexpr void check(Law given, Rules& rules) { given.constants(rules); }
  DATAWALL_INLINE constexpr void check_seen(double /*seen*/, std::size_t /*index*/) const {}
  /// A term of 0 says that the cells do not separate.
  static constexpr Side row_side(double /*params*/, double /*unique*/) { return {}; }
  static constexpr Side column_side(double /*unique*/, double /*tokens*/) { return {}; }

  /// `Result` is the type that the loss will be rounded to.
  template <class Result = double>
  DATAWALL_INLINE constexpr double loss(double params, double unique, double tokens) const {
    return scalar::fastest<by_formula<Law, BasicValue<sizeof(Result) == 4>>>(&law, params,
                                                                             lesser(unique, tokens), tokens);
  }
};

template <class Law>
struct Hooks : ByFormula<Law> {
  DATAWALL_INLINE constexpr explicit Hooks(const Law& given) : ByFormula<Law>{given} {}
};

/// Checks a law and prepares its constants. At run time the arithmetic comes before the first branch, so a
/// compiler can take it out of the caller's loop.
template <class Law>
DATAWALL_INLINE constexpr Hooks<Law> checked_hooks(const Law& law) {
  Rules rules{DATAWALL_IS_CONSTANT()};
  Hooks<Law>::check(law, rules);
  const Hooks<Law> hooks(law);
  Rules refusing{true};
  if (!DATAWALL_LIKELY(rules.hold)) Hooks<Law>::check(law, refusing);
  return hooks;
}

template <class Given>
DATAWALL_INLINE constexpr Hooks<LawOf<Given>> checked_law(const Given& given) {
  return checked_hooks<LawOf<Given>>(as_law(given));
}

/// One checked loss.
template <class Result, class Law, class N, class U, class D>
DATAWALL_INLINE constexpr Result value_at(std::size_t index, const Hooks<Law>& hooks, N params, U unique,
                                          D tokens) {
  auto u = conversion::saturated<double>(unique);
  const auto d = conversion::saturated<double>(tokens);
  if (!DATAWALL_LIKELY(are_usual(params, unique, tokens)))
    u = check_run(widened(params), widened(unique), widened(tokens), index);
  hooks.check_seen(lesser(u, d), index);
  const double loss = hooks.template loss<Result>(conversion::saturated<double>(params), u, d);
  if (DATAWALL_LIKELY(is_within(loss, 1e-200, 1e38))) return static_cast<Result>(loss);
  return narrowed<Result>(checked_loss(loss, index), index);
}

template <class Law, class T>
DATAWALL_ENTRY constexpr T loss_of(const Law& law, T params, T unique, T tokens) {
  return value_at<T>(no_index, checked_law(law), params, unique, tokens);
}

DATAWALL_END_DETAIL
