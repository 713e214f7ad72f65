// What makes a type a law, and its constants as a list.
#pragma once

#include <array>
#include <utility>

#include "language.hpp"

DATAWALL_BEGIN_DETAIL

using TakesConstant = void (*)(const char* name, double& value, double low, double high);

template <class T, class = void>
inline constexpr bool is_law = false;
template <class T>
inline constexpr bool
    is_law<T, std::void_t<decltype(std::declval<T&>().constants(TakesConstant{})),
                          decltype(std::declval<const T&>().loss(Value{}, Value{}, Value{}))>> = true;

template <class T, class = void>
inline constexpr bool holds_law = false;
template <class T>
inline constexpr bool holds_law<T, std::void_t<decltype(T::law)>> = is_law<decltype(T::law)>;

/// Stands in for a type that is not a law, so that the compiler's first error is its only one.
template <class C = double>
struct StandIn {
  C level = 1;

  template <class X>
  constexpr X loss(X /*params*/, X /*unique*/, X /*tokens*/) const {
    return level;
  }
  template <class F>
  constexpr void constants(F&& each) {
    each("level", level, 1, 2);
  }
};

template <class T>
using LawOf = std::conditional_t<is_law<T>, T, StandIn<>>;

template <class T>
constexpr void refuse_as_law() {
  static_assert(!holds_law<T>, "datawall: this is not a law but holds one: pass its .law");
  static_assert(holds_law<T>,
                "datawall: this type is not a law: it needs the members loss(params, unique, tokens) const "
                "and constants(each)");
}

template <class T>
DATAWALL_INLINE constexpr std::conditional_t<is_law<T>, const T&, StandIn<>> as_law(
    [[maybe_unused]] const T& law) {
  if constexpr (is_law<T>) {
    return law;
  } else {
    if (!DATAWALL_IS_CONSTANT()) refuse_as_law<T>();
    return {};
  }
}

template <class Law>
constexpr std::size_t count_constants() {
  std::size_t count = 0;
  Law{}.constants([&](const char* /*name*/, double& /*value*/, double /*low*/, double /*high*/) { ++count; });
  return count;
}
template <class Law>
inline constexpr std::size_t size_of = count_constants<Law>();

/// A constant's name and value, with the range in which a fit looks for it.
struct Listed {
  const char* name;
  double value, low, high;
};

template <class Law>
constexpr std::array<Listed, size_of<Law>> constants_of(Law law) {
  std::array<Listed, size_of<Law>> list{};
  std::size_t i = 0;
  law.constants([&](const char* name, double& value, double low, double high) {
    list[i++] = {name, value, low, high};
  });
  return list;
}

/// The law with these constants, in the order of its list. They may be of any number type.
template <class Law, class Values>
constexpr Law with_constants(const Values& values) {
  Law law{};
  std::size_t i = 0;
  law.constants(
      [&](const char* /*name*/, auto& value, double /*low*/, double /*high*/) { value = values[i++]; });
  return law;
}

/// The same law with constants of type C.
template <class C, template <class> class Law>
Law<C> rebound(const Law<double>& /*law*/);

DATAWALL_END_DETAIL
