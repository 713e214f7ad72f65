// The best run under the overfit law.
#pragma once

#include "balance.hpp"
#include "roots.hpp"

DATAWALL_BEGIN_DETAIL

/// Past one epoch, the best size for given tokens has a closed form, which leaves a search over the repeats
/// R. The loss has at most one minimum from R = 1/min(beta, alpha + kappa + delta) on. Below that it is
/// scanned for every point where it turns upward.
class RepeatSearch {
 public:
  constexpr RepeatSearch(const Hooks<OverfitLaw>& hooks, const Limits& limits, double product)
      : hooks_(hooks), limits_(limits), product_(product) {
    hooks_.base.law.E = 0;  // so that runs compare to the last bit
  }

  constexpr void consider(const Choice& run) {
    const double loss = hooks_.loss(run.params, limits_.unique, run.tokens);
    if (loss >= best_loss_) return;
    best_ = run;
    best_loss_ = loss;
  }

  /// Considers every minimum from `first` to `last` tokens, past the first epoch.
  constexpr void scan(double first, double last) {
    double end = last;
    for (double start = first; start < last; start = end) {
      end = limits_.next_corner(product_, start * (1 + 1e-12), last);
      consider(at(start).run);
      scan_smooth(start, end);
    }
    consider(at(last).run);
  }

  constexpr const Choice& best() const { return best_; }

 private:
  struct Point {
    Choice run;
    double falling;  ///< the logarithm of what more tokens gain over what they cost
  };

  /// The best size for `tokens`, and how the loss then changes with them.
  constexpr Point at(double tokens) const {
    const double delta = hooks_.law.delta;
    const double kappa = hooks_.law.kappa;
    const double repeats = greater((tokens - limits_.unique) / limits_.unique, 1e-300);
    const double log_harm = log_penalty_ + delta * ln(repeats);
    const double log_wanted = (log_model_ - log_kappa_ - log_harm) / (alpha_ + kappa);
    const double wanted = exp_of(log_wanted);
    const double affordable = product_ / (tokens + limits_.served());
    const double allowed = limits_.params_within(tokens);
    const double params = greater(lesser(wanted, lesser(affordable, allowed)), limits_.least_params);
    double growth = 0;  // of ln N with ln D, on the limit that holds N down
    if (params < wanted && affordable < allowed) growth = -tokens / (tokens + limits_.served());
    if (params < wanted && affordable >= allowed && allowed < limits_.most_params) growth = 1;

    // Each effect is a change of loss per ln D, over that of the data term unless that is lost beside them.
    const double log_params = params == wanted ? log_wanted : ln(params);
    const double log_hurt = log_harm + kappa * log_params;
    const double log_gain = growth == 0 ? log_hurt : log_model_ - alpha_ * log_params;
    const double log_unit = greater(log_data_ - beta_ * ln(tokens), greater(log_hurt, log_gain) - 300);
    const double harm = exp_of(log_hurt - log_unit);
    const double from_size = growth == 0 ? 0 : growth * (exp_of(log_gain - log_unit) - kappa * harm);
    const double cost = delta * harm * (1 + 1 / greater(repeats, DBL_EPSILON)) + greater(-from_size, 0);
    return {{params, tokens},
            ln(clamped((1 + greater(from_size, 0)) / greater(cost, 1e-100), 1e-300, 1e300))};
  }

  /// Between two corners. Steps are of 0.5 in ln R near one repeat, and longer where R is tiny.
  constexpr void scan_smooth(double first, double last) {
    const double unique = limits_.unique;
    const auto tokens = [&](double log_repeats) { return unique + unique * exp_of(log_repeats); };
    const auto falling = [&](double log_repeats) { return at(tokens(log_repeats)).falling; };
    const double start = ln(first * (1 + 1e-12) / unique - 1);
    const double end = ln(greater(last * (1 - 1e-12) / unique - 1, 1e-13));
    const double single_from = -ln(lesser(beta_, alpha_ + hooks_.law.kappa + hooks_.law.delta));
    for (Probe before{start, falling(start)}; before.at < end;) {
      const double stride = before.at < single_from ? greater(0.5, -0.4 * before.at) : greater(4, before.at);
      const double next = lesser(before.at + stride, end);
      const Probe after{next, falling(next)};
      if (before.value > 0 && !(after.value > 0))
        consider(at(tokens(crossing(falling, before, after, 1e-11))).run);
      if (before.at >= single_from && !(after.value > 0)) return;
      before = after;
    }
  }

  Hooks<OverfitLaw> hooks_;
  Limits limits_;
  double product_;
  double alpha_ = hooks_.base.law.alpha, beta_ = hooks_.base.law.beta, log_kappa_ = ln(hooks_.law.kappa);
  double log_model_ = ln(alpha_ * hooks_.base.law.A), log_data_ = ln(beta_ * hooks_.base.law.B);
  double log_penalty_ = ln(hooks_.law.P) + hooks_.minus_kappa_gamma.value * ln(limits_.unique);
  Choice best_{};
  double best_loss_ = unlimited;
};

constexpr Choice solved_run(const Hooks<OverfitLaw>& hooks, const Limits& limits, double product) {
  const double last = limits.tokens_within(product);
  if (hooks.law.P < DBL_MIN || last <= limits.unique) return solved_run(hooks.base, limits, product);
  RepeatSearch search(hooks, limits, product);
  if (limits.least_tokens() <= limits.unique) {
    Limits one_epoch = limits;
    one_epoch.most_tokens = limits.unique;
    const Choice once = solved_run(hooks.base, one_epoch, product);
    // Where even Chinchilla would not repeat, a penalty on repeats changes nothing.
    if (once.tokens < limits.unique) return once;
    search.consider(once);
  }
  search.scan(lesser(greater(limits.unique, limits.least_tokens()), last), last);
  return search.best();
}

DATAWALL_END_DETAIL
