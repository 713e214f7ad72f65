// What the tests of batches share.
#pragma once

#include <algorithm>
#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <datawall/presets.hpp>
#include <limits>
#include <vector>

#include "checks.hpp"
#include "oracle.hpp"
#include "paths.hpp"
#include "random.hpp"

inline constexpr auto paper = dw::presets::muennighoff;
inline constexpr dw::DecayLaw uneven{dw::presets::hoffmann, 15.4, 5.3};

template <class T>
std::vector<T> counts(std::size_t size, std::uint64_t seed, double low = 1e7, double high = 1e12) {
  testing::Random random(seed);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(random.scale(low, high));
  return values;
}

/// The worst error of `out` against exact(i).
template <class Range, class Exact>
double worst(const Range& out, Exact exact) {
  double most = 0;
  for (std::size_t i = 0; i < out.size(); ++i) most = std::max(most, oracle::ulps(out[i], exact(i)));
  return most;
}
