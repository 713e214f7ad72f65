// The numbers in several parts that the kernels pass around.
#pragma once

#include "../core/number.hpp"

DATAWALL_BEGIN_DETAIL

template <class X>
struct Row {
  X first, second;
};

/// A base-2 logarithm in two parts, so that its size costs no precision. `whole` is exact.
template <class X>
struct Log2 {
  X whole, part;
};

/// value = head + tail. The head is a multiple of 2^-10, so that head times an integer is exact.
template <class T>
struct Exponent {
  T value, head, tail;
};

/// A count on the repetition curve: its fresh part, and R/R* for the rest.
template <class X>
struct Stretch {
  X fresh, scales;
};

#ifdef DATAWALL_REGISTER
/// A scalar call puts the model's side of a law in the first and the data's in the second.
using Pair = double __attribute__((vector_size(16)));
using PairBits = std::uint64_t __attribute__((vector_size(16)));
DATAWALL_INLINE PairBits bits_of(Pair x) { return reinterpret_cast<PairBits>(x); }
DATAWALL_INLINE Pair from_bits(PairBits x) { return reinterpret_cast<Pair>(x); }
#endif

DATAWALL_END_DETAIL
