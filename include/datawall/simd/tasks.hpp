// What callers pass to the vector loops, whatever the instruction set.
#pragma once

#include <utility>

#include "../formula/program.hpp"
#include "../math/balance.hpp"
#include "../repetition.hpp"

DATAWALL_BEGIN_DETAIL

/// Selects the constructor of Lanes that takes each vector.
struct Each {};

#if defined(__NVCC__)
#define DATAWALL_ROLLED
#elif defined(__clang__)
#define DATAWALL_ROLLED _Pragma("nounroll")
#else
#define DATAWALL_ROLLED _Pragma("GCC unroll 1")
#endif

/// The most bytes in a block, on any instruction set.
inline constexpr std::size_t block_bytes = 128;

/// Parameters, unique tokens and tokens.
inline constexpr std::size_t input_count = Program<double>::seen;

/// The most elements in a round. Each loop takes a whole round before the next, so it must stay in the cache.
template <class T>
inline constexpr std::size_t longest_round = 2048 / sizeof(T);

/// A Workspace or a CurveAt over one round of whole blocks. Its kernel returns how many elements it wrote
/// before values for the scalar path.
template <class Formula, class T>
struct Sweep {
  using Element = T;
  Formula* formula;
  const T* inputs[input_count];
  T* out;
  std::size_t count;
  std::size_t lead;  ///< how far on to fetch. Asking for a page past an array takes long.
  bool streams;      ///< whether to write past the cache, which needs `out` on a cache line

  /// An input further on, or after the last of them the results, unless they stream.
  DATAWALL_INLINE const T* ahead(std::size_t input) const {
    if (input == input_count) return streams ? inputs[0] : out;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an input that is staged has only one round
    return reinterpret_cast<const T*>(reinterpret_cast<std::uintptr_t>(inputs[input]) + lead * sizeof(T));
  }
};

/// A Program, with room for a round of each of its slots.
template <class T>
struct Workspace {
  /// A size that is a power of 2 would crowd the slots into a few cache sets.
  static constexpr std::size_t stride = longest_round<T> + 64 / sizeof(T);
  alignas(64) T room[Program<T>::most_live][stride];
  T* places[Program<T>::most_slots];
  Program<T>* code;
  std::size_t filled;  ///< the elements of each constant that are in place
};

/// out[j] = terms[j] + offset + factors[j] * weight. Its kernel does whole blocks, and returns their cells.
template <class T>
struct RowSum {
  using Element = T;
  const T *terms, *factors;
  T *out, offset, weight;
  std::size_t count;
};

/// The balanced tokens for each budget, in whole blocks. They are 0 where the vector search did not settle.
struct BalanceSweep {
  using Element = double;
  Balance balance;
  const double* products;
  double* tokens;
  std::size_t count;
};

/// Where a Graph's node is for run `first + i` of a round: at data[(first & kept) + (i & varies)].
struct Place {
  double* data;
  std::size_t kept, varies;
};

struct Instruction {
  Operation operation;
  Place out, a, b, c;
};

/// The Huber objective of a fit. `sums` gets, in order: the objective, the residuals, the
/// stiffness; then for each slope its sum, its gradient, and its Gauss-Newton curvature with itself and each
/// earlier one, apart for the residuals in the quadratic zone and for the others.
struct Huber {
  const Place* slopes;
  std::size_t size;
  Place log_predicted;
  const double *log_observed, *weights;
  double width;
  double* sums;  ///< with room for a block each

  static constexpr std::size_t count_sums(std::size_t slopes) { return 3 + slopes * (slopes + 3); }
};

/// Instructions over `count` runs, in rounds of whole blocks. Its kernel returns 0 if a logarithm's argument
/// was negative.
struct GraphSweep {
  using Element = double;
  static constexpr std::size_t most_per_round = 256;
  const Instruction *first, *end;
  std::size_t count;
  const Huber* huber;  ///< or null
};

/// A task's entry point on one instruction set, the elements in a block there, and whether it has power
/// tables.
template <class Task>
struct Kernel {
  std::size_t (*run)(const Task&);
  std::size_t block;
  bool has_tables;
};

DATAWALL_END_DETAIL
