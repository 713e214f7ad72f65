// What callers pass to the vector loops, whatever the instruction set.
#pragma once

#include <utility>

#include "../formula/program.hpp"
#include "../math/balance.hpp"
#include "../math/repetition_curve.hpp"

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

/// Blocks of values, `step` elements apart. With a step of 0, one block serves for all.
template <class T>
struct Column {
  const T* data;
  std::size_t step;
};

template <class T>
struct Blocks {
  Column<T> columns[input_count];
  T* out;
  std::size_t count;
  bool streams;  ///< whether to write past the cache, which needs `out` on a cache line
};

/// A Program or a CurveAt over arrays. Its kernel returns how many blocks it did before values for the scalar
/// path.
template <class Formula, class T>
struct Sweep {
  using Element = T;
  Formula* formula;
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

/// Its kernel returns how many elements it did: whole vectors, or none if a float would be near overflow.
template <class From, class To>
struct Conversion {
  using Element = double;
  const From* from;
  To* to;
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
