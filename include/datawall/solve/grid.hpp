// Where a landscape's valleys are, from a grid over x = ln N and y = ln D.
#pragma once

#include "downhill.hpp"

DATAWALL_BEGIN_DETAIL

/// A few things, in order of their `value`. The highest drop out, and a tie goes to the earlier.
template <class T, int size>
struct Lowest {
  T items[size]{};
  int count = 0;

  constexpr void add(const T& item) {
    int i = count < size ? count++ : size;
    for (; i > 0 && item.value < items[i - 1].value * (1 - search_slack); --i) {
      if (i < size) items[i] = items[i - 1];
    }
    if (i < size) items[i] = item;
  }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + count; }
};

/// An x of `no_value` stands for the largest size allowed.
struct GridPoint {
  double x, y, value;
  int column;
};
using Valleys = Lowest<Valley, 8>;

class Grid {
 public:
  /// With `on_edge`, a row has only its largest size. Several laws' regrets meet in narrow valleys, which
  /// need shorter steps.
  constexpr Grid(const Region& region, bool on_edge, std::size_t laws)
      : region_(region), size_step_(laws > 1 ? 0.6 : 0.8) {
    const double corpus = lesser(region.unique.logarithm, region.balanced());
    const double low = lesser(corpus - 4, real_params.low),
                 high = lesser(greater(corpus + 4, real_params.high), low + 24);
    const double last =
        lesser(region.log_most_params, (region.log_product - greater(region.log_ratio, -30)) / 2);
    int columns = 0;
    for (double x = region.bottom; !on_edge && x < last && columns < Band::most_columns - 1;) {
      log_sizes_[columns] = x, sizes_[columns++] = Estimate::from_log(x).value;
      x += size_step_ + distance(x + size_step_, low, high) * 0.6;
    }
    sizes_[columns] = log_sizes_[columns] = no_value;
  }

  /// The points that are lowest in their row, and lower than the same valley in the rows on each side.
  template <class Law>
  constexpr Lowest<GridPoint, 8> valleys(const Regret<Law>& regret) {
    each_row(regret, [&](const Band& band, int row, int last) { add_row(minima_in(band, row, last)); });
    add_row({});
    return starts_;
  }

  /// The mean x of the runs below `highest`, or `otherwise` if there are none. Lower and shorter runs weigh
  /// more. A landscape that changes a little moves it a little.
  template <class Law>
  constexpr double centre(const Regret<Law>& regret, double highest, double otherwise) {
    double weights = 1e-15, sum = weights * otherwise, above = region_.corners[piece_].logarithm + token_step;
    each_row(regret, [&](const Band& band, int row, int last) {
      const double y = band.log_tokens[row];
      const double height = (above - y) * Estimate::from_log(0.75 * (region_.unique.logarithm - y)).value;
      for (int i = 0; i <= last; ++i) {
        if (!(values_[i][row] < highest)) continue;
        const double x = i == last ? band.log_largest[row] : log_sizes_[i], depth = highest - values_[i][row];
        const double weight = height * (i > 0 ? x - log_sizes_[i - 1] : size_step_) * depth * depth;
        weights += weight, sum += weight * x;
      }
      above = y;
    });
    return sum / weights;
  }

 private:
  /// The steps hold over real sizes, 1e6 to 1e12 parameters and 1e8 to 1e15 tokens, and around the corpus and
  /// the budget. Further out they grow.
  static constexpr double token_step = 0.7;
  static constexpr struct { double low, high; } real_params{13.8, 27.6}, real_tokens{18.4, 34.5};
  using Minima = Lowest<GridPoint, 3>;

  static DATAWALL_INLINE constexpr double distance(double x, double low, double high) {
    return x < low ? low - x : x > high ? x - high : 0;
  }

