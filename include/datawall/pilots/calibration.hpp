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
  std::vector<Law> laws;  ///< plausible ones, for safe_plan; `law` is the first, and opposite pairs follow
  std::vector<std::size_t>
      outliers;  ///< the runs that diverged and were set aside, as indices in the order given
  Basis basis{};
  double noise{};                        ///< of one run, as a share of its loss
  bool converged{};                      ///< the descent that gave `law`
  std::vector<detail::RowOf<Law>> runs;  ///< those that were kept, in an order of their own
  Evidence evidence{};  ///< for `extrapolation`: of those runs, or else of the anchors that are presets
  double unit = 1;      ///< one nat, in the unit of the runs' losses
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// How far one run lies from the best law of the form, as a share of its loss. Harm is the least regular
/// part.
template <class Law>
double scatter(const Calibration<Law>& known, const RunOf<Law>& run) {
  return std::hypot(known.noise, overfitting(known.law, run) / loss(known.law, run) / 4);
}

template <class Law>
Belief<size_of<Law>> belief_after(const Calibration<Law>& known, const Prior<Law>& prior) {
  Belief<size_of<Law>> belief(prior);
  const std::size_t stride = stride_for(known.runs.size());
  for (std::size_t i = 0; i < known.runs.size(); i += stride) {
    const auto run = run_of(known.runs[i]);
    belief.learn(prior.slopes(known.law, run), scatter(known, run) / std::sqrt(static_cast<double>(stride)));
  }
  return belief;
}

/// Each answer is the difference between two runs, near the compute of the largest.
template <class Law>
Basis basis_of(const Calibration<Law>& known, const Prior<Law>& prior) {
  Belief<size_of<Law>> before(prior);  // with the level of the loss known, which is no answer to any of these
  const auto is_cheaper = [](const auto& a, const auto& b) { return compute_of(a) < compute_of(b); };
  const auto largest = run_of(*std::max_element(known.runs.begin(), known.runs.end(), is_cheaper));
  before.learn(prior.slopes(known.law, largest), scatter(known, largest));
  const Belief<size_of<Law>> after = belief_after(known, prior);
  const auto told = [&](const RunOf<Law>& a, const RunOf<Law>& b) {
    auto difference = prior.slopes(known.law, a);
    const auto other = prior.slopes(known.law, b);
    for (std::size_t i = 0; i < other.size(); ++i) difference[i] -= other[i];
    const double doubt = before.variance(difference);
    return doubt > 1e-16 ? 1 - std::sqrt(clamped(after.variance(difference) / doubt, 0, 1)) : 0;
  };
  const double params = std::sqrt(known.evidence.flops / 120);
  const double tokens = 20 * params;
  return {told({params * 3, unlimited, tokens * 3}, {params, unlimited, tokens}),
          told({params * 2, unlimited, tokens / 2}, {params / 2, unlimited, tokens * 2}),
          known.evidence.repeated_unique_tokens > 0
              ? told({params, tokens / 16, tokens}, {params, unlimited, tokens})
              : 0};
}

template <class Law>
void check_calibrated(const Calibration<Law>& known) {
  require(!known.laws.empty(), "this Calibration is empty: get one from calibrate");
}

/// Of the logarithm of `loss_under(law)`, over the plausible laws. A pair's middle is where its anchor leads.
/// Its ends are half a step to each side, so their gap is a whole one.
template <class Law, class LossUnder>
double deviation_among(const Calibration<Law>& known, LossUnder loss_under) {
  const double estimate = loss_under(known.law);
  const std::size_t pairs = (known.laws.size() - 1) / 2;
  double variance = 0;
  for (std::size_t k = 0; k < pairs; ++k) {
    const double a = ln(loss_under(known.laws[2 * k + 1]) / estimate);
    const double b = ln(loss_under(known.laws[2 * k + 2]) / estimate);
    variance += ((a + b) * (a + b) / 4 + (a - b) * (a - b)) / static_cast<double>(pairs);
  }
  return std::sqrt(variance);
}

/// `deviations` to each side, in ln(loss). The form's error grows by half the noise for each factor of e
/// beyond the runs.
template <class Law>
Interval forecast_of(const Calibration<Law>& known, const RunOf<Law>& run, double deviations) {
  const auto whole = [&](const Law& law) { return loss(law, run); };
  const Extrapolation beyond =
      known.evidence.flops > 0 ? extrapolation(known.evidence, run) : Extrapolation{1, 1, 1, 1};
  const double distance = ln(greater(beyond.flops, beyond.params) * beyond.epochs);
  const double of_form = known.noise * distance / 2;
  const auto factor = [&](double spread) { return exp_of(lesser(spread * deviations, 200)); };
  const double estimate = whole(known.law);
  const double spread = std::hypot(deviation_among(known, whole), scatter(known, run), of_form);
  double low = estimate / factor(spread);
  if constexpr (Hooks<Law>::has_harm) {  // doubt about harm cannot take a loss below that without any
    const auto harmless = [&](const Law& law) {
      return greater(loss(law, run) - overfitting(law, run), 1e-9 * estimate);
    };
    low = greater(low, harmless(known.law) /
                           factor(std::hypot(deviation_among(known, harmless), known.noise, of_form)));
  }
  return {low, estimate, estimate * factor(spread), estimate * spread};
}

DATAWALL_END_DETAIL
