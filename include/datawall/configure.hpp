// From a budget to a model that can be launched and a whole number of steps, at the true cost of a token.
// All of it is constexpr.
#pragma once

#include "plan.hpp"
#include "transformer.hpp"

namespace datawall {

/// Its run has the law_params of the model, and its flops are at true cost.
struct Config : Plan {
  Transformer model{};
  std::int64_t steps{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// The family's model with this many groups of heads, which is its number of kv heads. The feed-forward
/// width keeps its ratio, to a multiple of 128 if the family's is one.
constexpr Transformer with_groups(Transformer model, std::int64_t groups) {
  const std::int64_t own = model.kv_heads == 0 ? model.heads : model.kv_heads;
  const std::int64_t grain = model.feed_forward % 128 == 0 ? 128 : 1;
  const double grains = real(model.feed_forward / grain) * real(groups) / real(own);
  model.feed_forward = grain * static_cast<std::int64_t>(greater(grains + 0.5, 1));
  model.width = model.width / own * groups;
  model.heads = model.heads / own * groups;
  model.kv_heads = groups;
  return model;
}

constexpr double true_flops(double token_flops, double tokens, const Limits& limits) {
  return token_flops * tokens + token_flops * limits.served();
}

/// What a search for a config is asked.
struct Order {
  Transformer family;
  Limits limits;
  double flops, tokens_per_step;
};

/// A shape of the family, and then the steps chosen for it. No groups means none.
struct Trial {
  std::int64_t groups = 0;
  double layers = 0, params = 0, token_flops = 0, least_steps = 0, most_steps = 0;
  double steps = 0, loss = unlimited, flops = unlimited;
};

/// Looks for the lowest loss, or for the least compute that reaches a target. It tries a shape in each
/// doubling of the size, and then in ever narrower bands on both sides of the best. Of a band it takes the
/// widest shape, whose attention costs the least for its size.
template <class Law>
class ShapeSearch {
 public:
  constexpr ShapeSearch(const Law& law, const Order& order) : law_(law), order_(order) {}

  constexpr Trial lowest() {
    climb();
    require(best_.groups > 0,
            "no shape of the family meets the limits: see min_params, max_params and tokens_per_step");
    close_in();
    return best_;
  }

  /// `known` reaches the target.
  constexpr Trial cheapest(double target, const Trial& known) {
    target_ = target, best_ = known;
    climb();
    close_in();
    return best_;
  }

 private:
  constexpr void climb() {
    const double most =
        lesser(nearest_allowed(limits_, order_.flops / 6, least_count).params * 2, most_whole);
    const double least =
        greater(counts_of(with_groups(order_.family, 1)).for_laws.at(1), limits_.least_params);
    for (std::int64_t times = 1; least * real(times) <= most; times *= 2)
      improves(least * real(times), 2 * least * real(times), 4 * limits_.unique);
  }

  constexpr void close_in() {
    for (int halvings = 0, moves = 0; halvings < 13 && moves < 200;) {
      const double outer = 1 + 2 / real(1 << halvings);
      const double inner = 1 + 1 / real(1 << halvings);
      const double size = best_.params;
      const double tokens = best_.steps * order_.tokens_per_step;
      const bool larger = improves(size * inner, size * outer, tokens);
      ++(improves(size / outer, size / inner, tokens) || larger ? moves : halvings);
    }
  }

  constexpr double layers_like_family(std::int64_t width) const {
    return real(order_.family.layers) * real(width) / real(order_.family.width);
  }

  /// The widest shape that has `low` to `high` parameters and can be trained within the limits.
  constexpr Trial widest(double low, double high) const {
    low = greater(low, limits_.least_params), high = lesser(high, limits_.most_params);
    std::int64_t groups = 0;
    for (std::int64_t stride = 1 << 16; stride > 0 && low <= high; stride /= 2) {
      const Transformer model = with_groups(order_.family, groups + stride);
      if (counts_of(model).for_laws.at(rounded_up(layers_like_family(model.width) / 2)) <= high)
        groups += stride;
    }
    // A fixed size is N, as in any plan. A cap is on every parameter.
    const double cap =
        limits_.least_params == limits_.most_params ? most_whole : lesser(limits_.most_params, most_whole);
    for (; groups > 0; --groups) {
      const Transformer model = with_groups(order_.family, groups);
      const Counts counts = counts_of(model);
      const double usual = layers_like_family(model.width);
      if (counts.for_laws.at(2 * usual) < low) break;
      const double layers =
          rounded_up(greater(usual / 2, (low - counts.for_laws.outside) / counts.for_laws.layer));
      if (layers > 2 * usual || counts.for_laws.at(layers) > high || counts.total.at(layers) > cap) continue;
      const Trial trial = with_range({groups, layers, counts.for_laws.at(layers), counts.flops.at(layers)});
      if (trial.least_steps <= trial.most_steps) return trial;
    }
    return {};
  }

  /// The steps that the limits allow, to the last bit.
  constexpr Trial with_range(Trial trial) const {
    const double step = order_.tokens_per_step;
    const double flops = target_ > 0 ? best_.flops : order_.flops;
    const double fewest = limits_.tokens_per_param * trial.params;
    const double most = lesser(limits_.most_tokens, flops / trial.token_flops - limits_.served());
    trial.least_steps = rounded_up(clamped(fewest / step, 1, 2 * most_whole));
    if (trial.least_steps * step < fewest) ++trial.least_steps;
    trial.most_steps = rounded_down(clamped(most / step, 0, most_whole)) + 1;
    for (int cut = 0; cut < 4; ++cut) {
      const double tokens = trial.most_steps * step;
      if (tokens <= limits_.most_tokens && true_flops(trial.token_flops, tokens, limits_) <= flops)
        return trial;
      --trial.most_steps;
    }
    return trial.most_steps = 0, trial;
  }

  /// Tries a band's shape, from about `tokens`, and keeps it if it is the best so far.
  constexpr bool improves(double low, double high, double tokens) {
    Trial trial = widest(low, high);
    if (trial.groups == 0) return false;
    const double step = order_.tokens_per_step;
    const double log_params = Estimate::log_of(trial.params);
    const auto loss_at = [&](Estimate total) {
      const Estimate seen = total.value < unique_.value ? total : unique_;
      return scalar::fastest<estimated_loss<Law>>(&law_, log_params, seen.value, seen.logarithm, total.value,
                                                  total.logarithm);
    };
    const auto by_log = [&](double log_tokens) { return loss_at(Estimate::from_log(log_tokens)); };
    const auto by_steps = [&](double steps) {
      return loss_at({steps * step, Estimate::log_of(steps * step), true});
    };
    const auto consider = [&](double steps) {
      steps = clamped(steps, trial.least_steps, trial.most_steps);
      const double loss = steps == trial.steps ? trial.loss : by_steps(steps);
      if (loss < trial.loss) trial.steps = steps, trial.loss = loss;
    };
    const double first = Estimate::log_of(trial.least_steps * step);
    const double last = Estimate::log_of(trial.most_steps * step);
    const auto descend = [&](double from, double to) {
      if (from >= to) return;
      const double found = lowest_near(by_log, from, to, Estimate::log_of(tokens), 0.2, 1e-6).at;
      const double steps = rounded_down(Estimate::from_log(found).value / step);
      consider(steps), consider(steps + 1);
    };
    descend(first, lesser(unique_.logarithm, last));  // a law has a kink where repetition starts
    descend(greater(unique_.logarithm, first), last);
    consider(trial.most_steps);
    if (!(target_ > 0 ? trial.loss <= target_ : trial.loss < best_.loss)) return false;
    if (target_ > 0) {
      const double start = Estimate::log_of(trial.steps * step);
      const auto spare = [&](double cut) { return target_ - by_log(start - cut); };
      const double cut = first_reaching(spare, 0, start - first, 0.1, 1e-6);
      const double fewer = rounded_up(greater(trial.steps * exp_of(3e-6 - cut), trial.least_steps));
      if (fewer < trial.steps && by_steps(fewer) <= target_) trial.steps = fewer;
    }
    trial.flops = true_flops(trial.token_flops, trial.steps * step, limits_);
    if (target_ > 0 && trial.flops >= best_.flops) return false;
    return best_ = trial, true;
  }

  const Law& law_;
  const Order& order_;
  const Limits& limits_ = order_.limits;
  Estimate unique_{limits_.unique, Estimate::log_of(limits_.unique), true};
  double target_ = 0;  // none
  Trial best_;
};

/// Returns use(law, loss_of(law)) for one law. For a range, the law is their worst regret against what
/// `loss_of` gives each, which is 1 where none has any.
template <class Laws, class LossOf, class Use>
constexpr auto against(const Laws& laws, LossOf loss_of, Use use) {
  if constexpr (is_range<Laws>) {
    require(std::size(laws) > 0, "a plan needs at least one law");
    auto losses = one_each<double>(laws);
    for (std::size_t i = 0; i < losses.size(); ++i) losses[i] = loss_of(checked_law(std::data(laws)[i]).law);
    using Law = std::decay_t<decltype(*std::data(laws))>;
    return use(WorstRegret<Law>{std::data(laws), losses.data(), losses.size(), 0, 0});
  } else {
    return use(checked_law(laws).law);
  }
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The model of this family, and the steps, with the lowest loss within the budget and its limits. For a
/// range of laws it has the least worst regret, and its `loss` is their highest. With a `tolerance`, it is
/// the cheapest within that many nats of the best.
template <class Laws, class T>
DATAWALL_NODISCARD constexpr Config configure(const Laws& laws, const Budget& budget,
                                              const Transformer& family, T tokens_per_step,
                                              double tolerance = 0) {
  using namespace detail;
  check_tolerance(tolerance);
  checked_counts(family);
  const double step = widened(tokens_per_step);
  require(is_within(step, 1, most_whole) && rounded_down(step) == step,
          "tokens_per_step must be a whole number from 1 to 1e15, not {}", step);
  const Order order{family, checked_limits(budget), budget.flops, step};
  const auto lowest_loss = [&](const auto& law) { return ShapeSearch(law, order).lowest().loss; };
  const Trial found = against(laws, lowest_loss, [&](const auto& law) {
    ShapeSearch search(law, order);
    const Trial best = search.lowest();
    return tolerance > 0 ? search.cheapest(best.loss + tolerance, best) : best;
  });
  const Choice run{found.params, found.steps * step};
  const double highest = highest_loss(laws, {run.params, order.limits.unique, run.tokens});
  return {plan_costing(found.flops, order.limits, budget.flops, run, highest),
          with_groups(family, found.groups).with_layers(found.layers),
          static_cast<std::int64_t>(found.steps)};
}

/// plan(law, budget) at the true cost of a token, over the sizes that the family has.
template <class Law>
DATAWALL_NODISCARD constexpr Config plan(const Law& law, const Budget& budget, const Transformer& family) {
  return configure(detail::as_law(law), budget, family, 1);
}

/// safe_plan(laws, budget, tolerance), likewise.
template <class Laws>
DATAWALL_NODISCARD constexpr Config safe_plan(const Laws& laws, const Budget& budget,
                                              const Transformer& family,
                                              double tolerance = default_tolerance) {
  return configure(laws, budget, family, 1, tolerance);
}

/// The share of its compute, from 0 to 1, that training `model` on `tokens` wastes. It is held against the
/// cheapest run of its family, within the budget's limits, whose loss is as low under each of the laws.
template <class Laws, class D>
DATAWALL_NODISCARD constexpr double wasted_share(const Laws& laws, const Budget& budget,
                                                 const Transformer& model, D tokens) {
  using namespace detail;
  const Limits limits = limits_of(budget);
  const Run run = checked(Run{law_params(model), limits.unique, widened(tokens)});
  Trial own;
  own.params = run.params, own.steps = run.tokens;
  own.flops = true_flops(flops_per_token(model), run.tokens, limits);
  const Order order{model, limits, own.flops, 1};
  const auto own_loss = [&](const auto& law) { return loss(law, run); };
  const double target = is_range<Laws> ? 1 : highest_loss(laws, run);
  return against(laws, own_loss, [&](const auto& law) {
    return 1 - ShapeSearch(law, order).cheapest(target, own).flops / own.flops;
  });
}

DATAWALL_END
