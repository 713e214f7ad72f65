// What to change about a given run.
#pragma once

#include "../formula/sloped.hpp"
#include "../law.hpp"

namespace datawall {

enum class Investment { more_epochs, more_params, fresh_data };

/// The loss that one more FLOP takes off, by where it goes. Negative where it does harm.
struct NextFlop {
  double more_epochs{}, more_params{}, fresh_data{};
  Investment best{};
};

}  // namespace datawall

DATAWALL_BEGIN

/// Whether the next FLOP is best spent on the same data again, a larger model, or tokens not yet in the
/// corpus. Within the first epoch, more tokens are fresh data. Where the loss rises vertically, as R^0.5 does
/// at exactly one epoch, the gain is minus `unlimited`.
template <class Law>
[[gnu::flatten]] DATAWALL_NODISCARD DATAWALL_INLINE constexpr NextFlop next_flop(const Law& law,
                                                                                 const Run& run) {
  const auto hooks = detail::checked_law(law);
  const Run valid = detail::checked(run);
  hooks.check_seen(detail::lesser(valid.unique_tokens, valid.tokens), detail::no_index);
  using X = detail::Sloped<0, 1, 2>;  // one more repeated token, parameter and fresh token
  const X tokens(valid.tokens, 1.0, 0.0, 1.0);
  const X seen = X::smaller({valid.unique_tokens, 0.0, 0.0, 1.0}, tokens);
  const X reached = hooks.law.loss(X(valid.params, 0.0, 1.0, 0.0), seen, tokens);
  detail::checked_loss(reached.value);
  const auto gain = [](double slope, double flops) {
    detail::require(!detail::is_nan(slope), "the law has no slope at this run");
    return detail::magnitude(slope) < 1e120 ? (0 - slope) / flops : slope > 0 ? -unlimited : unlimited;
  };
  NextFlop next{gain(reached.slopes[0], 6 * run.params), gain(reached.slopes[1], 6 * run.tokens),
                gain(reached.slopes[2], 6 * run.params), Investment::fresh_data};
  if (next.more_epochs > next.fresh_data) next.best = Investment::more_epochs;
  if (next.more_params > detail::greater(next.more_epochs, next.fresh_data))
    next.best = Investment::more_params;
  return next;
}

/// The nats that the run loses to repetition's harm; 0 for a law that has none. Under a law of your own, it
/// is what the same model would gain by the best earlier stop, from the end of the first epoch on.
/// Under several laws, it is the highest.
template <class Laws>
DATAWALL_NODISCARD constexpr double overfitting(const Laws& laws, const Run& run) {
  using namespace detail;
  return highest(laws, [&](const auto& law) -> double {
    [[maybe_unused]] const double reached = loss(law, run);
    if (is_fresh(run.unique_tokens, run.tokens)) return 0;
    if constexpr (decltype(checked_law(law))::has_harm) {
      return checked_law(law).harm(run.params, run.unique_tokens, run.tokens);
    } else {
      const Limits earlier{run.unique_tokens, run.tokens, run.params, run.params, 0, 0, run.unique_tokens};
      const double gain = reached - best_plan(checked_law(law), earlier, any_budget).loss;
      return gain > search_slack * reached ? gain : 0;
    }
  });
}

/// The run's compute, less what the same model would need to reach the same loss on fresh data.
template <class Law>
DATAWALL_NODISCARD constexpr double wasted_flops(const Law& law, const Run& run) {
  const double reached = loss(law, run);
  const auto hooks = detail::checked_law(law);
  const auto over = [&](double tokens) { return hooks.loss(run.params, unlimited, tokens) - reached; };
  if (detail::is_fresh(run.unique_tokens, run.tokens) || over(run.tokens) >= 0) return 0;
  // Going back from the run's own tokens, the first count that falls short.
  const auto ahead = [&](double log_cut) { return -over(run.tokens * detail::exp_of(-log_cut)); };
  const double log_cut = detail::first_reaching(ahead, 0, detail::ln(run.tokens / detail::least_count));
  return training_flops(run) * (1 - detail::exp_of(-log_cut));
}

DATAWALL_END
