// The tables as scalar code reads them. A CUDA kernel cannot read the host's, so it gets copies.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tables.hpp"

DATAWALL_BEGIN_DETAIL
namespace scalar {

#ifdef __CUDACC__
template <class T, std::size_t size>
struct Copy {
  T values[size]{};

  constexpr explicit Copy(const T (&from)[size]) {
    for (std::size_t i = 0; i < size; ++i) values[i] = from[i];
  }
};

template <class T, std::size_t size, const T (&table)[size]>
__device__ constexpr Copy<T, size> on_device{table};
#endif

#ifdef __CUDA_ARCH__
template <class T, int Bits>
struct Tables {
  using Host = detail::Tables<T, Bits>;
#define DATAWALL_COPY(name) \
  static constexpr auto& name = on_device<T, std::extent_v<decltype(Host::name)>, Host::name>.values
  DATAWALL_COPY(exp_rows);
  DATAWALL_COPY(log_rows);
  DATAWALL_COPY(exp2_series);
  DATAWALL_COPY(expm1_series);
  DATAWALL_COPY(log2_series);
#undef DATAWALL_COPY
};
#else
using detail::Tables;
#endif

}  // namespace scalar
DATAWALL_END_DETAIL
