// The loss over a grid of sizes (rows) and token counts (columns), as row term + column term + their product.
#pragma once

#include "driver.hpp"

DATAWALL_BEGIN_DETAIL

/// What one row or column adds to its cells: `term`, and `factor` times the other side's factor.
struct Side {
  double term, factor;
};

template <class Form>
constexpr bool has_factors = std::is_same_v<Form, OverfitForm<double>>;

// A side's term is the law with the other side's coefficients at 0.

inline Side row_side(ChinchillaForm<double> form, double params, double /*unique*/) {
  form.B = 0;
  return {scalar::evaluate(form, params, 1.0, 1.0), 0};
}

inline Side column_side(ChinchillaForm<double> form, double /*unique*/, double tokens) {
  form.E = form.A = 0;
  return {scalar::evaluate(form, 1.0, 1.0, tokens), 0};
}

inline Side row_side(const DecayForm<double>& form, double params, double unique) {
  const double seen = lesser(unique, most_count);
  return row_side(form.base, scalar::worked(form, params, seen, seen).work.params, unique);
}

inline Side column_side(const DecayForm<double>& form, double unique, double tokens) {
  return column_side(form.base, unique, scalar::evaluate(EffectiveForm<double>{form.data}, unique, tokens));
}

/// The factor is the penalty at two epochs, where R is 1.
inline Side row_side(OverfitForm<double> form, double params, double unique) {
  const double term = row_side(form.base, params, unique).term;
  form.base.E = form.base.A = form.base.B = 0;
  return {term, unique > most_count ? 0 : scalar::evaluate(form, params, unique, 2 * unique)};
}

inline Side column_side(const OverfitForm<double>& form, double unique, double tokens) {
  const double repeats = tokens > unique ? (tokens - unique) / unique : 0;
  return {column_side(form.base, unique, tokens).term,
          form.linear || repeats <= 0 ? repeats : power(repeats, form.delta)};
}

/// In the first epoch, the decay law's N' depends on the tokens too.
template <class Form>
bool separates([[maybe_unused]] const Form& form, [[maybe_unused]] double unique,
               [[maybe_unused]] double tokens) {
  if constexpr (std::is_same_v<Form, DecayForm<double>>) {
    if (form.params.decays && tokens < unique) return false;
    check_support(form, unique, no_index);
  }
  return true;
}

/// Terms and factors in this range neither overflow nor lose digits in a cell.
inline bool is_tame(const Side& side) {
  return is_within(side.term, 1e-18, 1e18) && (is_zero(side.factor) || is_within(side.factor, 1e-18, 1e18));
}

template <class T>
void add_row(const Kernel<RowSum<T>>& kernel, const RowSum<T>& row) {
  for (std::size_t j = kernel.run != nullptr ? kernel.run(row) : 0; j < row.count; ++j) {
    row.out[j] = row.terms[j] + row.offset + (row.factors != nullptr ? row.factors[j] * row.weight : 0);
  }
}

/// Works in tiles, whose sides fit on the stack. Cells that do not separate get the whole formula.
template <class Form, class N, class D, class T>
void fill_grid(const Form& form, Span<const N> params, double unique, Span<const D> tokens, T* out) {
  constexpr std::size_t tile = 1024;
  const auto kernel = kernel_for<RowSum<T>>();
  Side rows[tile];
  T terms[tile];
  T factors[tile];
  for (std::size_t top = 0; top < params.length; top += tile) {
    const std::size_t height = params.length - top < tile ? params.length - top : tile;
    for (std::size_t i = 0; i < height; ++i) rows[i] = row_side(form, widened(params[top + i]), unique);
    for (std::size_t left = 0, width = 0; left < tokens.length; left += width) {
      bool added = false;  // whether this run of columns separates
      for (width = 0; width < tile && left + width < tokens.length; ++width) {
        const double count = widened(tokens[left + width]);
        const Side side = separates(form, unique, count) ? column_side(form, unique, count) : Side{};
        if (width > 0 && is_tame(side) != added) break;
        added = is_tame(side);
        terms[width] = conversion::saturated<T>(side.term);
        factors[width] = conversion::saturated<T>(side.factor);
      }
      for (std::size_t i = 0; i < height; ++i) {
        T* const cells = out + (top + i) * tokens.length + left;
        if (added && is_tame(rows[i])) {
          add_row(kernel, {terms, has_factors<Form> ? factors : nullptr, static_cast<T>(rows[i].term),
                           static_cast<T>(rows[i].factor), cells, width});
        } else {
          evaluate_all([&] { return form; }, Span{cells, width}, widened(params[top + i]), unique,
                       Span{tokens.pointer + left, width});
        }
      }
    }
  }
}

DATAWALL_END_DETAIL
