// Arguments that are a contiguous range, or one number for all.
#pragma once

#include <array>
#include <iterator>
#include <vector>

#include "error.hpp"

namespace datawall {

/// A pointer with a length, for any argument that takes a range: `Span{pointer, length}`.
template <class T>
struct Span {
  T* pointer;
  std::size_t length;

  template <class Length>
  DATAWALL_MEMBER constexpr Span(T* first, Length count)
      : pointer(first), length(static_cast<std::size_t>(count)) {}
  DATAWALL_NODISCARD DATAWALL_MEMBER constexpr T* data() const { return pointer; }
  DATAWALL_NODISCARD DATAWALL_MEMBER constexpr std::size_t size() const { return length; }
  DATAWALL_NODISCARD DATAWALL_MEMBER constexpr T* begin() const { return pointer; }
  DATAWALL_NODISCARD DATAWALL_MEMBER constexpr T* end() const { return pointer + length; }
  DATAWALL_MEMBER constexpr T& operator[](std::size_t i) const { return pointer[i]; }
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

template <class Range>
DATAWALL_INLINE constexpr auto span_of(Range& range) {
  const auto span = Span{std::data(range), std::size(range)};
  require(span.length <= ~std::size_t{0} >> 4, "a range's length is negative or too large");
  require(span.pointer != nullptr || span.length == 0, "a range of {} elements has a null pointer",
          static_cast<double>(span.length));
  return span;
}

/// A T for each element of a range: in a std::array if their number is fixed, so that it is constexpr.
template <class T, class Element, std::size_t size>
constexpr std::array<T, size> one_each(const std::array<Element, size>& /*range*/) {
  return {};
}
template <class T, class Element, std::size_t size>
constexpr std::array<T, size> one_each(const Element (&/*range*/)[size]) {
  return {};
}
template <class T, class Range>
std::vector<T> one_each(const Range& range) {
  return std::vector<T>(std::size(range));
}
template <class T, class Range>
using OneEach = decltype(one_each<T>(std::declval<const Range&>()));

/// A range as a Span of constants, and a number as a double.
template <class Argument>
DATAWALL_INLINE auto input_of(const Argument& argument) {
  if constexpr (std::is_arithmetic_v<Argument>) {
    return widened(argument);
  } else {
    const auto span = span_of(argument);
    using Element = std::remove_reference_t<decltype(span[0])>;
    static_assert(std::is_arithmetic_v<Element>, "datawall: an input must be a number or a range of numbers");
    return Span<const Element>{span.pointer, span.length};
  }
}

template <class Range>
DATAWALL_INLINE auto output_of(Range& range) {
  const auto span = span_of(range);
  static_assert(
      std::is_same_v<decltype(span.pointer), double*> || std::is_same_v<decltype(span.pointer), float*>,
      "datawall: out must be a writable range of float or double");
  return span;
}

DATAWALL_INLINE double element(double number, std::size_t /*index*/) { return number; }
template <class T>
DATAWALL_INLINE T element(Span<const T> range, std::size_t index) {
  return range[index];
}

/// One field of each of a range of structs.
template <class Struct, class T>
struct FieldOf {
  const Struct* structs;
  T Struct::*field;

  DATAWALL_INLINE T operator[](std::size_t index) const { return structs[index].*field; }
};
template <class Struct, class T>
DATAWALL_INLINE T element(FieldOf<Struct, T> range, std::size_t index) {
  return range[index];
}

template <class T, class U>
DATAWALL_INLINE bool overlap(Span<T> a, Span<U> b) {
  const auto address = [](const void* pointer)
                           DATAWALL_MEMBER { return reinterpret_cast<std::uintptr_t>(pointer); };
  return address(a.begin()) < address(b.end()) && address(b.begin()) < address(a.end());
}

/// Lengths must agree, and `out` may be an input itself but not a shifted part of one.
template <class Input, class T>
DATAWALL_INLINE void check_against([[maybe_unused]] Input input, [[maybe_unused]] Span<T> out,
                                   [[maybe_unused]] const char* wrong_length) {
  if constexpr (!std::is_same_v<Input, double>) {
    require(input.length == out.length, wrong_length, static_cast<double>(input.length),
            static_cast<double>(out.length));
    const bool in_place =
        std::is_same_v<Input, Span<const T>> && static_cast<const void*>(input.pointer) == out.pointer;
    require(in_place || !overlap(input, out),
            "out partly overlaps an input: it must be the same array or apart");
  }
}

DATAWALL_END_DETAIL
