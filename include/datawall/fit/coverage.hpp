// Whether the runs vary enough to determine the constants that are free.
#pragma once

#include "search.hpp"

DATAWALL_BEGIN_DETAIL

/// How many levels `of(run)` takes, up to 3. A level spans a factor of `apart`.
template <class Of>
double levels(const std::vector<Observation>& rows, Of of, double apart = 1.001) {
  double least = 0;
  for (int count = 0; count < 3; ++count) {
    double next = unlimited;
    for (const Observation& row : rows) next = of(row.run) < least ? next : lesser(next, of(row.run));
    if (is_unlimited(next)) return count;
    least = apart * next;
  }
  return 3;
}

inline double tokens_per_param(const Run& run) { return run.tokens / run.params; }

/// What a constant does to the runs' losses: nothing, only what the constants before it can do, or more.
enum class Bearing { none, redundant, distinct };

/// From the curvature at a few random points, by Gaussian elimination.
template <std::size_t room>
std::array<Bearing, room> bearings(const Descent<room>& descent, const Sample<room>& sample) {
  std::array<Bearing, room> found{};
  Random random(1);
  bool are_distinct = false;
  for (int trial = 0; trial < 8 && !are_distinct; ++trial) {
    const auto curvature =
        sample.sums(random_start(descent, sample, descent.model->start, random), 1e9).inner;
    auto left = curvature;
    are_distinct = true;
    for (std::size_t i = 0; i < descent.size; ++i) {
      if (!descent.model->rests_on_runs(i)) continue;
      const bool moves = is_within(curvature[i][i], 1e-200, 1e200);
      const bool is_distinct = moves && left[i][i] > 1e-11 * curvature[i][i];
      if (moves) found[i] = (std::max)(found[i], is_distinct ? Bearing::distinct : Bearing::redundant);
      are_distinct = are_distinct && found[i] == Bearing::distinct;
      if (is_distinct) eliminate(left, i, descent.size);
    }
  }
  return found;
}

/// Refuses sorted runs that cannot determine the law. It knows the two terms by their usual names. A
/// redundant constant, such as the exponent of a corpus that never changes, is held instead.
template <std::size_t room>
void check_coverage(const std::vector<Observation>& rows, const Sample<room>& sample,
                    Descent<room>& descent) {
  const Model<room>& model = *descent.model;
  if (std::none_of(rows.begin(), rows.end(), [](const Observation& row) { return repeats_data(row.run); })) {
    auto idle_at = [&, some = thinned(rows)](double epochs) mutable {
      for (Observation& row : some) row.run.unique_tokens = row.run.tokens / epochs;
      const auto each = bearings(descent, Sample<room>(model, some));
      return std::count(each.begin(), each.end(), Bearing::none);
    };
    require(idle_at(1) <= idle_at(2),
            "no run repeats its data, so nothing determines the cost of repetition");
  }
  const auto found = bearings(descent, sample);
  double different = 1;
  for (std::size_t i = 1; i < rows.size(); ++i)
    different += inputs_of(rows[i].run) != inputs_of(rows[i - 1].run) ? 1 : 0;
  double moving = 0;
  for (std::size_t i = 0; i < model.size; ++i) {
    // With fewer runs than constants, the last of them cannot be distinct, and that says nothing about them.
    if (found[i] == Bearing::redundant && moving < different) descent.free[i] = false;
    moving += descent.free[i] && model.rests_on_runs(i) ? 1 : 0;
  }
  require(different > moving, "too few runs: {} free constants need at least {} different runs, not {}",
          moving, moving + 1, different);

  // A term needs a level for each of its free constants, and one more to tell it from E.
  const auto count = [&](const char* name) {
    return model.rests_on_runs(place_of(model.ranges, name)) ? 1 : 0;
  };
  const double for_model = count("A") + (model.follower < model.size ? 0 : count("alpha"));
  const double for_data = count("B") + count("beta");
  const double sizes = levels(rows, [](const Run& run) { return run.params; });
  const double lengths = levels(rows, [](const Run& run) { return run.tokens; });
  require(for_model == 0 || sizes >= for_model + count("E"),
          "too few model sizes: the runs have {}, and need at least {}", sizes, for_model + count("E"));
  require(for_data == 0 || lengths >= for_data + count("E"),
          "too few token counts: the runs have {}, and need at least {}", lengths, for_data + count("E"));
  require(count("A") + count("B") < 2 || levels(rows, tokens_per_param) > 1,
          "every run has {} tokens per parameter, so nothing tells the effect of size from that of data",
          tokens_per_param(rows[0].run));
}

DATAWALL_END_DETAIL
