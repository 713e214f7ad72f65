// From the instruction set in use to its kernels.
#pragma once

#include "../cling/cell.hpp"
#include "cpu.hpp"
#include "sets/avx2.hpp"
#include "sets/avx512.hpp"
#include "sets/baseline.hpp"

DATAWALL_BEGIN_DETAIL

#if defined(__CLING__) && defined(DATAWALL_X86)
/// It has every kernel emitted in the optimised cell, and other cells call through it.
template <class... Tasks>
struct KernelTable : Kernel<Tasks>... {
  static constexpr KernelTable filled() { return {avx2::kernel<Tasks>()...}; }
};
template <class... Ts>
using AllKernels =
    KernelTable<Sweep<Workspace<Ts>, Ts>..., Sweep<const CurveAt<EffectiveTokens>, Ts>...,
                Sweep<const CurveAt<MarginalValue>, Ts>..., RowSum<Ts>..., BalanceSweep, GraphSweep>;
#if __clang_major__ == 9
AllKernels<double, float> optimised_kernels{};
DATAWALL_OPTIMISED(kernels, const auto assigned = optimised_kernels = optimised_kernels.filled();)
#else
auto optimised_kernels = AllKernels<double, float>::filled();
#endif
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
