// The point at which two falling powers balance, when the product of their counts is fixed.
#pragma once

#include "scalar.hpp"

DATAWALL_BEGIN_DETAIL

/// A/N'^alpha + B/D'^beta on one corpus. A count that never saturates has a fresh part of `never`.
struct Balance {
  static constexpr double never = 1e100;
  double alpha, beta;
  double log_ratio;  ///< ln(beta B / alpha A)
  double served;     ///< inference tokens, as training tokens of the same cost
  double fresh_tokens = never, fresh_params = never, data_decay = 1, param_decay = 1;
  double log_fresh_product = 1000;  ///< ln(N D) at which both counts start to saturate
  double log_saturated_ratio = 0;   ///< ln(D/N) at which they saturate alike
  double tolerance = 1e-4;          ///< a step in ln D under this is the last
};

namespace scalar {
#define DATAWALL_KERNEL DATAWALL_INLINE constexpr
#include "balance.inc"
#undef DATAWALL_KERNEL
}  // namespace scalar

DATAWALL_END_DETAIL
