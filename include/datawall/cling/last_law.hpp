// A compiler prepares a law once for a whole loop, and cling at every call. So one thread keeps the last one.
#pragma once

#include "../hooks/published.hpp"
#ifdef __CLING__
#include <thread>
DATAWALL_BEGIN_DETAIL

template <class T>
T loss_by_last_law(const DecayLaw& law, T params, T unique, T tokens) {
  static auto last = std::make_pair(std::this_thread::get_id(), checked_hooks(law));
  if (last.first != std::this_thread::get_id()) return loss_of<DecayLaw, T>(law, params, unique, tokens);
  if (__builtin_memcmp(&last.second.law, &law, sizeof law) != 0) last.second = checked_hooks(law);
  return value_at<T>(no_index, last.second, params, unique, tokens);
}

template <class T>
DATAWALL_INLINE constexpr T loss_of(const DecayLaw& law, T n, T u, T d) {
  return DATAWALL_IS_CONSTANT() ? loss_of<DecayLaw, T>(law, n, u, d) : loss_by_last_law(law, n, u, d);
}

DATAWALL_END_DETAIL
#endif
