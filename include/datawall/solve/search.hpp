// The best run under any law, from its formula alone. The search is in ln N and ln D.
//
// A law that is proved convex there has one minimum within the first epoch and one past it. Any other is
// tried on a grid, fine around the corpus and the budget, and the lowest of the grid's valleys are followed
// down.
#pragma once

#include "../formula/estimate.hpp"
#include "../formula/shape.hpp"
#include "../math/fastest.hpp"
#include "limits.hpp"
#include "minimum.hpp"

DATAWALL_BEGIN_DETAIL

/// The edge is the largest model allowed for each count of tokens.
enum class Region { everywhere, edge };

/// What a law knows about its own landscape: the grid's step in ln D, and a run to start from too, if not 0.
/// Constant evaluation cannot afford the finer grid.
struct SearchHint {
  double token_step = DATAWALL_IS_CONSTANT() ? 0.7 : 0.35;
  double slack = search_slack;
  double log_params = 0, log_tokens = 0;
};
template <class Law>
constexpr SearchHint hint_from(const Law& /*law*/) {
  return {};
}

/// A loss that is not positive is the lowest, so that the caller refuses it. NaN is passed over.
template <class Law>
[[gnu::flatten]] DATAWALL_ENTRY constexpr double estimated_loss(const Law* law, double log_params,
                                                                double seen, double log_seen, double tokens,
                                                                double log_tokens) {
  const auto bits = DATAWALL_BIT_CAST(
      std::uint64_t, Estimate(law->loss(Estimate::from_log(log_params), Estimate(seen, log_seen, true),
                                        Estimate(tokens, log_tokens, true)))
                         .value);
  return bits < DATAWALL_BIT_CAST(std::uint64_t, no_value) ? DATAWALL_BIT_CAST(double, bits)
         : bits >> 63 == 1 && !is_nan(from_bits(bits))     ? 0
                                                           : no_value;
}

template <class Law>
class Search {
 public:
  /// `product` is the budget as N (D + served).
  constexpr Search(const Law& law, const Limits& limits, double product, Region region)
      : law_(law), limits_(limits), product_(product), on_edge_(region == Region::edge) {}

  constexpr Choice best() {
    const Shape fresh = law_.loss(Shape::monomial(1, 0), Shape::monomial(0, 1), Shape::monomial(0, 1));
    const Shape repeated = law_.loss(Shape::monomial(1, 0), Shape::monomial(0, 0), Shape::monomial(0, 1));
    const bool wants_size = fresh.falls_with_params() && repeated.falls_with_params();
    on_edge_ = on_edge_ || wants_size;
    const bool never_rises = wants_size && fresh.falls_with_tokens() && repeated.falls_with_tokens();
    find_corners(never_rises);
    if (fresh.has_one_minimum() && repeated.has_one_minimum()) {
      for (int piece = 0; piece < pieces_; ++piece)
        descend(piece, {log_product_ - log_balanced_, log_balanced_, unlimited}, 1);
    } else {
      scan();
    }
    const Row row = row_at(best_.log_tokens);
    double tokens = row.tokens.value;
    for (int i = 0; i <= pieces_; ++i)
      tokens = best_.log_tokens == corners_[i].logarithm ? corners_[i].value : tokens;
    if (best_.log_params >= row.top)
      return {lesser(product_ / (tokens + limits_.served()), limits_.params_within(tokens)), tokens};
    return {best_.log_params <= bottom_ ? limits_.least_params : Estimate::from_log(best_.log_params).value,
            tokens};
  }

 private:
  static constexpr double param_step = 1.1;
  /// The grid is also fine for runs of real sizes: 1e6 to 1e12 parameters, and 1e8 to 1e15 tokens.
  static constexpr struct { double low, high; } real_params{13.8, 27.6}, real_tokens{18.4, 34.5};
  static constexpr int most_per_row = 3, most_followed = 8;

  struct Point {
    double log_params, log_tokens, value;
  };
  /// One count of tokens. `top` is the logarithm of the most parameters that it allows.
  struct Row {
    Estimate tokens, seen;
    double top;
  };

