// The tables of exp and log, which the compiler works out.
#pragma once

#include "../core/number.hpp"
#include "series.hpp"

DATAWALL_BEGIN_DETAIL

/// A sum that keeps what rounding took from it.
struct LongSum {
  double head, tail;

  /// `large` is at most the sum so far, and `small` is too small for its rounding to matter.
  constexpr void add(double large, double small) {
    const double before = head;
    head += large;
    const double taken = head - before, lost = large - taken;
    tail += lost + small;
  }
};

/// Two numbers for each of the n = 2^Bits steps of an octave. They are side by side, for one load. With 4
/// bits they are a column each, for AVX-512 to keep in registers.
template <class T, int Bits>
struct Tables : Series<T, Bits> {
  static constexpr int n = 1 << Bits, apart = Bits == 4 ? 1 : 2, second = Bits == 4 ? n : 1;
  alignas(64) T exp_rows[2 * n]{};  ///< 2^(j/n), and the relative error of its rounding
  alignas(64) T log_rows[2 * n]{};  ///< 1/c and log2(c), for the centre c = 1 + (j + 1/2)/n
  double power_steps[16]{};  ///< with 4 bits: log2(c) again, for the c whose reciprocal is exactly that above

  constexpr Tables() {
    constexpr double growth = 0x1.63daap-8, rest_of_growth = -6.984869842400666e-11;  // 2^(1/128) - 1
    constexpr double rest_of_log2e = 2.0355273740931033e-17;
    LongSum power{1, 0};  // 2^(i/128)
    for (int i = 0; i < 128 && Bits > 0; ++i) {
      const double rounded = static_cast<T>(power.head + power.tail), lost = power.head - rounded;
      if (i * n % 128 == 0) set(exp_rows, i * n / 128, rounded, (lost + power.tail) / rounded);
      const double top = static_cast<float>(power.head), bottom = power.head - top;  // top * growth is exact
      power.add(top * growth, (bottom + power.tail) * (growth + rest_of_growth) + top * rest_of_growth);
    }
    LongSum log{0, 0};  // log2(c)
    for (int i = 1; i < 256 && Bits > 0; ++i) {
      const double c = 1 + i / 256.0, s = 1.0 / (2 * i + 511);  // ln(c) has grown by 2 atanh(s)
      log.add(2 * log2e / (2 * i + 511), 2 * s * (rest_of_log2e + log2e * s * s * (1. / 3 + s * s / 5)));
      if (i * n % 256 != 128) continue;
      const int j = i * n / 256;
      set(log_rows, j, 1 / c, log.head + log.tail);
      if constexpr (Bits == 4) {
        const double top = static_cast<float>(1 / c), bottom = log_rows[j] - top, excess = top * c - 1;
        power_steps[j] = log.head + (log.tail - log2e * (excess + bottom * c));
      }
    }
  }

  static constexpr void set(T (&rows)[2 * n], int j, double a, double b) {
    const int first = j * apart;
    rows[first] = static_cast<T>(a), rows[first + second] = static_cast<T>(b);
  }
};

template <class T, int Bits>
inline constexpr Tables<T, Bits> tables{};

#ifdef __CUDACC__  // a CUDA kernel cannot read the host's tables
template <class T, int Bits>
__device__ constexpr Tables<T, Bits> device_tables{};
#endif
#ifdef __CUDA_ARCH__
namespace scalar {
template <class T, int Bits>
constexpr const auto& tables = device_tables<T, Bits>;
}
#endif

DATAWALL_END_DETAIL
