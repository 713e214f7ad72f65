// Lovelace et al. 2026, arXiv 2605.01640. Chinchilla's law, plus a penalty that grows with the repeats.
#pragma once

#include "../solve/roots.hpp"
#include "chinchilla.hpp"

namespace datawall {

template <class C = double>
struct BasicOverfitLaw {
  BasicChinchilla<C> chinchilla{};
  C P{};
  C delta = 1, kappa = 1, gamma = 1;

  /// L = E + A/N^alpha + B/D^beta + P R^delta (N/U^gamma)^kappa
  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    const X repeats = (tokens - unique) / unique;
    const X penalty =
        P * math::power(repeats, delta) * math::power(params / math::power(unique, gamma), kappa);
    return chinchilla.loss(params, unique, tokens) + penalty;
  }

  template <class F>
  constexpr void constants(F&& each) {
    chinchilla.constants(each);
    each("P", P, 0, 1e45), each("delta", delta, 0.01, 5), each("kappa", kappa, 0.01, 5),
        each("gamma", gamma, 0, 3);
  }
};
using OverfitLaw = BasicOverfitLaw<>;

}  // namespace datawall

// The rest is for speed and for exact plans.
DATAWALL_BEGIN_DETAIL

template <>
struct Hooks<OverfitLaw> : ByFormula<OverfitLaw> {
  static constexpr bool has_solver = true, has_harm = true, has_sides = true, has_factors = true;
  template <class Out>
  static constexpr std::size_t longest_singly = Hooks<Chinchilla>::longest_singly<Out>;
  static constexpr const char* name = "datawall::OverfitLaw";
  static constexpr std::size_t nested = size_of<Chinchilla>;
  Hooks<Chinchilla> base;
  bool linear;
  Log2<double> log_P;
  Exponent<double> delta, kappa, minus_kappa_gamma;

  DATAWALL_INLINE constexpr explicit Hooks(const OverfitLaw& given)
      : ByFormula{given},
        base(given.chinchilla),
        linear(given.P < DBL_MIN ||
               (is_same(given.delta, 1) && is_same(given.kappa, 1) && is_same(given.gamma, 1))),
        log_P(scalar::log2_of(given.P)),
        delta(exponent(given.delta)),
        kappa(exponent(given.kappa)),
        minus_kappa_gamma(product(exponent(-given.kappa), given.gamma)) {}

  static DATAWALL_INLINE constexpr void check(const OverfitLaw& given, Rules& rules) {
    Hooks<Chinchilla>::check(given.chinchilla, rules);
    rules.require(is_zero_or_count(given.P), "P must be finite and 0 or more (at most 1e50), not {}",
                  given.P);
    rules.require(is_exponent(given.delta), "delta must be finite and above 0 (1e-6 to 100), not {}",
                  given.delta);
    rules.require(is_exponent(given.kappa), "kappa must be finite and above 0 (1e-6 to 100), not {}",
                  given.kappa);
    rules.require(is_within(given.gamma, 0, 100) || is_zero(given.gamma),
                  "gamma must be finite and 0 or more (at most 100), not {}", given.gamma);
  }

  DATAWALL_INLINE constexpr double harm(double params, double unique, double tokens) const {
    using namespace scalar;
    const double seen = lesser(unique, tokens);
    const double repeats = fenced(tokens - seen) / seen;
    if (linear) return repeats * law.P * (params / seen);
    const auto size = plus(times(log2_of(params), kappa), times(log2_of(seen), minus_kappa_gamma));
    return if_less(0, repeats,
                   exp2_of(plus(plus(times(log2_of(greater(repeats, DBL_MIN)), delta), size), log_P)), 0);
  }

  template <class Result = double>
  DATAWALL_INLINE constexpr double loss(double params, double unique, double tokens) const {
    const double penalty = harm(params, unique, tokens);
    return base.loss<Result>(params, unique, tokens) + penalty;
  }

  constexpr const Hooks<Chinchilla>& fresh() const { return base; }

  /// The factor is the penalty at two epochs, where R is 1.
  constexpr Side row_side(double params, double unique) const {
    return {base.row_side(params, unique).term, unique > most_count ? 0 : harm(params, unique, 2 * unique)};
  }
  constexpr Side column_side(double unique, double tokens) const {
    const double repeats = tokens > unique ? (tokens - unique) / unique : 0;
    return {base.data_term(tokens), linear || repeats <= 0 ? repeats : power(repeats, delta)};
  }

  constexpr Choice best_run(const Limits& limits, double product) const;
};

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

constexpr Choice Hooks<OverfitLaw>::best_run(const Limits& limits, double product) const {
  const double last = limits.tokens_within(product);
  if (law.P < DBL_MIN || last <= limits.unique) return base.best_run(limits, product);
  RepeatSearch search(*this, limits, product);
  if (limits.least_tokens() <= limits.unique) {
    Limits one_epoch = limits;
    one_epoch.most_tokens = limits.unique;
    const Choice once = base.best_run(one_epoch, product);
    // Where even Chinchilla would not repeat, a penalty on repeats changes nothing.
    if (once.tokens < limits.unique) return once;
    search.consider(once);
  }
  search.scan(lesser(greater(limits.unique, limits.least_tokens()), last), last);
  return search.best();
}

DATAWALL_END_DETAIL
