// A law as the fitter sees it: a range for each constant, and the graph of ln(loss) with its derivatives.
#pragma once

#include <numeric>

#include "../formula/graph.hpp"
#include "problem.hpp"

DATAWALL_BEGIN_DETAIL

/// The fitter keeps a law's constants in arrays of this length. It is the same for all the usual laws, so the
/// fitter is compiled once for them.
template <class Law>
inline constexpr std::size_t room_for = size_of<Law> < 11 ? 11 : size_of<Law>;

template <std::size_t room>
using Point = std::array<double, room>;
template <std::size_t room>
using Matrix = std::array<Point<room>, room>;

template <std::size_t room>
double dot(const Point<room>& a, const Point<room>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <class Law>
Point<room_for<Law>> point_of(const Law& law) {
  Point<room_for<Law>> point{};
  const auto list = constants_of(law);
  for (std::size_t i = 0; i < list.size(); ++i) point[i] = list[i].value;
  return point;
}

/// How a fit moves a constant. One that reaches `low` or `high` has run off, and becomes `at_low` or
/// `at_high`.
struct Range {
  const char* name;
  bool logarithmic;
  double low, high, at_low, at_high;
  double usual;  ///< the default in the law's struct, if that is in range, and else 0
  /// The longest step. A coefficient's is long, as it has to make up for each move of its exponent.
  double stride = logarithmic ? (is_coefficient() && high > 1e4 * low ? 6 : 1) : greater(high - low, 4) / 12;

  bool is_decay() const { return is_unlimited(at_high); }
  /// Whether it is likely to multiply a term.
  bool is_coefficient() const { return logarithmic && !is_decay() && high >= 1000 * low; }
};

inline Range range_of(const Listed& constant) {
  const auto& [name, value, low, high] = constant;
  if (!is_finite(low) || !(is_finite(high) || is_unlimited(high)) || !(low < high)) {
    bad_input(" needs a range from a finite number to a greater one, not {} to {}", no_index, low, high, 0,
              name);
  }
  const double usual = value > 0 && value > low && value < high ? value : 0;
  if (is_unlimited(high))
    return {name, true, greater(low, 1e-9), greater(1e12, 1e3 * low), greater(low, 1e-9), unlimited, usual};
  if (is_zero(low) && high >= 1e6) return {name, true, 1e-100, high, 0, high, usual};
  return {name, low > 0 && (high > 10 || high >= 1000 * low), low, high, low, high, usual};
}

/// A constant that is z widths from its centre adds pull_weight * z^2 / 2 to the objective.
inline constexpr double pull_weight = 1e-5;

template <std::size_t room>
struct Model {
  std::size_t size;
  Point<room> start;  ///< the given law, with the held constants in place
  std::vector<Range> ranges;
  std::array<bool, room> wanted{};             ///< the constants that the caller left free
  std::size_t leader = size, follower = size;  ///< alpha and beta, if they are tied
  Point<room> centres{}, pulls{};              ///< each pull adds pulls[i] * ln(constant / centres[i])^2 / 2
  Graph<> graph;
  std::size_t log_loss = 0;
  /// Of each wanted constant: in its logarithm, if its range is logarithmic.
  std::array<std::size_t, room> slopes{};

  template <class Law>
  Model(const Law& law, const FitOptions& options) : size(size_of<Law>), start(point_of(law)) {
    static_assert(sizeof(Law) == size_of<Law> * sizeof(double),
                  "datawall: a fit needs every field of the law to be in its constants(each)");
    for (const Listed& constant : constants_of(Law{})) ranges.push_back(range_of(constant));
    apply(options);
    using X = Symbol<>;
    std::array<X, room> constants;
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t own = i == follower ? leader : i;
      constants[i] = X(graph, graph.constant(own, ranges[own].low >= 0 && start[own] >= 0));
    }
    std::array<X, std::tuple_size_v<decltype(inputs_of(RunOf<Law>{}))>> inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = X(graph, graph.input(i));
    const auto open = with_constants<decltype(rebound<X>(Law{}))>(constants);
    log_loss =
        X::log(std::apply([&](const auto&... each) { return X(open.loss(each...)); }, inputs)).node(graph);
    const std::vector<std::size_t> all = graph.slopes_of(log_loss);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t leaf = constants[i].index;
      if (wanted[i]) slopes[i] = graph.product(all[leaf], ranges[i].logarithmic ? leaf : graph.one);
    }
  }

  /// Whether only the runs can tell this constant.
  bool rests_on_runs(std::size_t i) const { return i < size && wanted[i] && pulls[i] == 0; }

 private:
  void apply(const FitOptions& options) {
    std::fill_n(wanted.begin(), size, true);
    for (const auto& [name, value] : options.held) {
      const std::size_t i = checked_place(ranges, name);
      start[i] = value, wanted[i] = false;
    }
    if (options.tied) {
      leader = checked_place(ranges, "alpha"), follower = checked_place(ranges, "beta");
      require(wanted[leader] || wanted[follower] || is_same(start[leader], start[follower]),
              "alpha is tied to beta, but they are held at {} and {}", start[leader], start[follower]);
      start[leader] = start[follower] = start[wanted[follower] ? leader : follower];
      wanted[leader] = wanted[leader] && wanted[follower];
      wanted[follower] = false;
    }
    for (const auto& [name, centre, width] : options.pulls) {
      const std::size_t i = checked_place(ranges, name);
      require(is_count(centre) && (is_count(width) || is_unlimited(width)),
              "a pull needs a centre and a width above 0, not {} and {}", centre, width);
      if (ranges[i].low < 0)
        bad_input(" may be negative, so it cannot be pulled", no_index, 0, 0, 0, name.c_str());
      centres[i] = centre, pulls[i] = wanted[i] && !is_unlimited(width) ? pull_weight / width / width : 0;
    }
  }
};

DATAWALL_END_DETAIL
