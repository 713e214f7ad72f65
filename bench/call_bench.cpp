#include <benchmark/benchmark.h>

#include <vector>

#include "calls.hpp"
#include "race.hpp"
#include "support/random.hpp"

void bench::enter_call_races() {
  each_call([](const std::string& name, auto call) {
    enter("Call: " + name, "datawall", 1000, [call]() -> Work {
      testing::Random random(4);
      std::vector<double> inputs(1000);
      for (double& x : inputs) x = random.scale(1, 1000);
      return [call, inputs] {
        for (const double x : inputs) benchmark::DoNotOptimize(call(x));
      };
    });
  });
}
