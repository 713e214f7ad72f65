// The bounded law, fitted through a mix's loss to runs of a scarce source among fresh text.
#pragma once

#include <algorithm>
#include <cmath>
#include <datawall/mix.hpp>
#include <datawall/presets.hpp>
#include <numeric>
#include <vector>

namespace support {

struct MixFit {
  datawall::BoundedLaw law = datawall::presets::bounded_dolma;
  double worth = 0.3;  ///< of the fresh text. It is held, because it trades off against the law's constants.
  double mean_error = 0;

  /// The loss was measured on the scarce source's kind of text alone, so that has all the importance.
  template <class Run>
  double loss(const Run& run) const {
    const std::array sources{datawall::Source{run.unique_tokens}.with_importance(1),
                             datawall::Source{1e15, worth}};
    return datawall::loss(law, run.params, datawall::blend(sources, {run.share, 1 - run.share}, run.tokens));
  }
};

namespace mix_fitting {

using Numbers = std::vector<double>;

/// How far the logarithm of each constant may be from where it starts. They are a
/// calibration's, but wider for slow_start and data_decay, which follow the batch, and narrower for M.
inline constexpr std::array widths{0.1, 0.1, 0.4, 0.4, 0.15, 1.0, 2.5, 2.0, 1.0, 0.1, 0.25};

/// `moves` are in widths.
inline MixFit moved(const Numbers& moves) {
  MixFit fit;
  std::size_t i = 0;
  fit.law.constants([&](const char* /*name*/, double& value, double /*low*/, double /*high*/) {
    value *= std::exp(moves[i] * widths[i]);
    ++i;
  });
  return fit;
}

/// The moves, each run's miss in hundredths, and the misses of two published ratios of tokens to parameters
/// on fresh data: Chinchilla's and Llama 3's. Runs of one model size cannot tell that ratio.
inline Numbers misses(const Numbers& moves, const std::vector<datawall::ShareObservation>& runs) {
  const MixFit fit = moved(moves);
  Numbers all = moves;
  for (const auto& run : runs) all.push_back(std::log(fit.loss(run) / run.loss) / 0.01);
  for (const auto& [flops, ratio] : {std::pair{5.8e23, 20.0}, std::pair{3.8e25, 41.0}}) {
    const datawall::Run best = datawall::chinchilla_optimum(fit.law, flops);
    all.push_back(std::log(best.tokens / best.params / ratio) / 0.3);
  }
  return all;
}

inline double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline Numbers plus(Numbers a, double factor, const Numbers& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

/// The Gauss-Newton step. The first misses are the moves, so the step is the first part of the change in
/// them.
inline Numbers step_from(const Numbers& moves, const std::vector<datawall::ShareObservation>& runs) {
  const Numbers here = misses(moves, runs);
  Numbers change(here.size());
  std::vector<Numbers> basis;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    Numbers up = moves;
    Numbers down = moves;
    up[i] += 0.01, down[i] -= 0.01;
    Numbers column = plus(misses(up, runs), -1, misses(down, runs));
    for (const Numbers& earlier : basis)
      column = plus(column, -dot(column, earlier) / dot(earlier, earlier), earlier);
    change = plus(change, -dot(here, column) / dot(column, column), column);
    basis.push_back(column);
  }
  change.resize(moves.size());
  return change;
}

}  // namespace mix_fitting

/// By least squares, pulled towards bounded_dolma.
inline MixFit fit_to_mixes(const std::vector<datawall::ShareObservation>& runs) {
  mix_fitting::Numbers moves(mix_fitting::widths.size());
  moves[6] = -1.5;  // slow_start begins at a small batch's 20M tokens. Dolma's is in another, higher valley.
  for (int count = 0; count < 200; ++count) {
    const auto step = mix_fitting::step_from(moves, runs);
    const double length = std::sqrt(mix_fitting::dot(step, step));
    if (length < 1e-6) break;
    moves = mix_fitting::plus(moves, 0.5 / std::max(length, 1.0), step);
  }
  MixFit fit = mix_fitting::moved(moves);
  for (const auto& run : runs)
    fit.mean_error += std::abs(fit.loss(run) - run.loss) / static_cast<double>(runs.size());
  return fit;
}

}  // namespace support
