// Two doubles in one register, with the primitives that differ from those on one double. A scalar call
// puts the model's side of a law in the first and the data's in the second.
#pragma once

#include "parts.hpp"

#ifdef DATAWALL_REGISTER
DATAWALL_BEGIN_DETAIL

using Pair = double __attribute__((vector_size(16)));
using PairBits = std::uint64_t __attribute__((vector_size(16)));
DATAWALL_INLINE PairBits bits_of(Pair x) { return reinterpret_cast<PairBits>(x); }
DATAWALL_INLINE Pair from_bits(PairBits x) { return reinterpret_cast<Pair>(x); }

namespace scalar {

DATAWALL_INLINE Pair fenced(Pair x) {
  __asm__("" : DATAWALL_REGISTER(x));
  return x;
}
#ifdef DATAWALL_PAIRS
DATAWALL_INLINE Pair lesser(Pair a, Pair b) { return __builtin_ia32_minpd(a, b); }
DATAWALL_INLINE Pair within(Pair x, double low, double high) {
  return __builtin_ia32_maxpd(lesser(x, Pair{high, high}), Pair{low, low});
}
DATAWALL_INLINE Pair capped_ratio(Pair a, Pair b, double cap) { return lesser(a / b, Pair{cap, cap}); }
DATAWALL_INLINE Pair exponent_of(Pair x) {
  return fenced(from_bits(bits_of(x) >> 52 | 0x4330000000000000) - (0x1p52 + 1023));
}
#endif

template <std::size_t size>
DATAWALL_INLINE Row<Pair> look_up(const double (&rows)[size], PairBits index) {
  // For index[1], g++ picks an instruction that waits on the last value of an unrelated register.
  using Shorts = std::uint16_t __attribute__((vector_size(16)));
  const double* const first = rows + index[0] * 2 % size;
  const double* const second = rows + reinterpret_cast<Shorts>(index)[4] * std::size_t{2} % size;
  const Pair low = fenced(Pair{first[0], first[1]}), high = fenced(Pair{second[0], second[1]});
  return {Pair{low[0], high[0]}, Pair{low[1], high[1]}};
}

}  // namespace scalar
DATAWALL_END_DETAIL
#endif
