// What a fit is given: measured runs, and which constants may move.
#pragma once

#include <array>

#include "../detail/jobs.hpp"
#include "../detail/ranges.hpp"
#include "../law.hpp"

namespace datawall {

struct Observation {
  Run run{};
  double loss{};
};

enum class Constant { E, A, B, alpha, beta, data_decay, param_decay, P, delta, kappa, gamma };

/// Each function returns a changed copy: FitOptions{}.hold(Constant::E, 1.69).tie_exponents().
struct FitOptions {
  std::array<std::optional<double>, 11> held{};  ///< by Constant
  bool tied = false;                             ///< beta = alpha

  DATAWALL_NODISCARD DATAWALL_MEMBER FitOptions hold(Constant constant, double value) const {
    FitOptions copy = *this;
    copy.held[static_cast<std::size_t>(constant)] = value;
    return copy;
  }

  DATAWALL_NODISCARD DATAWALL_MEMBER FitOptions hold(const Chinchilla& base) const {
    return hold(Constant::E, base.E)
        .hold(Constant::A, base.A)
        .hold(Constant::B, base.B)
        .hold(Constant::alpha, base.alpha)
        .hold(Constant::beta, base.beta);
  }

  DATAWALL_NODISCARD DATAWALL_MEMBER FitOptions tie_exponents() const {
    FitOptions copy = *this;
    copy.tied = true;
    return copy;
  }
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// How a fit moves a constant. One that reaches `low` or `high` has run off, and becomes `at_low` or
/// `at_high`.
struct Range {
  const char* name;
  bool logarithmic;
  double low, high, at_low, at_high;
};

inline constexpr Range ranges[] = {{"E", true, 1e-45, 1e45, 0, 1e45},
                                   {"A", true, 1e-45, 1e45, 1e-45, 1e45},
                                   {"B", true, 1e-45, 1e45, 1e-45, 1e45},
                                   {"alpha", false, 0.02, 3, 0.02, 3},
                                   {"beta", false, 0.02, 3, 0.02, 3},
                                   {"data_decay", true, 1e-9, 1e12, 1e-9, unlimited},
                                   {"param_decay", true, 1e-9, 1e12, 1e-9, unlimited},
                                   {"P", true, 1e-100, 1e45, 0, 1e45},
                                   {"delta", false, 0.01, 5, 0.01, 5},
                                   {"kappa", false, 0.01, 5, 0.01, 5},
                                   {"gamma", false, 0, 3, 0, 3}};

template <class Law>
using FormOf = decltype(form_of(std::declval<const Law&>()));

/// A law's constants, in the order of its fields.
inline std::array<double*, 5> constants_of(Chinchilla& law) {
  return {&law.E, &law.A, &law.B, &law.alpha, &law.beta};
}

inline std::array<double*, 7> constants_of(DecayLaw& law) {
  const auto base = constants_of(law.chinchilla);
  return {base[0], base[1], base[2], base[3], base[4], &law.data_decay, &law.param_decay};
}

inline std::array<double*, 9> constants_of(OverfitLaw& law) {
  const auto base = constants_of(law.chinchilla);
  return {base[0], base[1], base[2], base[3], base[4], &law.P, &law.delta, &law.kappa, &law.gamma};
}

template <class Law>
inline constexpr std::size_t size_of = std::tuple_size_v<decltype(constants_of(std::declval<Law&>()))>;

/// The Constant, as a number, of a law's i-th field.
template <class Law>
constexpr std::size_t constant_at(std::size_t i) {
  return std::is_same_v<Law, OverfitLaw> && i >= Field::P
             ? i - Field::P + static_cast<std::size_t>(Constant::P)
             : i;
}

template <class Law>
double value_of(Law law, std::size_t i) {
  return *constants_of(law)[i];
}

inline double checked_observed(double loss, std::size_t index) {
  require_at(index, is_count(loss), "an observed loss must be finite and above 0, not {}", loss);
  return loss;
}

template <class Observations>
Span<const Observation> checked_observations(const Observations& given) {
  const auto range = span_of(given);
  const Span<const Observation> observations{range.pointer, range.length};
  for (std::size_t i = 0; i < observations.length; ++i) {
    static_cast<void>(checked(observations[i].run, i));
    checked_observed(observations[i].loss, i);
  }
  return observations;
}

DATAWALL_END_DETAIL
