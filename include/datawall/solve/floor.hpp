// The lowest loss that a corpus allows.
#pragma once

#include "plans.hpp"

DATAWALL_BEGIN

/// The lowest loss that runs on this corpus reach or tend to, with unlimited parameters and epochs.
template <class Law, class U>
DATAWALL_NODISCARD constexpr detail::Real<U> loss_floor(const Law& law, U unique) {
  const auto hooks = detail::checked_law(law);
  const double corpus = detail::checked_corpus(detail::widened(unique));
  if constexpr (decltype(hooks)::has_floor) {
    return detail::narrowed<detail::Real<U>>(hooks.floor(corpus));
  } else {
    const detail::Limits none{corpus, detail::most_count, detail::least_count, detail::most_count, 0, 0};
    return detail::narrowed<detail::Real<U>>(
        detail::checked_loss(detail::best_plan(hooks, none, detail::any_budget).loss));
  }
}

DATAWALL_END
