// Races of one call, over a thousand random values of its argument.
#pragma once

#include <benchmark/benchmark.h>

#include <vector>

#include "race.hpp"
#include "support/random.hpp"

namespace bench {

inline std::vector<double> thousand_between(double low, double high, std::uint64_t seed) {
  testing::Random random(seed);
  std::vector<double> values(1000);
  for (double& value : values) value = random.scale(low, high);
  return values;
}

template <class Ask>
void enter_question(const std::string& race, const char* who, const std::vector<double>& values, Ask ask) {
  enter(race, who, values.size(), [=]() -> Work {
    return [=] {
      for (const double value : values) benchmark::DoNotOptimize(ask(value));
    };
  });
}

}  // namespace bench
