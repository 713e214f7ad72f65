// A formula as a list of steps on arrays, each of which is one short loop on vectors.
#pragma once

#include "../math/scalar.hpp"

DATAWALL_BEGIN_DETAIL

/// A range of values, set up so that a value is inside if its bits plus `shift` are at most `limit`.
template <class T>
struct Window {
  using Bits = typename Layout<T>::Bits;
  Bits shift, limit;

  static constexpr Bits bits_at(double octave) {
    return octave < -Layout<T>::bias
               ? 0
               : Layout<T>::unit * static_cast<Bits>(static_cast<int>(octave + Layout<T>::bias));
  }

  /// From 2^low, or from 0 if that is below the normal numbers, to under 2^high. `lift` moves both ends one
  /// bit up.
  static constexpr Window between(double low, double high, Bits lift = 0) {
    constexpr Bits sign = ~(~Bits{0} >> 1);
    constexpr Bits lower_halves = static_cast<Bits>(0x7FFF7FFF7FFF7FFF) >> 16;
    return {
        static_cast<Bits>(sign - bits_at(low) - lift),
        static_cast<Bits>((((bits_at(high) - bits_at(low) - 1) ^ sign) & ~(~Bits{0} >> 16)) | lower_halves)};
  }

  /// Up to infinity, as unique tokens may be.
  static constexpr Window above(double low) { return between(low, Layout<T>::bias + 1, 1); }

  /// Under 2^high, negative values included.
  static constexpr Window below(double high) {
    return {0, between(-2000, high).limit ^ between(-2000, 0).shift};
  }
};

/// Vectors take counts from 2^lowest_octave to 2^highest_octave. The scalar path takes the others, among
/// them the largest float, which means `unlimited`.
inline constexpr double lowest_octave = -16;
template <class T>
inline constexpr double highest_octave = Layout<T>::wide ? 127 : 100;
/// The octaves of a decay. A count times a decay must have a normal reciprocal, because that is how
/// -ffast-math divides floats.
template <class T>
inline constexpr double decay_octaves = Layout<T>::wide ? 80 : 25;

/// What a step computes from its slots a, b, c, d. Those marked + add their `addend`. Those up to `larger`
/// are able to check their own result.
enum class Action : std::uint8_t {
  linear,             ///< + scale a
  product,            ///< + scale a b
  ratio,              ///< + scale a b / (c d)
  exp,                ///< + scale 2^(p a), or with a `count` of 1, 2^(p a b)
  ln,                 ///< + scale ln a
  smaller,            ///< of a and b, which with a `count` of 1 may be negative
  larger,             ///< of a and b
  table_power,        ///< + scale a^p, from the table numbered `count`, which is made for that scale and p
  power,              ///< + scale x^p, where a is log2 x
  powers,             ///< + scale x^p y^q ..., likewise, for `count` powers; or 0 where `nonzero` is
  log2,               ///< of a, into two slots
  effective,          ///< the repetition curve at b, with scale a fresh and a decay of p
  varying_effective,  ///< likewise, with a decay of c
};

using Slot = std::uint8_t;
inline constexpr int most_factors = 4;

template <class T>
struct Step {
  Action action;
  Slot out, in[most_factors], addend, nonzero, count;
  bool checks;  ///< whether its result must be in `window`
  T scale;
  Window<T> window, argument;  ///< outside which the runs go to the scalar path
  Log2<T> log_scale;
  Exponent<T> exponents[most_factors];
};

template <class T>
struct Program {
  static constexpr int most_steps = 48, most_slots = 80, most_live = 24, most_tables = 6;
  /// The first slots hold the inputs, and the unique tokens that are seen.
  enum : Slot { params, unique, tokens, seen, first_free };

  struct Fixed {
    Slot slot;
    T value;
  };
  /// The instruction set works out the table, for p from -2 to 2.
  struct Power {
    double scale;
    Exponent<double> p;
    alignas(64) T entries[64];
  };

  Step<T> steps[most_steps];
  Fixed constants[most_slots];
  Power tables[most_tables];
  int step_count, slot_count, constant_count, table_count, tabulated;
  Window<T> inputs[seen];
  Slot homes[most_slots];     ///< slots that are never wanted at once share one
  std::uint64_t fingerprint;  ///< of the formula and the instruction set, or 0
  bool usable, reads_seen;
};

/// The steps of a fit, whose constants stay open. The first three are leaves. `if_below` is c where a < b and
/// else 0, `lost` is 1 - e^-a, and `per` is a / b with 0 / 0 = 0. The logarithm of 0 is a large negative
/// number, whose exponential is 0.
enum class Operation : std::uint8_t {
  input,
  constant,
  number,
  add,
  subtract,
  multiply,
  mul_add,
  divide,
  per,
  smaller,
  larger,
  if_below,
  exp,
  log,
  lost
};

DATAWALL_END_DETAIL
