// The loss over a grid of sizes (rows) and token counts (columns), as row term + column term + their product.
#pragma once

#include "driver.hpp"

DATAWALL_BEGIN_DETAIL

/// Terms and factors in this range neither overflow nor lose digits in a cell.
inline bool is_tame(const Side& side) {
  return is_within(side.term, 1e-18, 1e18) && (is_zero(side.factor) || is_within(side.factor, 1e-18, 1e18));
}

/// Takes the columns in runs that separate, whose sides fit on the stack, and runs that do not.
template <class Law, class N, class D, class T>
void fill_grid(const Hooks<Law>& hooks, Span<const N> params, double unique, Span<const D> tokens, T* out) {
  constexpr std::size_t tile = 1024;
  Vectorised<Hooks<Law>, Precision<T, Span<const D>>> vectorised(hooks);
  const auto kernel = kernel_for<RowSum<T>>();
  alignas(64) T terms[tile], factors[tile];
  Side rows[32]{};  // several at a time, so that their chains of operations overlap
  for (std::size_t left = 0, width = 0; left < tokens.length; left += width) {
    bool separates = false;
    for (width = 0; left + width < tokens.length && (width < tile || !separates); ++width) {
      const Side side = hooks.column_side(unique, widened(tokens[left + width]));
      if (width > 0 && is_tame(side) != separates) break;
      separates = is_tame(side);
      if (separates) terms[width] = static_cast<T>(side.term), factors[width] = static_cast<T>(side.factor);
    }
    const Span columns{tokens.pointer + left, width};
    for (std::size_t i = 0; i < params.length; ++i) {
      for (std::size_t k = 0; separates && i % 32 == 0 && k < 32 && i + k < params.length; ++k)
        rows[k] = hooks.row_side(widened(params[i + k]), unique);
      const double size = widened(params[i]);
      const Span cells{out + i * tokens.length + left, width};
      const auto singly = [&](std::size_t first, std::size_t end) {
        evaluate_singly(hooks, cells, first, end, size, unique, columns);
      };
      const Side side = rows[i % 32];
      if (separates && is_tame(side)) {
        const auto offset = static_cast<T>(side.term), weight = static_cast<T>(side.factor);
        std::size_t j =
            kernel.run != nullptr ? kernel.run({terms, factors, cells.pointer, offset, weight, width}) : 0;
        for (; j < width; ++j) cells[j] = terms[j] + offset + factors[j] * weight;
      } else {
        width < 8 ? singly(0, width) : vectorised.run(cells, singly, size, unique, columns);
      }
    }
  }
}

DATAWALL_END_DETAIL
