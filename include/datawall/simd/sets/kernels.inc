// Everything that is compiled for one instruction set, after its primitives.
// clang-format off
#include "lanes.inc"
#include "../../math/exp_log.inc"
#include "../../math/curve.inc"
#include "../../math/balance.inc"
#include "ratio_table.inc"
#include "series_table.inc"
#include "../sweep.inc"
#include "../program.inc"
#include "../graph.inc"
// clang-format on

template <class Task>
DATAWALL_TARGET std::size_t entry_point(const Task& task) {
  return perform(task);
}

template <class Task>
constexpr Kernel<Task> kernel() {
  using X = Lanes<typename Task::Element>;
  return {&entry_point<Task>, X::size, has_tables<Element<X>>};
}

#undef DATAWALL_TARGET
#undef DATAWALL_KERNEL
