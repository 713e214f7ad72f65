// A law as the fitter sees it: a range for each constant, and the graph of ln(loss) with its derivatives.
#pragma once

#include "../formula/graph.hpp"
#include "problem.hpp"

DATAWALL_BEGIN_DETAIL

template <std::size_t size>
using Point = std::array<double, size>;

template <class Law>
Point<size_of<Law>> point_of(const Law& law) {
  Point<size_of<Law>> point{};
  const auto list = constants_of(law);
  for (std::size_t i = 0; i < point.size(); ++i) point[i] = list[i].value;
  return point;
}

/// How a fit moves a constant. One that reaches `low` or `high` has run off, and becomes `at_low` or
/// `at_high`.
struct Range {
  const char* name;
  bool logarithmic;
  double low, high, at_low, at_high;
  double usual;  ///< the default in the law's struct, if that is in range, and else 0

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

inline constexpr double pull_weight = 1e-5;

template <std::size_t size>
struct Model {
  Point<size> start;  ///< the given law, with the held constants in place
  std::array<Range, size> ranges{};
  std::array<bool, size> wanted{};             ///< the constants that the caller left free
  std::size_t leader = size, follower = size;  ///< alpha and beta, if they are tied
  Point<size> centres{}, pulls{};              ///< each pull adds pulls[i] * ln(constant / centres[i])^2 / 2
  Graph<> graph;
  std::size_t log_loss = 0;
  /// Of each wanted constant: in its logarithm, if its range is logarithmic.
  std::array<std::size_t, size> slopes{};

  template <class Law>
  Model(const Law& law, const FitOptions& options) : start(point_of(law)) {
    static_assert(sizeof(Law) == size * sizeof(double),
                  "datawall: a fit needs every field of the law to be in its constants(each)");
    const auto list = constants_of(Law{});
    for (std::size_t i = 0; i < size; ++i) ranges[i] = range_of(list[i]), wanted[i] = true;
    for (const auto& [name, value] : options.held) {
      const std::size_t i = checked_place(list, name);
      start[i] = value, wanted[i] = false;
    }
    if (options.tied) tie(checked_place(list, "alpha"), checked_place(list, "beta"));
    for (const auto& [name, centre, width] : options.pulls) {
      const std::size_t i = checked_place(list, name);
      require(is_count(centre) && (is_count(width) || is_unlimited(width)),
              "a pull needs a centre and a width above 0, not {} and {}", centre, width);
      if (ranges[i].low < 0)
        bad_input(" may be negative, so it cannot be pulled", no_index, 0, 0, 0, name.c_str());
      centres[i] = centre, pulls[i] = wanted[i] && !is_unlimited(width) ? pull_weight / width / width : 0;
    }

    using X = Symbol<>;
    std::array<X, size> constants;
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t own = i == follower ? leader : i;
      constants[i] = X(graph, graph.constant(own, ranges[own].low >= 0 && (wanted[own] || start[own] >= 0)));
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
  bool rests_on_runs(std::size_t i) const { return wanted[i] && pulls[i] == 0; }

  double log_distance(const Point<size>& point, std::size_t i) const {
    return ln(clamped(point[i], 1e-100, 1e100) / centres[i]);
  }
  double cost_of_pulls(const Point<size>& point) const {
    double cost = 0;
    for (std::size_t i = 0; i < size; ++i)
      cost += pulls[i] > 0 ? pulls[i] * log_distance(point, i) * log_distance(point, i) / 2 : 0;
    return cost;
  }

 private:
  void tie(std::size_t alpha, std::size_t beta) {
    require(wanted[alpha] || wanted[beta] || is_same(start[alpha], start[beta]),
            "alpha is tied to beta, but they are held at {} and {}", start[alpha], start[beta]);
    start[alpha] = start[beta] = start[wanted[beta] ? alpha : beta];
    wanted[alpha] = wanted[alpha] && wanted[beta];
    wanted[beta] = false;
    leader = alpha, follower = beta;
  }
};

DATAWALL_END_DETAIL
