// Several data sources in one run. It is constexpr over std::array, and the same code serves std::vector.
//
// A mix's effective tokens are the sum of worth * D' over its sources. That sum is this library's own
// extension of the law, not a published fit, and a source's worth is the caller's assumption.
#pragma once

#include "core/ranges.hpp"
#include "law.hpp"
#include "solve/water_fill.hpp"

namespace datawall {

struct Source {
  double unique_tokens{};
  double worth = 1;  ///< what one of its fresh tokens counts for, in baseline tokens
  double decay = default_decay;
  double max_epochs = unlimited;

  DATAWALL_SETTER(Source, unique_tokens)
  DATAWALL_SETTER(Source, worth)
  DATAWALL_SETTER(Source, decay)
  DATAWALL_SETTER(Source, max_epochs)
};

/// `Values` has a double for each source: a std::array if the sources are one, else a std::vector.
template <class Values>
struct Mix {
  Values tokens{};
  Values weights{};  ///< shares of the tokens, adding up to 1
  Values epochs{};
  Values effective{};       ///< each source's D', before its worth
  Values marginal_value{};  ///< of each source's next token, before its worth
  double total_tokens{};
  double effective_tokens{};  ///< the sum of worth * D'
  double unique_tokens{};     ///< the sum of worth * unique tokens seen
  std::size_t most_repeated{};
  std::optional<std::size_t> over_cap{};  ///< the first source past its max_epochs
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

template <class Sources>
using MixOf = Mix<decltype(one_each<double>(std::declval<const Sources&>()))>;

template <class Sources>
constexpr void check_sources(const Sources& sources, double tokens) {
  require(std::size(sources) > 0, "a mix needs at least one source");
  require(is_zero(tokens) || is_count(tokens),
          "tokens must be finite and 0 or more (if more, at least 1e-50), not {}", tokens);
  std::size_t i = 0;
  for (const Source& source : sources) {
    require_at(i, is_count(source.unique_tokens),
               "a source's unique_tokens must be finite and above 0, not {}", source.unique_tokens);
    require_at(i, is_zero(source.worth) || is_count(source.worth),
               "worth must be finite and 0 or more, not {}", source.worth);
    require_at(i, is_positive(source.decay), "decay must be above 0, or no_decay, not {}", source.decay);
    require_at(i++, is_positive(source.max_epochs), "max_epochs must be above 0, or unlimited, not {}",
               source.max_epochs);
  }
}

/// Everything about a mix, from its tokens for each source.
template <class Sources, class Values>
constexpr Mix<Values> mix_of(const Sources& sources, const Values& tokens, double total) {
  Mix<Values> mix{tokens, tokens, tokens, tokens, tokens, total};
  std::size_t over_cap = no_index;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Source& source = sources[i];
    const double cap = is_unlimited(source.max_epochs) ? unlimited : source.max_epochs;
    const double epochs = tokens[i] / source.unique_tokens;
    mix.epochs[i] = magnitude(epochs - cap) <= 4 * DBL_EPSILON * cap ? cap : epochs;
    mix.weights[i] = total > 0 ? tokens[i] / total : 0;
    mix.effective[i] = effective_tokens(source.unique_tokens, tokens[i], source.decay);
    mix.marginal_value[i] = marginal_value(source.unique_tokens, tokens[i], source.decay);
    mix.effective_tokens += source.worth * mix.effective[i];
    mix.unique_tokens += source.worth * lesser(source.unique_tokens, tokens[i]);
    if (mix.epochs[i] > mix.epochs[mix.most_repeated]) mix.most_repeated = i;
    if (mix.epochs[i] > cap && over_cap == no_index) over_cap = i;
  }
  if (over_cap != no_index) mix.over_cap = some(over_cap);
  return mix;
}

template <class Sources, class Weights>
constexpr auto shares_of(const Sources& sources, const Weights& weights, double tokens) {
  check_sources(sources, tokens);
  require(std::size(weights) == std::size(sources), "the lengths differ: {} sources, but {} weights",
          static_cast<double>(std::size(sources)), static_cast<double>(std::size(weights)));
  auto shares = one_each<double>(sources);
  Sum sum;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    shares[i] = widened(std::data(weights)[i]);
    require_at(i, is_zero_or_count(shares[i]), "a weight must be finite and 0 or more, not {}", shares[i]);
    sum.add(shares[i]);
  }
  require(sum.total() > 0, "the weights are all zero");
  for (double& share : shares) share = tokens * (share / sum.total());
  return shares;
}

