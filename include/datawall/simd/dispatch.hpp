// From the instruction set in use to its kernels.
#pragma once

#include "cpu.hpp"
#include "sets/avx2.hpp"
#include "sets/avx512.hpp"
#include "sets/baseline.hpp"

DATAWALL_BEGIN_DETAIL

#if defined(__CLING__) && defined(DATAWALL_X86)
// Cling optimises nothing by default, and this pragma covers only the code that is emitted along with it.
// So a table has every kernel emitted here, and later cells call through the table.
#pragma cling optimize(2)
template <class... Tasks>
struct KernelTable : Kernel<Tasks>... {
  constexpr KernelTable() : Kernel<Tasks>(avx2::kernel<Tasks>())... {}
};
template <class... Ts>
using AllKernels = KernelTable<Sweep<Program<Ts>, Ts>..., Sweep<const CurveAt<false>, Ts>...,
                               Sweep<const CurveAt<true>, Ts>..., RowSum<Ts>..., BalanceSweep, GraphSweep>;
AllKernels<double, float> optimised_kernels;
#endif

/// A task's kernel on the instructions in use. Its `run` is null if those are scalar.
template <class Task>
Kernel<Task> kernel_for(InstructionSet set = active_set()) {
  switch (set) {
#if defined(DATAWALL_X86) && !defined(__CLING__)
#ifdef DATAWALL_AVX
    case InstructionSet::avx512:
      return avx512::kernel<Task>();
    case InstructionSet::avx2:
      return avx2::kernel<Task>();
#endif
    case InstructionSet::sse2:
      return baseline::kernel<Task>();
#elif defined(DATAWALL_X86)
    case InstructionSet::avx2:
      return optimised_kernels;
#elif defined(DATAWALL_NEON)
    case InstructionSet::neon:
      return baseline::kernel<Task>();
#endif
    default:
      return {nullptr, 1, false};
  }
}

DATAWALL_END_DETAIL
