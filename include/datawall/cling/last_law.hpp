// A compiler prepares a law once for a whole loop, and cling at every call. So one thread keeps the last one.
#pragma once

#include "../hooks/published.hpp"
#ifdef __CLING__
#include <thread>
DATAWALL_BEGIN_DETAIL

DATAWALL_INLINE const Hooks<DecayLaw>* kept_hooks(const DecayLaw& law) {
  static auto kept = std::make_pair(std::this_thread::get_id(), checked_hooks(law));
  if (kept.first != std::this_thread::get_id()) return nullptr;
  if (__builtin_memcmp(&kept.second.law, &law, sizeof law) != 0) kept.second = checked_hooks(law);
  return &kept.second;
}

template <class T>
constexpr T loss_of(const DecayLaw& law, T params, T unique, T tokens) {
  const Hooks<DecayLaw>* kept = DATAWALL_IS_CONSTANT() ? nullptr : kept_hooks(law);
  if (kept == nullptr) return loss_of<DecayLaw, T>(law, params, unique, tokens);
  return value_at<T>(no_index, *kept, params, unique, tokens);
}

DATAWALL_END_DETAIL
#endif
