// Everything that is compiled for one instruction set, after its primitives.
// clang-format off
#include "lanes.inc"
#include "formulas.inc"
#include "power_tables.inc"
#include "balance.inc"
#include "sweep.inc"
#include "slopes.inc"
// clang-format on

template <class Job>
DATAWALL_TARGET std::size_t entry_point(const Job& job) {
  return perform(job);
}

template <class Job>
constexpr Kernel<Job> kernel() {
  using X = Lanes<typename Job::Element>;
  return {&entry_point<Job>, X::size};
}

#undef DATAWALL_TARGET
#undef DATAWALL_KERNEL