  static constexpr Estimate with_log(double x) { return {x, Estimate::log_of(x), true}; }

  DATAWALL_INLINE constexpr Row row_at(double log_tokens) const {
    const Estimate tokens = log_tokens == unique_.logarithm ? unique_ : Estimate::from_log(log_tokens);
    const double affordable =
        log_product_ -
        (limits_.inference_tokens > 0 ? Estimate::log_of(tokens.value + limits_.served()) : log_tokens);
    return {tokens, tokens.value < unique_.value ? tokens : unique_,
            greater(lesser(lesser(affordable, log_most_params_), log_tokens - log_ratio_), bottom_)};
  }

  DATAWALL_INLINE constexpr double value_at(const Row& row, double log_params) const {
    return scalar::fastest<estimated_loss<Law>>(&law_, log_params, row.seen.value, row.seen.logarithm,
                                                row.tokens.value, row.tokens.logarithm);
  }

  /// The counts of tokens between which the limits and the law are smooth.
  constexpr void find_corners(bool never_rises) {
    const double last = greater(limits_.tokens_within(product_), limits_.least_tokens());
    // If more is never worse, nothing beats the first run that spends the budget.
    const double first =
        never_rises ? lesser(nearest_allowed(limits_, product_, least_count).tokens, last) : 0;
    corners_[0] = with_log(greater(first, limits_.least_tokens()));
    do {
      const double from = corners_[pieces_].value * (1 + 1e-9);
      const double next = never_rises ? last : limits_.next_corner(product_, from, last);
      corners_[++pieces_] = unique_.value > from && unique_.value <= next ? unique_ : with_log(next);
    } while (corners_[pieces_].value < last);
  }

  /// To the nearest minimum between two corners. Each row's search starts from the best size so outside.
  constexpr void descend(int piece, Point lowest, double stride) {
    const auto best_size = [&](double log_tokens) {
      const Row row = row_at(log_tokens);
      const Probe found = lowest_near([&](double log_params) { return value_at(row, log_params); }, bottom_,
                                      row.top, lowest.log_params, stride, hint_.slack);
      if (found.value < lowest.value)
        lowest = {found.at < row.top ? found.at : no_value, log_tokens, found.value};
      return found.value;
    };
    const auto largest_size = [&](double log_tokens) DATAWALL_INLINED {
      const Row row = row_at(log_tokens);
      return value_at(row, row.top);
    };
    const double low = corners_[piece].logarithm;
    const double high = corners_[piece + 1].logarithm;
    if (on_edge_) {
      const Probe found = lowest_near(largest_size, low, high, lowest.log_tokens, stride, hint_.slack);
      if (found.value < lowest.value) lowest = {no_value, found.at, found.value};
    } else {
      lowest_near(best_size, low, high, lowest.log_tokens, stride, hint_.slack);
    }
    if (lowest.value < best_.value) best_ = lowest;
  }

  static constexpr double distance(double x, double low, double high) {
    return x < low ? low - x : x > high ? x - high : 0;
  }

  /// A row's minima, the lowest first. `coarseness` multiplies the step.
  struct Minima {
    Point points[most_per_row];
    int count;
    double coarseness;
  };

  template <int size>
  static constexpr void keep(Point (&lowest)[size], int& count, const Point& point) {
    int i = count < size ? count++ : size;
    for (; i > 0 && point.value < lowest[i - 1].value; --i) {
      if (i < size) lowest[i] = lowest[i - 1];
    }
    if (i < size) lowest[i] = point;
  }

  constexpr Minima scan_row(double log_tokens, double coarseness) const {
    const Row row = row_at(log_tokens);
    Minima found{{}, 0, coarseness};
    Probe above{row.top, unlimited};
    Probe here{row.top, value_at(row, row.top)};
    for (bool ended = false; !ended;) {
      ended = on_edge_ || here.at <= bottom_;
      const double outside = lesser(distance(here.at, lesser(row.seen.logarithm - 4, real_params.low),
                                             greater(row.seen.logarithm + 4, real_params.high)),
                                    distance(here.at, row.top - 3, row.top));
      const double at = outside > 2 && here.at < row.seen.logarithm
                            ? bottom_
                            : greater(here.at - param_step * (coarseness + outside / 2), bottom_);
      const Probe below{at, ended ? unlimited : value_at(row, at)};
      if (here.value < above.value && here.value <= below.value) {
        const auto at_size = [&](double log_params) { return value_at(row, log_params); };
        const Probe floor = ended || here.at == row.top ? here
                                                        : floor_of(at_size, {below, here, above},
                                                                   DATAWALL_IS_CONSTANT() ? 1e-3 : 1e-4);
        keep(found.points, found.count, {floor.at == row.top ? no_value : floor.at, log_tokens, floor.value});
      }
      above = here;
      here = below;
    }
    return found;
  }

