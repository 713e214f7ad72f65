// The number that tries several cells of a grid at once: as vectors where the processor has AVX2, and else
// as doubles, which share each statement of a constant evaluation.
#pragma once

#include "estimate.hpp"

// It needs `?:` and bit casts on vectors.
#if defined(DATAWALL_PAIRS) && defined(DATAWALL_AVX) && !defined(__NVCC__) && !defined(__CLING__) && \
    (__GNUC__ >= 11 || __clang_major__ >= 11)
#define DATAWALL_QUADS
#endif

DATAWALL_BEGIN_DETAIL

#ifdef DATAWALL_QUADS
/// g++ miscompiles arguments that are aligned to 32 bytes, and takes a lower alignment only from a typedef.
struct Quads {
  typedef double V __attribute__((vector_size(32), aligned(8)));             // NOLINT(modernize-use-using)
  typedef std::uint64_t Words __attribute__((vector_size(32), aligned(8)));  // NOLINT(modernize-use-using)
  Quads() = default;
  /// This has cells passed in memory. Registers would differ in a helper that is compiled without AVX.
  constexpr Quads(const Quads& /*other*/) {}  // NOLINT(modernize-use-equals-default)
  Quads& operator=(const Quads&) = default;
};
#endif

template <class Lane, std::size_t... i>
struct Cells : Lane {
  using X = Cells;
  using V = typename Lane::V;
  using Words = typename Lane::Words;
  using Kernels = InPlace<Lane, true>;
  static constexpr bool is_formula_number = true;
  V v[sizeof...(i)]{};

  Cells() = default;
  DATAWALL_INLINE constexpr Cells(double x) : v{(static_cast<void>(i), x - V{})...} {}

  static DATAWALL_INLINE constexpr X load(const double* from, X x = {}) {
    if constexpr (!std::is_same_v<Lane, Singles>) __builtin_memcpy(x.v, from, sizeof x.v);
    if constexpr (std::is_same_v<Lane, Singles>) ((x.v[i] = from[i]), ...);
    return x;
  }
  DATAWALL_INLINE constexpr void store(double* to) const {
    if constexpr (!std::is_same_v<Lane, Singles>) __builtin_memcpy(to, v, sizeof v);
    if constexpr (std::is_same_v<Lane, Singles>) ((to[i] = v[i]), ...);
  }

  // clang-format off
  friend DATAWALL_INLINE constexpr X operator+(X a, const X& b) { return ((a.v[i] += b.v[i]), ...), a; }
  friend DATAWALL_INLINE constexpr X operator-(X a, const X& b) { return ((a.v[i] -= b.v[i]), ...), a; }
  friend DATAWALL_INLINE constexpr X operator*(X a, const X& b) { return ((a.v[i] *= b.v[i]), ...), a; }
  friend DATAWALL_INLINE constexpr X operator/(X a, const X& b) { return ((a.v[i] /= b.v[i] + 1e-100), ...), a; }
  // clang-format on

  static DATAWALL_INLINE constexpr X smaller(X a, const X& b) {
    return ((a.v[i] = a.v[i] > b.v[i] ? b.v[i] : a.v[i]), ...), a;
  }
  static DATAWALL_INLINE constexpr X larger(X a, const X& b) {
    return ((a.v[i] = a.v[i] < b.v[i] ? b.v[i] : a.v[i]), ...), a;
  }
  // Cells of one column share its size, and constant evaluation does the work on it once.
  static DATAWALL_INLINE constexpr X exp(X x) {
    if constexpr (sizeof...(i) > 1)
      if (DATAWALL_IS_CONSTANT() && ((x.v[i] == x.v[0]) && ...)) return Kernels{}.exp(x.v[0]);
    return (Kernels{}.exp(x.v[i]), ...), x;
  }
  static DATAWALL_INLINE constexpr X log(X x) {
    if constexpr (sizeof...(i) > 1)
      if (DATAWALL_IS_CONSTANT() && ((x.v[i] == x.v[0]) && ...)) return Kernels{}.log(x.v[0]);
    return (Kernels{}.log(x.v[i]), ...), x;
  }
  /// A negative x takes its sign from the lowest bit of y, which is whole if the formula makes sense.
  static DATAWALL_INLINE constexpr X power(const X& x, const X& y) {
    X result = exp(log(x) * y);
    return ((result.v[i] = DATAWALL_BIT_CAST(V, DATAWALL_BIT_CAST(Words, result.v[i]) ^
                                                    (DATAWALL_BIT_CAST(Words, x.v[i]) &
                                                     DATAWALL_BIT_CAST(Words, y.v[i] + 0x1.8p52) << 63))),
            ...),
           result;
  }
  static DATAWALL_INLINE constexpr X root(const X& x, const X& n) { return power(x, 1 / n); }
  static DATAWALL_INLINE constexpr X effective(const X& unique, const X& total, const X& decay) {
    const X fresh = smaller(unique, total), reach = fresh * smaller(decay, 1e100);
    X lost = (total - fresh) / reach;
    const X left = exp(0 - lost);
    ((lost.v[i] = lost.v[i] < 1e-8 ? lost.v[i] : 1 - left.v[i]), ...);
    return fresh + reach * lost;
  }
};

DATAWALL_END_DETAIL
