// From the instruction set in use to its kernels.
#pragma once

#include "avx2.hpp"
#include "avx512.hpp"
#include "baseline.hpp"
#include "cpu.hpp"

DATAWALL_BEGIN_DETAIL

/// The most bytes in a block, on any instruction set.
inline constexpr std::size_t block_bytes = 128;

#if defined(__CLING__) && defined(DATAWALL_X86)
// Cling optimises nothing by default, and this pragma covers only the code that is emitted along with it.
// So a table has every kernel emitted here, and later cells call through the table.
#pragma cling optimize(2)
template <class... Jobs>
struct KernelTable : Kernel<Jobs>... {
  constexpr KernelTable() : Kernel<Jobs>(avx2::kernel<Jobs>())... {}
};
template <template <class> class... Forms>
using AllKernels = KernelTable<Sweep<Forms<double>, double>..., Sweep<Forms<float>, float>..., RowSum<double>,
                               RowSum<float>, BalanceSweep, FitSweep<ChinchillaForm<double>>,
                               FitSweep<DecayForm<double>>, FitSweep<OverfitForm<double>>>;
AllKernels<EffectiveForm, MarginalForm, ChinchillaForm, DecayForm, OverfitForm> optimised_kernels;
#endif

/// A job's kernel on the instructions in use. Its `run` is null if those are scalar.
template <class Job>
Kernel<Job> kernel_for() {
  switch (active_set()) {
#ifdef DATAWALL_AVX512
    case InstructionSet::avx512:
      return avx512::kernel<Job>();
    case InstructionSet::avx2:
      return avx2::kernel<Job>();
#elif defined(DATAWALL_X86)
    case InstructionSet::avx2:
      return optimised_kernels;
#endif
#ifdef DATAWALL_BASELINE
    case InstructionSet::sse2:
    case InstructionSet::neon:
      return baseline::kernel<Job>();
#endif
    default:
      return {nullptr, 1};
  }
}

DATAWALL_END_DETAIL