  /// Whether the next row is lower in the same valley. A point on the edge has no size of its own.
  constexpr bool is_outdone(const Point& point, const Minima& next) const {
    for (int i = 0; i < next.count; ++i) {
      const Point& other = next.points[i];
      if (other.value > point.value || (other.value == point.value && other.log_tokens >= point.log_tokens))
        continue;
      if (other.log_params == point.log_params ||
          magnitude(log_size(other) - log_size(point)) < param_step * next.coarseness)
        return true;
    }
    return false;
  }
  constexpr double log_size(const Point& point) const {
    return point.log_params < no_value ? point.log_params : row_at(point.log_tokens).top;
  }

  constexpr void scan() {
    Point valleys[most_followed]{};
    int count = 0;
    Minima earlier{};
    Minima current{};
    double at = corners_[pieces_].logarithm;
    for (int piece = pieces_; piece >= 0 || current.count > 0;) {
      const double outside =
          lesser(lesser(distance(at, unique_.logarithm - 1, unique_.logarithm + 8),
                        distance(at, log_balanced_ - 2, log_balanced_ + 3)),
                 distance(at, real_tokens.low, lesser(real_tokens.high, log_product_ - real_params.low)));
      const Minima next = piece >= 0 ? scan_row(at, 1 + outside / 2) : Minima{};
      for (int i = 0; i < current.count; ++i) {
        if (!is_outdone(current.points[i], earlier) && !is_outdone(current.points[i], next))
          keep(valleys, count, current.points[i]);
      }
      earlier = current;
      current = next;
      if (piece >= 0 && at <= corners_[piece].logarithm) --piece;
      const bool far_below =
          outside > 4 && at < real_tokens.low && at < lesser(unique_.logarithm, log_balanced_);
      if (piece >= 0)
        at = greater(far_below ? -no_value : at - hint_.token_step * (1 + outside / 2),
                     corners_[piece].logarithm);
    }
    // A flat law gets the balanced run.
    const double balanced = clamped(log_balanced_, corners_[0].logarithm, corners_[pieces_].logarithm);
    const Row row = row_at(balanced);
    best_ = {row.top, balanced, value_at(row, row.top) * (1 - search_slack / 100)};
    for (int i = 0; i < count && valleys[i].value < 1.3 * best_.value; ++i) follow(valleys[i]);
    if (hint_.log_tokens != 0 && !on_edge_) follow({hint_.log_params, hint_.log_tokens, unlimited});
  }

  constexpr void follow(const Point& valley) {
    for (int piece = 0; piece < pieces_; ++piece) {
      if (distance(valley.log_tokens, corners_[piece].logarithm, corners_[piece + 1].logarithm) == 0)
        descend(piece, valley, 0.2);
    }
  }

  const Law& law_;
  const Limits& limits_;
  double product_;
  bool on_edge_;
  SearchHint hint_ = hint_from(law_);
  Estimate unique_ = with_log(limits_.unique);
  double log_product_ = Estimate::log_of(product_);
  double log_balanced_ = log_product_ / 2 + 1.5;  // ln D at 20 tokens a parameter
  double bottom_ = Estimate::log_of(limits_.least_params);
  double log_most_params_ = Estimate::log_of(limits_.most_params);
  double log_ratio_ = Estimate::log_of(limits_.tokens_per_param);
  Estimate corners_[6]{};
  int pieces_ = 0;
  Point best_{0, 0, unlimited};
};

DATAWALL_END_DETAIL
