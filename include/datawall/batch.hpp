// The same formulas over arrays, on the widest vectors that the processor has.
//
// `out` is a contiguous range of float or double, and may be one of the inputs. Each input is a range of the
// same length, or one number for all. A pointer with a length is `Span{pointer, length}`. Nothing allocates,
// and any number of threads may call at once. Nothing is written at or after the first bad index.
#pragma once

#include "plan.hpp"
#include "plan/frontier.hpp"
#include "simd/grid.hpp"

DATAWALL_BEGIN_DETAIL

template <class Formula, class U, class D, class Out>
DATAWALL_INLINE void on_curve_for_all(U unique, D total, Out out, double decay) {
  check_against(unique, out, "unique_tokens has length {}, but out has length {}");
  check_against(total, out, "total tokens has length {}, but out has length {}");
  evaluate_all([=]() DATAWALL_INLINED { return CurveAt<Formula>(checked_curve(decay)); }, out, 1.0, unique,
               total);
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN
namespace batch {

template <class U, class D, class Out, class R = double>
DATAWALL_INLINE void effective_tokens(const U& unique, const D& total, Out&& out, R decay = default_decay) {
  detail::on_curve_for_all<detail::EffectiveTokens>(detail::input_of(unique), detail::input_of(total),
                                                    detail::output_of(out), detail::widened(decay));
}

template <class U, class D, class Out, class R = double>
DATAWALL_INLINE void marginal_value(const U& unique, const D& total, Out&& out, R decay = default_decay) {
  detail::on_curve_for_all<detail::MarginalValue>(detail::input_of(unique), detail::input_of(total),
                                                  detail::output_of(out), detail::widened(decay));
}

template <class Law, class N, class U, class D, class Out>
DATAWALL_INLINE void loss(const Law& law, const N& params, const U& unique, const D& tokens, Out&& out) {
  const auto n = detail::input_of(params);
  const auto u = detail::input_of(unique);
  const auto d = detail::input_of(tokens);
  const auto to = detail::output_of(out);
  detail::check_against(n, to, "params has length {}, but out has length {}");
  detail::check_against(u, to, "unique_tokens has length {}, but out has length {}");
  detail::check_against(d, to, "tokens has length {}, but out has length {}");
  detail::evaluate_all([&]() DATAWALL_INLINED { return detail::checked_law(law); }, to, n, u, d);
}

/// The same for a contiguous range of Run.
template <class Law, class Runs, class Out>
void loss(const Law& law, const Runs& runs, Out&& out) {
  const auto given = detail::span_of(runs);
  const auto to = detail::output_of(out);
  using Given = std::decay_t<decltype(given[0])>;
  using Field = detail::FieldOf<Given, decltype(Given::params)>;
  detail::check_against(given, to, "runs has length {}, but out has length {}");
  detail::evaluate_all([&]() DATAWALL_INLINED { return detail::checked_law(law); }, to,
                       Field{given.pointer, &Given::params}, Field{given.pointer, &Given::unique_tokens},
                       Field{given.pointer, &Given::tokens});
}

/// The loss for every pair of two ranges on one corpus: out[i * size(tokens) + j] is for params[i] and
/// tokens[j]. A cell costs one addition wherever the law's terms separate. Inputs are checked first.
template <class Law, class N, class U, class D, class Out>
void loss_grid(const Law& law, const N& params, U unique, const D& tokens, Out&& out) {
  const auto n = detail::input_of(params);
  const auto d = detail::input_of(tokens);
  const auto to = detail::output_of(out);
  const double cells = static_cast<double>(n.length) * static_cast<double>(d.length);
  detail::require(cells == static_cast<double>(to.length),
                  "a grid of {} params by {} tokens does not fit out's length, {}",
                  static_cast<double>(n.length), static_cast<double>(d.length),
                  static_cast<double>(to.length));
  detail::require(!detail::overlap(n, to) && !detail::overlap(d, to), "a grid's out overlaps an input");
  const auto hooks = detail::checked_law(law);
  const double corpus = detail::checked_corpus(detail::widened(unique));
  for (std::size_t i = 0; i < n.length; ++i) detail::check_params(detail::widened(n[i]), i);
  for (std::size_t j = 0; j < d.length; ++j) detail::check_tokens(detail::widened(d[j]), j);
  detail::fill_grid(hooks, n, corpus, d, to.pointer);
}

/// plan(law, budget) for each of `flops` in place of the budget's own, into a range of Plan.
template <class Law, class C, class Out>
void frontier(const Law& law, const Budget& budget, const C& flops, Out&& out) {
  const auto from = detail::input_of(flops);
  const Span<Plan> to = detail::span_of(out);
  detail::require(from.length == to.length, "flops has length {}, but out has length {}",
                  static_cast<double>(from.length), static_cast<double>(to.length));
  const auto hooks = detail::checked_law(law);
  const detail::Limits limits = detail::limits_of(budget);
  for (std::size_t i = 0; i < from.length; ++i) detail::check_affordable(limits, detail::widened(from[i]), i);
  for (std::size_t first = 0; first < to.length; first += detail::chunk) {
    const std::size_t count = to.length - first < detail::chunk ? to.length - first : detail::chunk;
    detail::plan_chunk(hooks, limits, from, Span{to.pointer + first, count}, first);
  }
}

/// The instructions in use: the widest that the processor has, unless `use` chose others.
DATAWALL_NODISCARD inline InstructionSet instruction_set() { return detail::active_set(); }

DATAWALL_NODISCARD inline bool supports(InstructionSet set) { return detail::is_supported(set); }

/// Chooses the instructions for the whole program. Results differ between them in the last bits.
inline void use(InstructionSet set) {
  detail::require(supports(set), "this processor does not support that instruction set");
  state::instruction_set.store(static_cast<int>(set));
}

}  // namespace batch
DATAWALL_END
