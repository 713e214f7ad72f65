// One law, a contiguous range of laws, or a Calibration, taken alike.
#pragma once

#include "../core/ranges.hpp"
#include "../hooks/own.hpp"
#include "../hooks/published.hpp"

DATAWALL_BEGIN_DETAIL

template <class T, class = void>
inline constexpr bool is_range = false;
template <class T>
inline constexpr bool is_range<T, std::void_t<decltype(std::data(std::declval<const T&>()))>> = !is_law<T>;

template <class T, class = void>
inline constexpr bool is_calibration = false;
template <class T>
inline constexpr bool is_calibration<T, std::void_t<decltype(T::laws), decltype(T::unit)>> = !is_law<T>;

/// The laws, checked, in a std::array if their number is fixed and else in a std::vector.
template <class Laws>
constexpr auto checked_laws(const Laws& laws) {
  if constexpr (is_calibration<Laws>) {
    return checked_laws(laws.laws);
  } else if constexpr (is_range<Laws>) {
    require(std::size(laws) > 0, "there must be at least one law");
    auto each = one_each<LawOf<std::decay_t<decltype(*std::data(laws))>>>(laws);
    for (std::size_t i = 0; i < each.size(); ++i) each[i] = checked_law(std::data(laws)[i]).law;
    return each;
  } else {
    return std::array<LawOf<Laws>, 1>{checked_law(laws).law};
  }
}

/// One nat, in the unit of these laws' losses.
template <class Laws>
constexpr double unit_of([[maybe_unused]] const Laws& laws) {
  if constexpr (is_calibration<Laws>) {
    return laws.unit;
  } else {
    return 1;
  }
}

/// The highest value of `of(law)`, which is 0 or more.
template <class Laws, class Of>
constexpr double highest(const Laws& laws, Of of) {
  double most = 0;
  for (const auto& law : checked_laws(laws)) most = greater(most, of(law));
  return most;
}

DATAWALL_END_DETAIL
