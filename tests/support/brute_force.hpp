// The best run by exhaustive search, and the test of a run against its limits. Neither uses the planner.
#pragma once

#include <algorithm>
#include <datawall/plan.hpp>
#include <utility>
#include <vector>

#include "oracle.hpp"

namespace oracle {

/// The lowest value of f on a grid over [low, high], with every local minimum refined by golden section.
template <class Function>
double lowest(Function f, double low, double high, int points) {
  const auto x = [&](int i) { return low + (high - low) * std::clamp(i, 0, points) / points; };
  double before = 1e300;
  double here = f(low);
  double best = here;
  for (int i = 0; i <= points; ++i) {
    const double after = i < points ? f(x(i + 1)) : 1e300;
    if (here < before * (1 - 1e-14) && here <= after) {
      double a = x(i - 1);
      double b = x(i + 1);
      double c = b - 0.6180339887498949 * (b - a);
      for (double fc = f(c); std::abs(b - a) > 1e-9;) {
        const double d = c + 0.3819660112501051 * (b - c);
        const double fd = f(d);
        if (fd < fc) {
          a = std::exchange(c, d);
          fc = fd;
        } else {
          b = std::exchange(a, d);
        }
        best = std::min(best, fc);
      }
    }
    best = std::min(best, here);
    before = std::exchange(here, after);
  }
  return best;
}

/// Over tokens within the first epoch and past it, and for each over every size allowed.
template <class Law>
double lowest_loss(const Law& law, const datawall::Budget& budget) {
  const double unique = budget.unique_tokens;
  const double least = std::max(budget.min_params, 1e-3);
  const auto best_for = [&](double tokens) {
    const double most = std::min({budget.max_params, tokens / budget.min_tokens_per_param,
                                  budget.flops / (6 * tokens + 2 * budget.inference_tokens)});
    const auto at = [&](double log_params) {
      return Formulas<double>::loss(law, std::exp(log_params), unique, tokens);
    };
    if constexpr (std::is_same_v<Law, datawall::OverfitLaw>)
      return lowest(at, std::log(least), std::log(most), 2);
    return at(std::log(most));
  };
  const double first = std::max(least * budget.min_tokens_per_param, 1.0);
  const double last =
      std::min(budget.max_epochs * unique, (budget.flops / least - 2 * budget.inference_tokens) / 6);
  double best = 1e300;
  if (first <= unique) {
    best = lowest([&](double t) { return best_for(std::min(std::exp(t), unique)); }, std::log(first),
                  std::log(std::min(last, unique)), 20);
  }
  if (last > unique) {
    const auto at = [&](double log_repeats) { return best_for(unique * (1 + std::exp(log_repeats))); };
    best = std::min(
        best, lowest(at, std::log(std::max(first / unique - 1, 1e-9)), std::log(last / unique - 1), 250));
  }
  return best;
}

/// To the last bit.
template <class Limits>
bool meets_limits(const datawall::Plan& plan, const Limits& limits, double flops) {
  const datawall::Run& run = plan.run;
  // Where the smallest model needs just the tokens that the epochs allow, no double may meet both limits.
  const Wide needed = Wide{limits.min_tokens_per_param} * limits.min_params;
  const bool limits_touch = std::abs(needed / limits.max_epochs / limits.unique_tokens - 1) < 2e-15;
  return run.params >= limits.min_params && run.params <= limits.max_params &&
         (limits.unique_tokens >= datawall::unlimited ||
          run.tokens / limits.unique_tokens <= limits.max_epochs) &&
         run.tokens * (limits_touch ? 1 + 2e-15 : 1) >= limits.min_tokens_per_param * run.params &&
         6 * run.params * run.tokens + 2 * run.params * limits.inference_tokens <= flops;
}

/// The decay law's best size, by bisection on the sign of its derivative. A long double does not underflow.
inline Wide balanced_params(const datawall::DecayLaw& law, Wide flops, Wide unique) {
  const datawall::Chinchilla& base = law.chinchilla;
  Wide low = 1e-12;
  Wide high = 1e30;
  for (int i = 0; i < 80; ++i) {
    const Wide params = std::sqrt(low * high);
    const Wide tokens = flops / 6 / params;
    const Wide supported = Formulas<Wide>::supported(base, unique);
    const Wide model = base.alpha * base.A *
                       std::pow(effective(supported, params, law.param_decay), -1.0L - base.alpha) *
                       marginal(supported, params, law.param_decay) * params;
    const Wide data = base.beta * base.B *
                      std::pow(effective(unique, tokens, law.data_decay), -1.0L - base.beta) *
                      marginal(unique, tokens, law.data_decay) * tokens;
    (model > data ? low : high) = params;
  }
  return low;
}

/// Over tokens within the first epoch and past it, and for each over every size allowed.
template <class Loss>
double lowest_within(const datawall::Budget& budget, Loss loss) {
  const double least = std::max(budget.min_params, 1e-3);
  const auto best_for = [&](double log_tokens) {
    const double tokens = std::exp(log_tokens);
    const double most = std::min({budget.max_params, tokens / budget.min_tokens_per_param,
                                  budget.flops / (6 * tokens + 2 * budget.inference_tokens)});
    const auto at = [&](double log_params) { return loss(std::exp(log_params), tokens); };
    return lowest(at, std::log(least), std::log(most), 60);
  };
  const double first = std::log(std::max(least * budget.min_tokens_per_param, 1.0));
  const double last = std::log(std::min(budget.max_epochs * budget.unique_tokens,
                                        (budget.flops / least - 2 * budget.inference_tokens) / 6));
  const double epoch = std::clamp(std::log(budget.unique_tokens), first, last);
  return std::min(lowest(best_for, first, epoch, 60), lowest(best_for, epoch, last, 100));
}

/// The worst regret of a run, all by brute force over the oracle's formulas.
template <class Law>
struct Regret {
  std::vector<Law> laws;
  datawall::Budget budget;
  std::vector<double> best{};

  Regret(std::vector<Law> given, const datawall::Budget& within) : laws(std::move(given)), budget(within) {
    for (const Law& law : laws)
      best.push_back(lowest_within(budget, [&](double n, double d) { return loss(law, n, d); }));
  }
  [[nodiscard]] double loss(const Law& law, double params, double tokens) const {
    return Formulas<double>::loss(law, params, budget.unique_tokens, tokens);
  }
  double operator()(double params, double tokens) const {
    double worst = -1;
    for (std::size_t i = 0; i < laws.size(); ++i)
      worst = std::max(worst, loss(laws[i], params, tokens) - best[i]);
    return worst;
  }
};

}  // namespace oracle
