// Which runs to measure next: those that best tell the plausible final plans apart.
#pragma once

#include "../plan.hpp"
#include "calibration.hpp"

DATAWALL_BEGIN_DETAIL

/// The least that is worth training. A smaller model is nearly all vocabulary matrix, and a shorter run has
/// under a thousand steps of 256 sequences of 1,024 tokens.
inline constexpr double least_pilot_params = 5e7, least_pilot_tokens = 2.5e8;

inline void check_pilot_count(long count) {
  require(count >= 1 && count <= 1000, "count must be from 1 to 1000, not {}", static_cast<double>(count));
}

template <class Law>
class Design {
 public:
  static constexpr std::size_t room = room_for<Law>;

  /// Near a minimum, the expected regret is in proportion to the variance of the gap between two plans, over
  /// that gap. The plans compared are the likeliest law's and each other law's.
  Design(const Calibration<Law>& known, const Budget& budget) : known_(known), budget_(budget) {
    const Plan best = plan(known.law, budget);
    const Point<room> at_best = slopes_of(known.law, best.run);
    for (const Law& law : known.laws) {
      const Run run = plan(law, budget).run;
      const double gap = magnitude(ln(loss(known.law, run) / best.loss)) + 1e-3;
      const Point<room> slopes = slopes_between(known.law, run, best.run);
      // A little weight on the plan's own loss decides when every law has the same plan.
      for (std::size_t i = 0; i < room; ++i) {
        for (std::size_t j = 0; j < room; ++j)
          stakes_[i][j] += slopes[i] * slopes[j] / gap + 0.1 * at_best[i] * at_best[j];
      }
    }
    // No pilot has to be larger or longer than the run that it is for.
    const double tokens = rounded(lesser(least_pilot_tokens, best.run.tokens));
    smallest_ = {rounded(lesser(least_pilot_params, best.run.params)), lesser(budget.unique_tokens, tokens),
                 tokens};
  }

  /// Up to `count` runs for `flops` in all, the costliest first.
  std::vector<Run> best_for(double flops, double count) const {
    const double least = training_flops(smallest_);
    require(flops >= least, "pilot_flops of {} pays for no pilot: the least is {} FLOPs, for {} parameters",
            flops, least, smallest_.params);
    count = lesser(std::floor(flops / least), count);
    // Each pilot gets the least, and a part of the rest. The parts span 30 times, to show how the loss
    // scales.
    const double rest = flops * (1 - 1e-9) - count * least;
    const auto part_below = [&](double rank) { return rest * std::pow(30, 1 - rank / count) / 29; };
    std::vector<std::vector<Pilot>> choices(static_cast<std::size_t>(count));
    double rank = 0;
    for (auto& pilots : choices) pilots = pilots_at(least + part_below(rank) - part_below(rank + 1)), ++rank;

    // Each in turn is chosen to save the most regret, given all the others.
    std::vector<const Pilot*> chosen(choices.size());
    std::vector<Run> runs(choices.size());
    Belief<room> belief = belief_after(known_);
    for (std::size_t turn = 0; turn < 3 * choices.size(); ++turn) {
      const std::size_t slot = turn % choices.size();
      if (chosen[slot] != nullptr) belief.learn(chosen[slot]->slopes, -chosen[slot]->scatter);
      double most = 0;
      for (const Pilot& pilot : choices[slot]) {
        const Point<room> gain = times(belief.covariance, pilot.slopes);
        const double saved = dot(times(stakes_, gain), gain) / (dot(gain, pilot.slopes) + pilot.scatter);
        if (chosen[slot] == nullptr || saved > most) most = saved, chosen[slot] = &pilot;
      }
      belief.learn(chosen[slot]->slopes, chosen[slot]->scatter);
      runs[slot] = chosen[slot]->run;
    }
    std::stable_sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return is_cheaper(b, a); });
    return runs;
  }

 private:
  struct Pilot {
    Run run;
    Point<room> slopes;
    double scatter;
  };
  Pilot pilot_of(const Run& run) const { return {run, slopes_of(known_.law, run), scatter(known_, run)}; }

  /// Down to three digits.
  static double rounded(double count) {
    double place = 1;
    while (count >= 1000 * place) place *= 10;
    return count < 1 ? count : std::floor(count / place) * place;
  }

  /// From 2.5 to 640 tokens a parameter and 1 to 64 epochs, within the budget's corpus, epochs and size.
  std::vector<Pilot> pilots_at(double flops) const {
    std::vector<Pilot> pilots;
    double params = unlimited;
    for (int doublings = 0; doublings < 9 && params > smallest_.params; ++doublings) {
      params =
          rounded(clamped(std::sqrt(flops / 15 / (1 << doublings)), smallest_.params, budget_.max_params));
      for (const double wanted : {1, 2, 4, 8, 16, 32, 64}) {
        const double epochs = lesser(wanted, budget_.max_epochs);
        const double corpus = rounded(lesser(flops / 6 / params / epochs, budget_.unique_tokens));
        const Run run{params, corpus * lesser(epochs, 1), corpus * epochs};
        if (wanted > 1 && params > 10 * run.unique_tokens) break;  // too far from any run worth planning
        if (run.tokens >= smallest_.tokens) pilots.push_back(pilot_of(run));
      }
    }
    if (pilots.empty()) pilots.push_back(pilot_of(smallest_));
    return pilots;
  }

  const Calibration<Law>& known_;
  Budget budget_;
  Matrix<room> stakes_{};  ///< the expected regret is the sum of its products with a belief's covariance
  Run smallest_{};
};

DATAWALL_END_DETAIL
