// Random questions about a few sources, and their answers by brute force.
#pragma once

#include <algorithm>
#include <cmath>
#include <datawall/mix.hpp>
#include <functional>
#include <numeric>

#include "random.hpp"

namespace testing {

struct MixQuestion {
  datawall::Budget budget;
  std::vector<datawall::Source> sources;
};

/// Two to four sources. The first has no cap or limit on its share that could leave no answer.
inline MixQuestion random_question(Random& random) {
  MixQuestion question{{random.scale(1e19, 1e24)}, {}};
  const double balanced = std::sqrt(question.budget.flops / 120);
  if (random.chance(0.2)) question.budget.inference_tokens = balanced * random.scale(1, 300);
  if (random.chance(0.2)) question.budget.max_params = balanced * random.scale(0.1, 2);
  question.sources.resize(static_cast<std::size_t>(random.uniform(2, 5)));
  for (datawall::Source& source : question.sources) {
    source.unique_tokens = balanced * random.scale(0.05, 30);
    if (random.chance(0.7)) source.worth = random.scale(0.2, 4);
    if (random.chance(0.2)) source.decay = random.scale(2, 100);
    if (random.chance(0.2)) source.min_share = random.uniform(0, 0.24);
    if (&source == question.sources.data()) continue;
    if (random.chance(0.3)) source.importance = random.scale(0.01, 0.33);
    if (random.chance(0.25)) source.max_epochs = random.scale(0.5, 10);
    if (random.chance(0.2)) source.max_share = random.uniform(0.25, 0.7);
  }
  return question;
}

/// The source as two parts that differ only in size.
constexpr std::array<datawall::Source, 2> cut_up(const datawall::Source& source, double part) {
  return {source.with_unique_tokens(part * source.unique_tokens),
          source.with_unique_tokens((1 - part) * source.unique_tokens)};
}

using MixScore = std::function<double(double params, const datawall::Mix<std::vector<double>>&)>;

/// The score at a point of the unit cube, which covers every allowed size, count of tokens and weighting.
inline double score_at(const MixQuestion& question, const MixScore& score, const std::vector<double>& at) {
  const auto& [budget, sources] = question;
  const double params = 1e5 * std::pow(std::min(std::sqrt(budget.flops / 6), budget.max_params) / 1e5, at[0]);
  double longest = (budget.flops - 2 * params * budget.inference_tokens) / (6 * params);
  for (const auto& source : sources) {
    if (source.min_share > 0)
      longest = std::min(longest, source.max_epochs * source.unique_tokens / source.min_share);
  }
  if (longest < params) return 1e9;
  const double tokens = params * std::pow(longest / params, at[1]);
  std::vector<double> weights(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) weights[i] = sources[i].min_share;
  for (std::size_t i = sources.size(); i-- > 0;) {
    const double left = 1 - std::accumulate(weights.begin(), weights.end(), 0.0);
    const double most =
        std::min(sources[i].max_share, sources[i].max_epochs * sources[i].unique_tokens / tokens);
    weights[i] += std::max(std::min(left, most - weights[i]), 0.0) * (i == 0 ? 1 : at[i + 1] * at[i + 1]);
  }
  return score(params, datawall::blend(sources, weights, tokens));
}

/// By differential evolution, which knows nothing of the problem.
inline double lowest_score(const MixQuestion& question, const MixScore& score) {
  Random random(1);
  std::vector<std::pair<double, std::vector<double>>> points(50);
  for (auto& [value, at] : points) {
    for (std::size_t i = 0; i <= question.sources.size(); ++i) at.push_back(random.uniform());
    value = score_at(question, score, at);
  }
  const auto any = [&]() -> const std::vector<double>& {
    return points[static_cast<std::size_t>(random.uniform(0, 50))].second;
  };
  for (int round = 0; round < 200; ++round) {
    for (auto& point : points) {
      std::vector<double> at = any();
      const auto& from = any();
      const auto& to = any();
      const double reach = random.uniform(0.3, 0.9);
      for (std::size_t i = 0; i < at.size(); ++i)
        at[i] =
            random.chance(0.1) ? point.second[i] : std::clamp(at[i] + reach * (to[i] - from[i]), 0.0, 1.0);
      point = std::min(point, {score_at(question, score, at), at});
    }
  }
  return std::min_element(points.begin(), points.end())->first;
}

}  // namespace testing
