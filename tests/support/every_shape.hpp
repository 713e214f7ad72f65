// The best config by trying every shape of a family. None of it uses `configure`.
#pragma once

#include <algorithm>
#include <cmath>
#include <datawall/transformer.hpp>
#include <vector>

namespace testing {

/// The depth that docs/configs.md gives a width.
inline double usual_depth(const datawall::Transformer& family, std::int64_t width) {
  const auto layers = static_cast<double>(family.layers);
  const double in_proportion = layers * static_cast<double>(width) / static_cast<double>(family.width);
  const double most = std::max({layers, 96.0, static_cast<double>(width) / 128});
  return std::max(std::min(in_proportion, most),
                  std::min(layers, 12 * std::sqrt(static_cast<double>(width) / 1024)));
}

/// The models that keep the family's proportions exactly, with a depth within a factor `band` of the usual
/// one.
inline std::vector<datawall::Transformer> models_like(const datawall::Transformer& family,
                                                      const datawall::Launch& launch, double band) {
  std::vector<datawall::Transformer> models;
  for (std::int64_t heads = 1; heads < 2000; ++heads) {
    std::int64_t odd = heads;
    while (odd % 2 == 0) odd /= 2;
    datawall::Transformer model = family.with_heads(heads).with_width(heads * family.width / family.heads);
    model.kv_heads = family.kv_heads == family.heads ? heads : std::min(heads, family.kv_heads);
    if (odd > 7 || heads % model.kv_heads != 0 || heads % launch.tensor_parallel != 0) continue;
    const std::int64_t grain = std::max<std::int64_t>(128, 64 * launch.tensor_parallel);
    model.feed_forward =
        grain *
        std::max<std::int64_t>((2 * family.feed_forward * heads / family.heads + grain) / (2 * grain), 1);
    const double usual = usual_depth(family, model.width);
    for (model.layers = 4; static_cast<double>(model.layers) <= band * usual; ++model.layers) {
      const bool deep_enough = static_cast<double>(model.layers) >= std::max(1 / band, 0.76) * usual;
      if (deep_enough && model.layers % launch.pipeline_stages == 0 && model.width < 50'000)
        models.push_back(model);
    }
  }
  return models;
}

class EveryShape {
 public:
  EveryShape(const std::vector<datawall::Transformer>& models, const datawall::Budget& budget, double step)
      : step_(step) {
    for (const datawall::Transformer& model : models) add(model, budget);
  }

  bool empty() const { return shapes_.empty(); }

  /// The lowest of loss(model, tokens).
  template <class Loss>
  double lowest(Loss loss) const {
    double least = datawall::unlimited;
    for (const Shape& shape : shapes_)
      least = std::min(least, loss(shape.model, best_steps(shape, loss) * step_));
    return least;
  }

  /// The least compute with which loss(model, tokens) is at most `target`.
  template <class Loss>
  double cheapest(Loss loss, double target) const {
    double least = datawall::unlimited;
    for (const Shape& shape : shapes_) {
      double enough = best_steps(shape, loss);
      if (loss(shape.model, enough * step_) > target) continue;
      for (double few = shape.least_steps - 1; enough - few > 1;) {
        const double middle = std::floor((few + enough) / 2);
        (loss(shape.model, middle * step_) <= target ? enough : few) = middle;
      }
      least = std::min(least, shape.token_flops * enough * step_ + shape.serving_flops);
    }
    return least;
  }

 private:
  struct Shape {
    datawall::Transformer model;
    double token_flops, serving_flops, least_steps, most_steps;
  };

  void add(const datawall::Transformer& model, const datawall::Budget& budget) {
    const double params = datawall::law_params(model);
    const double cost = datawall::flops_per_token(model);
    const double serving = cost * budget.inference_tokens / 3;
    const double tokens =
        std::min((budget.flops - serving) / cost, std::min(budget.max_epochs, 1e30) * budget.unique_tokens);
    const Shape shape{model, cost, serving,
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
    double least = loss(shape.model, best * step_);
    const auto consider = [&](double wanted) {
      const double steps = std::clamp(wanted, shape.least_steps, shape.most_steps);
      const double value = steps == best ? least : loss(shape.model, steps * step_);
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
