// Which vector instructions the processor has, and which of them are in use.
#pragma once

#include <atomic>

#include "../core/config.hpp"

namespace datawall {

enum class InstructionSet { scalar, sse2, avx2, avx512, neon };

namespace state {
/// An InstructionSet, or -1 until the first use. One for the program, whatever each file's flags.
inline std::atomic<int> instruction_set{-1};
}  // namespace state

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

#ifdef DATAWALL_AVX
struct CpuidLeaf {
  unsigned a, b, c, d;
};

/// The macros of <cpuid.h> clash with <intrin.h>, and __builtin_cpu_supports does not link in cling.
inline CpuidLeaf cpuid_leaf(unsigned number) {
  CpuidLeaf leaf{};
  // Unless it is volatile, g++ runs it ahead of the test for a first use: microseconds in a virtual machine.
  __asm__ volatile("cpuid" : "=a"(leaf.a), "=b"(leaf.b), "=c"(leaf.c), "=d"(leaf.d) : "a"(number), "c"(0));
  return leaf;
}
#endif

inline InstructionSet widest_on_processor() {
#if defined(DATAWALL_AVX)
  constexpr unsigned fma_osxsave_avx = 1U << 12 | 1U << 27 | 1U << 28;
  if (cpuid_leaf(0).a < 7 || (cpuid_leaf(1).c & fma_osxsave_avx) != fma_osxsave_avx)
    return InstructionSet::sse2;
  unsigned saved = 0;  // the registers that the operating system keeps
  __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
#ifdef __APPLE__
  saved &= 0x6;  // macOS shows AVX-512 only to threads that have used it, and before 12.2 corrupts its masks
#endif
  const unsigned features = cpuid_leaf(7).b;
  if ((features & 1U << 5) == 0 || (saved & 0x6) != 0x6) return InstructionSet::sse2;
  constexpr unsigned f_bw = 1U << 16 | 1U << 30;
  return (features & f_bw) == f_bw && (saved & 0xE0) == 0xE0 ? InstructionSet::avx512 : InstructionSet::avx2;
#elif defined(DATAWALL_X86)
  return InstructionSet::sse2;
#elif defined(DATAWALL_NEON)
  return InstructionSet::neon;
#else
  return InstructionSet::scalar;
#endif
}

/// Whether the processor has the set, and this build has kernels for it.
inline bool is_supported(InstructionSet set) {
  const InstructionSet widest = widest_on_processor();
#if defined(__CLING__) && defined(DATAWALL_X86)
  if (set == InstructionSet::sse2 || set == InstructionSet::avx512) return false;
#endif
  return set == InstructionSet::scalar || set == widest || (widest != InstructionSet::neon && set < widest);
}

inline InstructionSet active_set() {
  int set = state::instruction_set.load(std::memory_order_relaxed);
  if (set >= 0) return static_cast<InstructionSet>(set);
  int widest = static_cast<int>(widest_on_processor());
  while (!is_supported(static_cast<InstructionSet>(widest))) --widest;
  return static_cast<InstructionSet>(state::instruction_set.compare_exchange_strong(set, widest) ? widest
                                                                                                 : set);
}

DATAWALL_END_DETAIL
