// Which runs to measure next: those that best tell the plausible final plans apart.
#pragma once

#include "../plan.hpp"
#include "calibration.hpp"

DATAWALL_BEGIN_DETAIL

inline void check_pilot_count(long count) {
  require(count >= 1 && count <= 1000, "count must be from 1 to 1000, not {}", static_cast<double>(count));
}

template <class Law>
class Design {
 public:
  static constexpr std::size_t size = size_of<Law>;

  /// Near a minimum, the expected regret is in proportion to the variance of the gap between two plans, over
  /// that gap. The plans compared are the likeliest law's and each other law's.
  Design(const Calibration<Law>& known, const Budget& budget)
      : known_(known), budget_(budget), prior_(known.law), belief_(belief_after(known, prior_)) {
    const Plan best = plan(known.law, budget);
    const Point<size> at_best = prior_.slopes(known.law, best.run);
    for (const Law& law : known.laws) {
      const Run run = plan(law, budget).run;
      const double gap = magnitude(ln(loss(known.law, run) / best.loss)) + 1e-3;
      Point<size> slopes = prior_.slopes(known.law, run);
      for (std::size_t i = 0; i < size; ++i) slopes[i] -= at_best[i];
      // A little weight on the plan's own loss decides when every law has the same plan.
      for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < size; ++j)
          stakes_[i][j] += slopes[i] * slopes[j] / gap + 0.1 * at_best[i] * at_best[j];
      }
    }
  }

  /// Runs of these costs, and the regret that they leave. Each in turn is chosen given all the others.
  std::pair<double, std::vector<Run>> best_at(const std::vector<double>& costs) const {
    std::vector<std::vector<Pilot>> choices;
    choices.reserve(costs.size());
    for (const double flops : costs) choices.push_back(pilots_at(flops));
    std::vector<const Pilot*> chosen(costs.size());
    const auto belief_without = [&](std::size_t left_out) {
      Belief<size> belief = belief_;
      for (std::size_t i = 0; i < chosen.size(); ++i) {
        if (i != left_out && chosen[i] != nullptr) belief.learn(chosen[i]->slopes, chosen[i]->noise);
      }
      return belief;
    };
    for (std::size_t turn = 0; turn < 3 * costs.size(); ++turn) {
      const std::size_t slot = turn % costs.size();
      const Belief<size> others = belief_without(slot);
      double least = unlimited;
      for (const Pilot& pilot : choices[slot]) {
        Belief<size> with = others;
        with.learn(pilot.slopes, pilot.noise);
        const double left = regret(with);
        if (chosen[slot] == nullptr || left < least) least = left, chosen[slot] = &pilot;
      }
    }
    std::vector<Run> runs;
    runs.reserve(chosen.size());
    for (const Pilot* pilot : chosen) runs.push_back(pilot->run);
    return {regret(belief_without(no_index)), runs};
  }

 private:
  struct Pilot {
    Run run;
    Point<size> slopes;
    double noise;
  };

  double regret(const Belief<size>& belief) const {
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i) sum += Belief<size>::dot(stakes_[i], belief.covariance[i]);
    return sum;
  }

  /// Down to three digits.
  static double rounded(double count) {
    double place = 1;
    while (count >= 1000 * place) place *= 10;
    return count < 1 ? count : std::floor(count / place) * place;
  }

  /// From 2.5 to 640 tokens a parameter and 1 to 64 epochs, within the budget's corpus, epochs and size.
  /// Models under 10M parameters are mostly embeddings, so they are used only if the cost allows no other.
  std::vector<Pilot> pilots_at(double flops) const {
    std::vector<Pilot> pilots;
    for (int doublings = 0; doublings < 9; ++doublings) {
      const double params = rounded(lesser(std::sqrt(flops / 15 / (1 << doublings)), budget_.max_params));
      if (params < 1e7 && doublings > 3) break;
      for (const double wanted : {1, 2, 4, 8, 16, 32, 64}) {
        const double epochs = lesser(wanted, budget_.max_epochs);
        const double corpus = rounded(lesser(flops / 6 / params / epochs, budget_.unique_tokens));
        const Run run{params, corpus * lesser(epochs, 1), corpus * epochs};
        if (wanted > 1 && params > 10 * run.unique_tokens) break;  // too far from any run worth planning
        pilots.push_back({run, prior_.slopes(known_.law, run), scatter(known_, run)});
      }
    }
    return pilots;
  }

  const Calibration<Law>& known_;
  Budget budget_;
  Prior<Law> prior_;
  Belief<size> belief_;
  std::array<Point<size>, size> stakes_{};
};

DATAWALL_END_DETAIL
