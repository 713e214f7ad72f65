// next_flop against central differences of an oracle's loss.
#pragma once

#include <datawall/plan.hpp>

#include "checks.hpp"
#include "oracle.hpp"

namespace testing {

template <class Loss>
void check_slopes(const datawall::NextFlop& next, const datawall::Run& run, Loss loss) {
  const oracle::Wide n = run.params;
  const oracle::Wide u = run.unique_tokens;
  const oracle::Wide d = run.tokens;
  const auto gain = [&](oracle::Wide dn, oracle::Wide du, oracle::Wide dd) {
    return (loss(n - dn, u - du, d - dd) - loss(n + dn, u + du, d + dd)) / (12 * (dn * d + n * dd));
  };
  CHECK_NEAR(next.more_epochs, gain(0, 0, d * 1e-6), 1e-6);
  CHECK_NEAR(next.more_params, gain(n * 1e-6, 0, 0), 1e-6);
  CHECK_NEAR(next.fresh_data, gain(0, u * 1e-6, u * 1e-6), 1e-6);
}

}  // namespace testing