  /// Fills `values_` a band at a time. `visit` gets each row, and the column of its largest size.
  template <class Law, class Visit>
  constexpr void each_row(const Regret<Law>& regret, Visit visit) {
    int width = 0;
    for (double y = region_.corners[piece_].logarithm; y > -no_value;) {
      Band band{{}, {}, region_.unique.value, sizes_, 1};
      int rows = 0, widths[Band::rows]{};
      for (int row = 0; row < Band::rows; ++row) {
        if (y > -no_value) band.log_tokens[rows++] = y, y = next_row(y);
        band.log_tokens[row] = band.log_tokens[rows - 1];
        const double top = band.log_largest[row] = region_.top(band.log_tokens[row]).value;
        while (width > 0 && log_sizes_[width - 1] >= top) --width;
        while (log_sizes_[width] < top) ++width;
        widths[row] = width, band.columns = band.columns > width ? band.columns : width + 1;
      }
      regret.over(band, values_, scratch_);
      for (int row = 0; row < rows; ++row) visit(band, row, widths[row]);
    }
  }

  /// Rows go from the most tokens down, by way of every corner.
  constexpr double next_row(double y) {
    if (y <= region_.corners[piece_].logarithm && --piece_ < 0) return -no_value;
    const double corpus = region_.unique.logarithm, balanced = region_.balanced();
    const double outside =
        lesser(lesser(distance(y, corpus - 1, corpus + 8), distance(y, balanced - 2, balanced + 3)),
               distance(y, real_tokens.low, lesser(real_tokens.high, region_.log_product - real_params.low)));
    const bool is_far_below = outside > 0 && y < lesser(real_tokens.low, lesser(corpus, balanced));
    return greater(is_far_below ? -no_value : y - token_step - outside / 2,
                   region_.corners[piece_].logarithm);
  }

  /// `last` is the column of the row's largest size. A minimum between two cells moves to their parabola's.
  constexpr Minima minima_in(const Band& band, int row, int last) const {
    Minima found;
    double above = unlimited, here = ranked(values_[last][row]), below = 0;
    for (int i = last; i >= 0; --i, above = here, here = below) {
      below = i > 0 ? ranked(values_[i - 1][row]) : unlimited;
      if (here >= above * (1 - search_slack) || below < here * (1 - search_slack)) continue;
      GridPoint point{i == last ? no_value : log_sizes_[i], band.log_tokens[row], here, i};
      if (below < no_value && above < no_value) {
        const double left = point.x - log_sizes_[i - 1];
        const double right = lesser(log_sizes_[i + 1], band.log_largest[row]) - point.x + 1e-9;
        const double fall = (below - here) / left, rise = (above - here) / right;
        const double slope = (rise * left - fall * right) / (left + right);
        const double step = clamped(-slope * (left + right) / (2 * magnitude(fall + rise) + 1e-100),
                                    -size_step_ / 2, size_step_ / 2);
        point.x += step, point.value += slope * step / 2;
      }
      found.add(point);
    }
    return found;
  }

  /// Whether the same valley is lower in a neighbouring row. A tie goes to the row nearer the balanced run.
  constexpr bool is_outdone(const GridPoint& point, const Minima& row) const {
    for (const GridPoint& other : row) {
      const double apart = magnitude(other.column - point.column), middle = region_.balanced();
      const bool is_nearer = magnitude(other.y - middle) < magnitude(point.y - middle);
      const bool is_next = point.x == no_value || other.x == no_value ? point.x == other.x : apart <= 1;
      if (is_next && other.value <= point.value * (is_nearer ? 1 + search_slack : 1 - search_slack))
        return true;
    }
    return false;
  }

  constexpr void add_row(const Minima& next) {
    for (const GridPoint& point : current_) {
      if (!is_outdone(point, next) && !is_outdone(point, earlier_)) starts_.add(point);
    }
    earlier_ = current_, current_ = next;
  }

  const Region& region_;
  double size_step_;
  double sizes_[Band::most_columns]{}, log_sizes_[Band::most_columns]{};
  Band::Values values_{}, scratch_{};
  int piece_ = region_.pieces;
  Minima earlier_, current_;
  Lowest<GridPoint, 8> starts_;
};

DATAWALL_END_DETAIL
