// Whether the runs vary enough to determine the constants that are free.
#pragma once

#include "descent.hpp"

DATAWALL_BEGIN_DETAIL

/// How many different values `of(run)` takes, counting no further than `enough`. Values within 0.1% are the
/// same, and 0 is no value.
template <class Of>
double variety(const std::vector<Observation>& rows, double enough, Of of) {
  std::vector<double> seen;
  for (std::size_t i = 0; i < rows.size() && static_cast<double>(seen.size()) < enough; ++i) {
    const double value = of(rows[i].run);
    const auto same = [&](double other) { return magnitude(other - value) < 1e-3 * value; };
    if (value > 0 && std::none_of(seen.begin(), seen.end(), same)) seen.push_back(value);
  }
  return static_cast<double>(seen.size());
}

/// Refuses runs that cannot determine the law. An exponent of the penalty that they say nothing about, such
/// as gamma with one corpus, is pinned instead.
template <class Law>
void check_coverage(const std::vector<Observation>& rows, Descent<Law>& descent) {
  auto& free = descent.free;
  const auto count = [&](std::initializer_list<std::size_t> constants) {
    return static_cast<double>(
        std::count_if(constants.begin(), constants.end(), [&](std::size_t i) { return free[i]; }));
  };
  require(!rows.empty(), "too few runs: there are none");
  if constexpr (!std::is_same_v<Law, Chinchilla>) {
    const auto repeating = [&](auto of) {
      return variety(rows, 2,
                     [&](const Run& run) { return run.tokens > 1.01 * run.unique_tokens ? of(run) : 0; });
    };
    const double epoch_counts = repeating([](const Run& run) { return run.tokens / run.unique_tokens; });
    constexpr std::size_t cost = std::is_same_v<Law, DecayLaw> ? Field::data_decay : Field::P;
    require(!free[cost] || epoch_counts > 0,
            "no run repeats its data, so nothing determines the cost of repetition");
    if constexpr (std::is_same_v<Law, OverfitLaw>) {
      if (epoch_counts < 2) free[Field::delta] = free[Field::delta] && !free[Field::P];
      if (repeating([](const Run& run) { return run.params; }) < 2)
        free[Field::kappa] = free[Field::kappa] && !free[Field::P];
      if (repeating([](const Run& run) { return run.unique_tokens; }) < 2)
        free[Field::gamma] = free[Field::gamma] && !free[Field::P];
    }
  }

  double different = 1;
  for (std::size_t i = 1; i < rows.size(); ++i)
    different += key_of(rows[i].run) != key_of(rows[i - 1].run) ? 1 : 0;
  const auto moving = static_cast<double>(std::count(free.begin(), free.end(), true));
  require(different > moving, "too few runs: {} free constants need at least {} different runs, not {}",
          moving, moving + 1, different);

  // A term needs a level for each of its free constants, and one more to tell it from E.
  const double shared = descent.tied ? count({Field::alpha}) : 0;
  const double for_model = count({Field::A, Field::alpha}) - shared;
  const double for_data = count({Field::B, Field::beta});
  const double for_floor = count({Field::E});
  const double sizes = variety(rows, 3, [](const Run& run) { return run.params; });
  const double lengths = variety(rows, 3, [](const Run& run) { return run.tokens; });
  require(for_model == 0 || sizes >= for_model + for_floor,
          "too few model sizes: the runs have {}, and need at least {}", sizes, for_model + for_floor);
  require(for_data == 0 || lengths >= for_data + for_floor,
          "too few token counts: the runs have {}, and need at least {}", lengths, for_data + for_floor);
  require(!free[Field::A] || !free[Field::B] ||
              variety(rows, 2, [](const Run& run) { return run.tokens / run.params; }) > 1,
          "every run has {} tokens per parameter, so nothing tells the effect of size from that of data",
          rows[0].run.tokens / rows[0].run.params);
}

DATAWALL_END_DETAIL
