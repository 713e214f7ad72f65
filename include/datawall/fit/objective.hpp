// The sum over runs of Huber(ln predicted - ln observed), with its derivatives.
#pragma once

#include "../simd/dispatch.hpp"
#include "model.hpp"

DATAWALL_BEGIN_DETAIL

namespace scalar {
using Block = double;
inline constexpr std::size_t block_size = 1;
inline double load_block(const double* from) { return *from; }
inline void store_block(double* to, double x) { *to = x; }
inline double sum_of(double x) { return x; }
#define DATAWALL_KERNEL DATAWALL_INLINE
#include "../simd/graph.inc"
#undef DATAWALL_KERNEL
}  // namespace scalar

inline constexpr double published_huber = 1e-3;

/// Thins many runs to about a thousand. An odd stride does not lock onto the period of a grid as easily.
constexpr std::size_t stride_for(std::size_t runs) { return runs / 1500 * 2 + 1; }

template <class Row>
std::vector<Row> thinned(const std::vector<Row>& rows) {
  std::vector<Row> some;
  for (std::size_t i = 0; i < rows.size(); i += stride_for(rows.size())) some.push_back(rows[i]);
  return some;
}

/// Sums over the runs. The Gauss-Newton curvature is kept in two parts: `inner` for the runs whose residuals
/// are in Huber's quadratic zone, and `outer` for the others.
template <std::size_t room>
struct Sums {
  double objective, residuals, stiffness;
  Point<room> slopes, gradient;
  Matrix<room> inner, outer;
};

/// Runs by column, padded to whole blocks, with a model's graph laid out over them. What depends on the runs
/// alone is worked out once, and what depends on the constants alone once for each sum.
template <std::size_t room>
class Sample {
 public:
  template <class Row>
  Sample(const Model<room>& model, const std::vector<Row>& rows, double weight = 1)
      : weights(rows.size(), weight), runs(static_cast<double>(weights.size())) {
    require(!rows.empty(), "too few runs: there are none");
    weights.resize((weights.size() + block - 1) / block * block);
    const std::vector<Place> places = lay_out(model);
    const auto& nodes = model.graph.nodes;
    const auto row = [&](std::size_t i) { return rows[weights[i] > 0 ? i : 0]; };
    for (std::size_t i = 0; i < weights.size(); ++i) log_observed.push_back(ln(row(i).loss));
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const auto& node = nodes[k];
      double* const data = places[k].data;
      if (data == nullptr) continue;
      if (node.operation == Operation::number) std::fill_n(data, block, node.number);
      if (node.operation == Operation::constant) constants_[node.a] = data;
      for (std::size_t i = 0; node.operation == Operation::input && i < weights.size(); ++i)
        data[i] = inputs_of(run_of(row(i)))[node.a];
      if (node.operation <= Operation::number) continue;
      steps_[node.varies == 0 ? by_run : node.varies].push_back(
          {node.operation, places[k], places[node.a], places[node.b], places[node.c]});
    }
    require(run(by_run, weights.size(), nullptr), "the law gives these runs no finite loss");
    log_predicted_ = places[model.log_loss];
    for (std::size_t i = 0; i < model.size; ++i) {
      if (model.wanted[i]) slopes_.push_back(places[model.slopes[i]]), wanted_.push_back(i);
    }
  }
  Sample(const Sample&) = delete;  // its instructions point into its own memory
  Sample& operator=(const Sample&) = delete;

  /// The objective is `unlimited` where the law has no value.
  Sums<room> sums(const Point<room>& point, double width) const {
    for (std::size_t i = 0; i < room; ++i) {
      if (constants_[i] != nullptr) std::fill_n(constants_[i], block, point[i]);
    }
    const Huber huber{slopes_.data(), slopes_.size(), log_predicted_, log_observed.data(),
                      weights.data(), width,          totals_};
    const bool has_value = run(by_constants, block, nullptr) && run(mixed, weights.size(), &huber);
    if (!has_value || !is_finite(totals_[0])) return {unlimited, 0, 0, {}, {}, {}, {}};
    Sums<room> sums{};
    const double* next = totals_;
    sums.objective = *next++, sums.residuals = *next++, sums.stiffness = *next++;
    for (const std::size_t a : wanted_) {
      sums.slopes[a] = *next++, sums.gradient[a] = *next++;
      for (const std::size_t b : wanted_) {
        if (b > a) break;
        sums.inner[a][b] = sums.inner[b][a] = *next++;
        sums.outer[a][b] = sums.outer[b][a] = *next++;
      }
    }
    return sums;
  }

  std::vector<double> weights, log_observed;
  double runs;

 private:
  static constexpr std::size_t block = block_bytes / sizeof(double), all = ~std::size_t{0};
  static constexpr unsigned by_run = Graph<>::by_run, by_constants = Graph<>::by_constants,
                            mixed = by_run | by_constants;

  bool run(unsigned varies, std::size_t count, const Huber* huber) const {
    const GraphSweep task{steps_[varies].data(), steps_[varies].data() + steps_[varies].size(), count, huber};
    return (kernel_.run != nullptr ? kernel_.run(task) : scalar::perform(task)) != 0;
  }

  /// A place for each node that the sums need. One that is worked out for each round gives its place up after
  /// its last use, which keeps a round in the cache.
  std::vector<Place> lay_out(const Model<room>& model) {
    const auto& nodes = model.graph.nodes;
    std::vector<std::size_t> last_use(nodes.size());
    last_use[model.log_loss] = all;
    for (const std::size_t slope : model.slopes) last_use[slope] = all;
    for (std::size_t k = nodes.size(); k-- > 0;) {
      if (last_use[k] == 0 || nodes[k].operation <= Operation::number) continue;
      for (const std::size_t read : std::array{nodes[k].a, nodes[k].b, nodes[k].c})
        last_use[read] = (std::max)(last_use[read], k);
    }
    std::vector<std::size_t> offsets(nodes.size()), spare;
    std::size_t end = block * Huber::count_sums(model.size);
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (last_use[k] == 0) continue;
      const unsigned varies = nodes[k].varies;
      for (const std::size_t read : std::array{nodes[k].a, nodes[k].b, nodes[k].c}) {
        if (varies == mixed && nodes[read].varies == mixed && last_use[read] == k)
          spare.push_back(offsets[read]), last_use[read] = all;
      }
      if (varies == mixed && !spare.empty()) {
        offsets[k] = spare.back(), spare.pop_back();
      } else {  // a node of numbers alone is worked out along with those of the runs
        const bool is_one_block = varies == by_constants || nodes[k].operation == Operation::number;
        offsets[k] = end;
        end += is_one_block ? block : 8 + (varies == mixed ? GraphSweep::most_per_round : weights.size());
      }
    }
    memory_.resize(end + 8);
    totals_ = memory_.data() + (64 - reinterpret_cast<std::uintptr_t>(memory_.data()) % 64) / sizeof(double);
    std::vector<Place> places(nodes.size());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const unsigned varies = nodes[k].varies;
      if (last_use[k] != 0)
        places[k] = {totals_ + offsets[k], varies == by_run ? all : 0, (varies & by_run) != 0 ? all : 0};
    }
    return places;
  }

  Kernel<GraphSweep> kernel_ = kernel_for<GraphSweep>();
  std::vector<double> memory_;
  std::array<std::vector<Instruction>, mixed + 1> steps_;  ///< by what their results vary with
  std::vector<Place> slopes_;
  std::vector<std::size_t> wanted_;
  std::array<double*, room> constants_{};
  Place log_predicted_{};
  double* totals_ = nullptr;
};

DATAWALL_END_DETAIL
