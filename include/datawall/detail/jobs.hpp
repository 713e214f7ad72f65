// What callers pass to the vector loops, whatever the instruction set.
#pragma once

#include <utility>

#include "math.hpp"

DATAWALL_BEGIN_DETAIL

/// Selects the constructor of Lanes that takes each vector.
struct Each {};
inline constexpr Each each{};

#ifdef __clang__
#define DATAWALL_ROLLED _Pragma("nounroll")
#define DATAWALL_UNROLLED _Pragma("unroll")
#else
#define DATAWALL_ROLLED _Pragma("GCC unroll 1")
#define DATAWALL_UNROLLED _Pragma("GCC unroll 16")
#endif

/// Blocks of values, `step` elements apart. With a step of 0, one block serves for all.
template <class T>
struct Column {
  const T* data;
  std::size_t step;
};

/// A range of values, set up so that a value is inside if its bits plus `shift` are at most `limit`.
template <class T>
struct Window {
  typename Layout<T>::Bits shift, limit;
};

/// The values whose bits are in [first, end). The two must differ by a multiple of Layout<T>::unit.
template <class T>
constexpr Window<T> window_of(typename Layout<T>::Bits first, typename Layout<T>::Bits end) {
  using Bits = typename Layout<T>::Bits;
  constexpr Bits sign = ~(~Bits{0} >> 1);
  constexpr Bits lower_halves = static_cast<Bits>(0x7FFF7FFF7FFF7FFF) >> 16;
  return {static_cast<Bits>(sign - first),
          static_cast<Bits>((((end - first - 1) ^ sign) & ~(~Bits{0} >> 16)) | lower_halves)};
}

template <class T>
struct Blocks {
  Inputs<Column<T>> columns;
  T* out;
  std::size_t count;
  bool streams;  ///< whether to write past the cache, which needs `out` on a cache line
};

/// A formula over arrays. Its vector form is right for inputs within `windows` and results within `results`.
template <class Form, class T>
struct Sweep {
  using Element = T;
  Form form;
  const ChinchillaForm<double>* base;  ///< of a law, unrounded
  Inputs<Window<T>> windows;
  Window<T> results;
  const Blocks<T>*first, *end;
};

/// out[j] = terms[j] + offset + factors[j] * weight. Without `factors`, that is one addition a cell.
template <class T>
struct RowSum {
  using Element = T;
  const T *terms, *factors;
  T offset, weight;
  T* out;
  std::size_t count;
};

/// The balanced tokens for each budget, in whole blocks. They are 0 where the vector search did not settle.
struct BalanceSweep {
  using Element = double;
  Balance form;
  const double* products;
  double* tokens;
  std::size_t count;
};

/// The places of the constants that a fit can move: Chinchilla's five, and then the law's own.
struct Field {
  enum : std::size_t { E, A, B, alpha, beta, data_decay, param_decay, P = data_decay, delta, kappa, gamma };
};

template <class Form>
inline constexpr std::size_t constants_in = 5;
template <>
inline constexpr std::size_t constants_in<DecayForm<double>> = 7;
template <>
inline constexpr std::size_t constants_in<OverfitForm<double>> = 9;

/// The Huber objective and its derivatives. The curvature is Gauss-Newton's, as a lower triangle, and is kept
/// apart for the residuals in the quadratic zone and for the others.
template <std::size_t size, class X = double>
struct Sums {
  X objective, gradient[size], inner[size][size], outer[size][size];
};

/// `count` is a whole number of blocks, padded with weights of 0.
template <class Form>
struct FitSweep {
  using Element = double;
  Form form;
  Inputs<const double*> runs;
  const double *log_losses, *weights;
  std::size_t count;
  double huber;
  Sums<constants_in<Form>>* sums;
};

/// A job's entry point on one instruction set, and the elements in a block there.
template <class Job>
struct Kernel {
  std::size_t (*run)(const Job&);
  std::size_t block;
};

DATAWALL_END_DETAIL
