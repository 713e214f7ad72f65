// The best config by trying every shape of a family. None of it uses `configure`.
#pragma once

#include <algorithm>
#include <cmath>
#include <datawall/transformer.hpp>
#include <vector>

namespace testing {

class EveryShape {
 public:
  EveryShape(const datawall::Transformer& family, const datawall::Budget& budget, double step) : step_(step) {
    for (std::int64_t groups = 1;; ++groups) {
      datawall::Transformer model = family.with_kv_heads(groups);
      model.heads = groups * family.heads / family.kv_heads;
      model.width = model.heads * family.width / family.heads;
      model.feed_forward = 128 * ((2 * family.feed_forward * model.width / family.width + 128) / 256);
      const std::int64_t scaled = family.layers * model.width;
      const std::int64_t fewest = (scaled + 2 * family.width - 1) / (2 * family.width);
      const double smallest = datawall::law_params(model.with_layers(fewest));
      if (smallest > budget.max_params ||
          smallest * smallest * budget.min_tokens_per_param * 5 > budget.flops)
        return;
      for (model.layers = fewest; model.layers * family.width <= 2 * scaled; ++model.layers)
        add(model, budget);
    }
  }

  bool empty() const { return shapes_.empty(); }

  /// The lowest of loss(params, tokens).
  template <class Loss>
  double lowest(Loss loss) const {
    double least = datawall::unlimited;
    for (const Shape& shape : shapes_)
      least = std::min(least, loss(shape.params, best_steps(shape, loss) * step_));
    return least;
  }

  /// The least compute with which loss(params, tokens) is at most `target`.
  template <class Loss>
  double cheapest(Loss loss, double target) const {
    double least = datawall::unlimited;
    for (const Shape& shape : shapes_) {
      double enough = best_steps(shape, loss);
      if (loss(shape.params, enough * step_) > target) continue;
      for (double few = shape.least_steps - 1; enough - few > 1;) {
        const double middle = std::floor((few + enough) / 2);
        (loss(shape.params, middle * step_) <= target ? enough : few) = middle;
      }
      least = std::min(least, shape.token_flops * enough * step_ + shape.serving_flops);
    }
    return least;
  }

 private:
  struct Shape {
    double params, token_flops, serving_flops, least_steps, most_steps;
  };

  void add(const datawall::Transformer& model, const datawall::Budget& budget) {
    const double params = datawall::law_params(model);
    const double cost = datawall::flops_per_token(model);
    const double serving = cost * budget.inference_tokens / 3;
    const double tokens =
        std::min((budget.flops - serving) / cost, std::min(budget.max_epochs, 1e30) * budget.unique_tokens);
    const Shape shape{params, cost, serving,
                      std::max(1.0, std::ceil(params * budget.min_tokens_per_param / step_)),
                      std::floor(tokens / step_)};
    if (params >= budget.min_params &&
        static_cast<double>(datawall::count_params(model)) <= budget.max_params &&
        shape.least_steps <= shape.most_steps)
      shapes_.push_back(shape);
  }

  /// A grid, and then finer ones around its best point.
  template <class Loss>
  double best_steps(const Shape& shape, Loss loss) const {
    double best = shape.most_steps;
    double least = loss(shape.params, best * step_);
    const auto consider = [&](double wanted) {
      const double steps = std::clamp(wanted, shape.least_steps, shape.most_steps);
      const double value = steps == best ? least : loss(shape.params, steps * step_);
      if (value < least) least = value, best = steps;
    };
    for (auto steps = static_cast<std::int64_t>(shape.most_steps); steps > 0; steps = steps * 2 / 3) {
      consider(static_cast<double>(steps));
      if (static_cast<double>(steps) < shape.least_steps) break;
    }
    for (auto gap = static_cast<std::int64_t>(best / 3) + 1; gap > 0; gap = gap * 3 / 5) {
      consider(best + static_cast<double>(gap));
      consider(best - static_cast<double>(gap));
    }
    return best;
  }

  double step_;
  std::vector<Shape> shapes_;
};

}  // namespace testing
