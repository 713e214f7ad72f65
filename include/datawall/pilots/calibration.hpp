// What a few runs and the presets say together, and how far to trust it.
#pragma once

#include "belief.hpp"

namespace datawall {

/// For each answer, the share of the anchor's uncertainty that the runs removed. Near 0 it rests on the
/// anchor, and from about a half on the runs.
struct Basis {
  double scaling{};     ///< how the loss falls with compute
  double ratio{};       ///< how to split compute between parameters and tokens
  double repetition{};  ///< what repeating the data costs
};

template <class Law = BoundedLaw>
struct Calibration {
  Law law{};              ///< the likeliest
  std::vector<Law> laws;  ///< plausible ones: `law`, then pairs that err to opposite sides, then a wary one
  std::vector<std::size_t> outliers;  ///< the runs that were set aside, as indices in the order given
  Basis basis{};
  double noise{};                        ///< of one run, as a share of its loss
  bool converged{};                      ///< whether the fit of `law` did
  std::vector<detail::RowOf<Law>> runs;  ///< those that were kept, in an order of their own
  Evidence evidence{};  ///< for `extrapolation`: of those runs, or else of the anchors that are presets
  double unit = 1;      ///< one nat, in the unit of the runs' losses
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// The refits that a calibration makes in opposite pairs.
inline constexpr std::size_t pairs_of_laws = 16;

/// The variance of one run's ln(loss) about the best law of the form. Harm is the least regular part.
template <class Law>
double scatter(const Calibration<Law>& known, const RunOf<Law>& run) {
  const double of_harm = overfitting(known.law, run) / loss(known.law, run) / 4;
  return known.noise * known.noise + of_harm * of_harm;
}

template <class Law>
Belief<room_for<Law>> belief_after(const Calibration<Law>& known) {
  Belief belief(widths_of(known.law));
  const auto stride = static_cast<double>(stride_for(known.runs.size()));
  for (const auto& row : thinned(known.runs))
    belief.learn(slopes_of(known.law, run_of(row)), scatter(known, run_of(row)) / stride);
  return belief;
}

/// Each answer is the difference in loss between two runs about as costly as the largest measured one.
template <class Law>
Basis basis_of(const Calibration<Law>& known) {
  const double params = std::sqrt(known.evidence.flops / 120), tokens = 20 * params;
  Belief before(widths_of(known.law));  // it is told one loss, as the mere level answers none of them
  before.learn(slopes_of(known.law, {params, unlimited, tokens}), known.noise * known.noise);
  const auto after = belief_after(known);
  const auto told = [&](const RunOf<Law>& a, const RunOf<Law>& b) {
    const auto difference = slopes_between(known.law, a, b);
    const double doubt = before.variance(difference);
    return doubt > 1e-16 ? 1 - std::sqrt(clamped(after.variance(difference) / doubt, 0, 1)) : 0;
  };
  const bool repeats = known.evidence.repeated_unique_tokens > 0;
  return {told({params * 3, unlimited, tokens * 3}, {params, unlimited, tokens}),
          told({params * 2, unlimited, tokens / 2}, {params / 2, unlimited, tokens * 2}),
          repeats ? told({params, tokens / 16, tokens}, {params, unlimited, tokens}) : 0};
}

template <class Law>
void check_calibrated(const Calibration<Law>& known) {
  require(!known.laws.empty(), "this Calibration is empty: get one from calibrate");
}

/// Reaches `deviations` standard deviations of ln(loss) to each side.
template <class Law>
Interval forecast_of(const Calibration<Law>& known, const RunOf<Law>& run, double deviations) {
  const double estimate = loss(known.law, run);
  const auto gap = [&](std::size_t k) { return ln(loss(known.laws[k], run) / estimate); };
  const Extrapolation beyond =
      known.evidence.flops > 0 ? extrapolation(known.evidence, run) : Extrapolation{1, 1, 1, 1};
  // The form's own error grows by half the noise for each factor of e beyond the runs.
  const double of_form = known.noise * ln(greater(beyond.flops, beyond.params) * beyond.epochs) / 2;
  double variance = scatter(known, run) + of_form * of_form;
  // The middle of a pair shows where its anchor leads, and its two laws are one standard deviation apart.
  const std::size_t pairs = (std::min)(pairs_of_laws, (known.laws.size() - 1) / 2);
  double worst = 0;
  for (std::size_t k = 0; k < pairs; ++k) {
    const double a = gap(2 * k + 1);
    const double b = gap(2 * k + 2);
    variance += ((a + b) * (a + b) / 4 + (a - b) * (a - b)) / static_cast<double>(pairs);
    worst = greater(worst, greater(a, b));
  }
  for (std::size_t k = 2 * pairs + 1; k < known.laws.size(); ++k) worst = greater(worst, gap(k));
  const double spread = std::sqrt(variance);
  const auto factor = [&](double deviation) { return exp_of(lesser(deviation * deviations, 200)); };
  double low = estimate / factor(spread);
  if (tokens_drawn(run) > run.unique_tokens)  // doubt about harm cannot make repeats beat fresh tokens
    low = clamped(forecast_of(known, run.with_unique_tokens(unlimited), deviations).low, low, estimate);
  // A 90% interval reaches 1.645 deviations, so it holds the loss under every law, which is a Plan's.
  return {low, estimate, estimate * factor(greater(spread, worst / 1.64)), estimate * spread};
}

DATAWALL_END_DETAIL