/// Shares out `tokens` by each source's ramp, which `ramp_of(source, cap)` gives.
template <class Sources, class RampOf>
constexpr MixOf<Sources> filled(const Sources& sources, double tokens, RampOf ramp_of) {
  check_sources(sources, tokens);
  auto ramps = one_each<Ramp>(sources);
  Sum room;
  for (std::size_t i = 0; i < ramps.size(); ++i) {
    const double cap = lesser(saturating_product(sources[i].max_epochs, sources[i].unique_tokens), tokens);
    ramps[i] = ramp_of(sources[i], cap < DBL_MIN ? 0 : cap);  // a subnormal cap is too coarse to keep
    room.add(ramps[i].limit);
  }
  require(room.total() >= tokens * (1 - 4 * DBL_EPSILON),
          "the epoch caps cannot fill the budget: they allow {} tokens, {} short of {}", room.total(),
          tokens - room.total(), tokens);
  auto shares = one_each<double>(sources);
  water_fill(ramps, tokens, shares);
  return mix_of(sources, shares, tokens);
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// What sampling weights mean for each source. They are shares of the tokens, in any unit: their sum divides
/// them. A source past its cap is reported in `over_cap`, not refused.
template <class Sources, class Weights = std::initializer_list<double>, class D>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> blend(const Sources& sources, const Weights& weights,
                                                          D tokens) {
  const double total = detail::widened(tokens);
  return detail::mix_of(sources, detail::shares_of(sources, weights, total), total);
}

/// A later phase, such as annealing. The result is the exposure of all phases so far.
template <class Sources, class Weights = std::initializer_list<double>, class D>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> blend(const Sources& sources, const Weights& weights,
                                                          D tokens, const detail::MixOf<Sources>& earlier) {
  auto shares = detail::shares_of(sources, weights, detail::widened(tokens));
  detail::require(earlier.tokens.size() == shares.size(),
                  "the lengths differ: {} sources, but {} in the earlier phase",
                  static_cast<double>(shares.size()), static_cast<double>(earlier.tokens.size()));
  for (std::size_t i = 0; i < shares.size(); ++i) shares[i] += earlier.tokens[i];
  return detail::mix_of(sources, shares, earlier.total_tokens + detail::widened(tokens));
}

/// The most effective tokens under the caps. It equalises worth * marginal value, and sources that tie share
/// in proportion to size.
template <class Sources, class D>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> best_mix(const Sources& sources, D tokens) {
  // The level is -ln(worth * marginal value), in which a source's repeats are linear.
  return detail::filled(sources, detail::widened(tokens), [](const Source& source, double cap) {
    const double size = source.unique_tokens;
    const detail::Curve curve = detail::curve_of(source.decay);
    if (detail::is_zero(source.worth)) return detail::ramp(1e250, cap, 1, cap, size);
    const double flat = curve.decays ? detail::lesser(size, cap) : cap;
    return detail::ramp(-detail::ln(source.worth), flat, size * detail::greater(curve.decay, 1e-100), cap,
                        size);
  });
}

/// Tokens as even as the caps allow (Chung et al. 2023, "UniMax"). Worth and decay do not affect the shares.
template <class Sources, class D>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> unimax(const Sources& sources, D tokens) {
  return detail::filled(sources, detail::widened(tokens),
                        [](const Source& /*source*/, double cap) { return detail::ramp(0, 0, 1, cap, 1); });
}

/// The law for a model trained on a mix. D' is the mix's, so the law's own data_decay is not used.
template <class N, class Values>
DATAWALL_NODISCARD constexpr double loss(const DecayLaw& law, N params, const Mix<Values>& mix) {
  detail::require(detail::is_count(mix.unique_tokens) && detail::is_count(mix.effective_tokens),
                  "a mix's effective tokens must be finite and above 0 for a loss, not {}",
                  mix.effective_tokens);
  const double useful =
      effective_params(law, Run{detail::widened(params), mix.unique_tokens, mix.unique_tokens});
  return chinchilla_loss(law.chinchilla, useful, mix.effective_tokens);
}

DATAWALL_END
