// Every formula, written once over a number type X: a double, or lanes of float or double.
// This list is included once for each instruction set, inside its namespace and after its primitives,
// with DATAWALL_KERNEL and DATAWALL_TARGET standing for its attributes.
// A compiler inlines nothing across instruction sets.
// clang-format off
#include "exp_log.inc"
#include "curve.inc"
#include "loss.inc"
// clang-format on

/// Runs a formula's passes on one value, or one block.
template <class X>
struct InTurn {
  using Number = X;
  using Tables = NoTables;
  static constexpr Tables tables{};
  Inputs<X> in;
  Work<X> work;
  X value;

  template <class Pass>
  DATAWALL_KERNEL void first(Pass pass) {
    pass(work, in);
  }
  template <class Pass>
  DATAWALL_KERNEL void next(Pass pass) {
    pass(work, in);
  }
  template <class Pass>
  DATAWALL_KERNEL void last(Pass pass) {
    value = pass(work, in);
  }
};

template <class Form, class X>
DATAWALL_KERNEL InTurn<X> in_turn(const Form& form, const Inputs<X>& in) {
  InTurn<X> passes{in, {}, {}};
  formula(form, passes);
  return passes;
}
