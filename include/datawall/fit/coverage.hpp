// Whether the runs vary enough to determine the constants that are free.
#pragma once

#include "starts.hpp"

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

/// Whether the tokens per parameter span less than a factor of 2.
template <class Rows>
bool is_nearly_one_ratio(const Rows& rows) {
  double least = unlimited;
  double most = 0;
  for (const Observation& row : rows) {
    least = lesser(least, row.run.tokens / row.run.params);
    most = greater(most, row.run.tokens / row.run.params);
  }
  return most < 2 * least;
}

/// For each constant: whether it moves any run's loss, and whether in a way that the constants before it
/// cannot.
struct Bearing {
  bool moves, is_distinct;
};

/// From the curvature at a few random points, by Gaussian elimination.
template <std::size_t room>
std::array<Bearing, room> bearings(const Descent<room>& descent, const Sample<room>& sample,
                                   const Point<room>& held) {
  const std::size_t size = descent.size;
  std::array<Bearing, room> found{};
  Random random(1);
  for (int trial = 0; trial < 8; ++trial) {
    const Sums<room> sums = sample.sums(random_start(descent, sample, held, random), 1e9);
    auto left = sums.inner;
    bool all_distinct = true;
    for (std::size_t i = 0; i < size; ++i) {
      if (!descent.free[i] || !descent.model->rests_on_runs(i)) continue;
      const bool moves = is_within(sums.inner[i][i], 1e-200, 1e200);
      const bool is_distinct = moves && left[i][i] > 1e-11 * sums.inner[i][i];
      found[i] = {found[i].moves || moves, found[i].is_distinct || is_distinct};
      all_distinct = all_distinct && found[i].is_distinct;
      for (std::size_t row = i + 1; is_distinct && row < size; ++row) {
        for (std::size_t column = i + 1; column < size; ++column)
          left[row][column] -= left[row][i] / left[i][i] * left[i][column];
      }
    }
    if (all_distinct) break;
  }
  return found;
}

/// Refuses to fit a constant that would matter only if the runs repeated their data.
template <std::size_t room>
void check_repetition(std::vector<Observation> rows, const Descent<room>& descent, const Point<room>& held) {
  if (std::any_of(rows.begin(), rows.end(), [](const Observation& row) { return repeats_data(row.run); }))
    return;
  const auto at_epochs = [&](double epochs) {
    for (Observation& row : rows) row.run.unique_tokens = row.run.tokens / epochs;
    return bearings(descent, Sample<room>(*descent.model, thinned(rows)), held);
  };
  const auto once = at_epochs(1);
  const auto repeated = at_epochs(2);
  for (std::size_t i = 0; i < descent.size; ++i) {
    require(once[i].moves || !repeated[i].moves,
            "no run repeats its data, so nothing determines the cost of repetition");
  }
}

/// Refuses runs that cannot determine the law. It knows the two terms by their usual names. A constant that
/// only does what earlier ones do, such as the exponent of a corpus that never changes, is pinned instead.
template <std::size_t room>
void check_coverage(const std::vector<Observation>& rows, const Sample<room>& sample, Descent<room>& descent,
                    const Point<room>& held) {
  check_repetition(rows, descent, held);
  const std::size_t size = descent.size;
  auto& free = descent.free;
  const auto found = bearings(descent, sample, held);
  const auto count = [&](std::initializer_list<const char*> names) {
    return static_cast<double>(std::count_if(names.begin(), names.end(), [&](const char* name) {
      const std::size_t i = place_of(descent.model->ranges, name);
      return i < size && descent.model->rests_on_runs(i);
    }));
  };
  const double for_model = count({"A", "alpha"}) - (descent.model->follower < size ? count({"alpha"}) : 0);
  const double for_data = count({"B", "beta"});
  const double for_floor = count({"E"});

  double different = 1;
  for (std::size_t i = 1; i < rows.size(); ++i)
    different += key_of(rows[i].run) != key_of(rows[i - 1].run) ? 1 : 0;
  // With fewer runs than constants, the last of them cannot be distinct, and that says nothing about them.
  for (std::size_t i = 0, earlier = 0; i < size && static_cast<double>(earlier) < different; ++i) {
    if (found[i].moves && !found[i].is_distinct) free[i] = false;
    earlier += free[i] && descent.model->rests_on_runs(i) ? 1U : 0U;
  }
  double moving = 0;
  for (std::size_t i = 0; i < size; ++i) moving += free[i] && descent.model->rests_on_runs(i) ? 1 : 0;
  require(different > moving, "too few runs: {} free constants need at least {} different runs, not {}",
          moving, moving + 1, different);

  // A term needs a level for each of its free constants, and one more to tell it from E.
  const double sizes = variety(rows, 3, [](const Run& run) { return run.params; });
  const double lengths = variety(rows, 3, [](const Run& run) { return run.tokens; });
  require(for_model == 0 || sizes >= for_model + for_floor,
          "too few model sizes: the runs have {}, and need at least {}", sizes, for_model + for_floor);
  require(for_data == 0 || lengths >= for_data + for_floor,
          "too few token counts: the runs have {}, and need at least {}", lengths, for_data + for_floor);
  require(
      count({"A", "B"}) < 2 || variety(rows, 2, [](const Run& run) { return run.tokens / run.params; }) > 1,
      "every run has {} tokens per parameter, so nothing tells the effect of size from that of data",
      rows[0].run.tokens / rows[0].run.params);
}

DATAWALL_END_DETAIL
