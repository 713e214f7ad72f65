// A seed gives the same resamples on every compiler, standard library and processor.
#include <datawall/fit.hpp>

#include "support/checks.hpp"

namespace {

/// Its fit is the median of the losses.
template <class C = double>
struct Level {
  C level;

  template <class X>
  constexpr X loss(X params, X /*unique*/, X /*tokens*/) const {
    return level + 0 * params;
  }
  template <class F>
  constexpr void constants(F&& each) {
    each("level", level, 1, 20);
  }
};

/// Of 16 resamples of the losses 2 to 10.
std::vector<long> medians(std::uint64_t seed, bool reversed = false) {
  std::vector<dw::Observation> runs;
  for (int loss = 2; loss <= 10; ++loss) runs.push_back({{1e7 * loss, 1e9, 1e9}, 1.0 * loss});
  if (reversed) std::reverse(runs.begin(), runs.end());
  std::vector<long> found;
  for (const auto& law : dw::bootstrap(runs, dw::fit_law<Level<>>(runs), 16, seed).laws)
    found.push_back(std::lround(law.level));
  return found;
}

}  // namespace

// From Python's integers: with z the stream of SplitMix64, whose first value for the seed 1234567 is
// 6457827717110365317, each is sorted(2 + next(z) * 9 // 2**64 for _ in range(9))[4].
TEST_CASE("a seed gives the same resamples everywhere, in any order of the runs") {
  CHECK(medians(0) == std::vector<long>{4, 6, 7, 5, 4, 5, 8, 6, 8, 5, 6, 6, 5, 7, 6, 6});
  CHECK(medians(1234567) == std::vector<long>{5, 5, 7, 8, 5, 7, 6, 7, 8, 6, 6, 6, 6, 5, 4, 9});
  CHECK(medians(UINT64_MAX, true) == std::vector<long>{8, 3, 5, 6, 5, 8, 5, 8, 7, 6, 4, 4, 7, 7, 5, 8});
}
