// A mix from weights, or from the sources' limits. With an `earlier` mix, the tokens, weights and limits on
// shares are those of a later phase, and the result is the exposure of all phases so far.
#pragma once

#include "../solve/water_fill.hpp"
#include "sources.hpp"

DATAWALL_BEGIN_DETAIL

/// The tokens that a source's max_epochs still allow. A subnormal cap is too coarse to keep.
constexpr double room_in(const Source& source, double seen = 0) {
  const double room = lesser(saturating_product(source.max_epochs, source.unique_tokens), 1e100) - seen;
  return room < DBL_MIN ? 0 : room;
}

/// The most tokens that the sources' limits allow in one phase.
template <class Sources>
constexpr double most_tokens_from(const Sources& sources) {
  double tokens = most_count;
  for (const Source& source : sources) {
    if (source.min_share * tokens > room_in(source)) tokens = room_in(source) / source.min_share;
  }
  // Each pass lowers the count, and may find more sources that their max_share holds before their epochs do.
  for (std::size_t pass = 0; pass <= std::size(sources); ++pass) {
    Sum capped, share;
    for (const Source& source : sources)
      room_in(source) < source.max_share* tokens ? capped.add(room_in(source)) : share.add(source.max_share);
    if (share.total() >= 1 - rounding || capped.total() / (1 - share.total()) >= tokens) break;
    tokens = capped.total() / (1 - share.total());
  }
  return tokens;
}

/// Shares out `tokens` within the sources' limits, by each one's ramp over all phases: `ramp_of(index)`.
template <class Sources, class Values, class RampOf>
constexpr Exposure<Values> shared_out(const Sources& sources, double tokens, const Values& seen,
                                      RampOf ramp_of) {
  Exposure<Values> phase{seen, tokens};
  auto ramps = one_each<Ramp>(sources);
  Sum floors;
  for (std::size_t i = 0; i < ramps.size(); ++i) {
    const Source& source = sources[i];
    const double least = phase.tokens[i] = source.min_share * tokens;
    const double most = lesser(room_in(source, seen[i]), source.max_share * tokens);
    ramps[i] = ramp_of(i).after(seen[i] + least, greater(most - least, 0));
    floors.add(least);
  }
  water_fill(ramps, greater(tokens - floors.total(), 0), phase.tokens);
  return phase;
}

template <class Sources, class Values>
constexpr void check_fillable(const Sources& sources, double tokens, const Exposure<Values>& before) {
  check_sources(sources, tokens);
  Sum least, most, by_epochs, by_both;
  for (std::size_t i = 0; i < before.tokens.size(); ++i) {
    const double room = room_in(sources[i], before.tokens[i]);
    require_at(i, sources[i].min_share * tokens <= room + rounding * (room + before.tokens[i]),
               "min_share conflicts with max_epochs: it needs {} tokens, but {} are allowed",
               sources[i].min_share * tokens, room);
    least.add(sources[i].min_share), most.add(sources[i].max_share);
    by_epochs.add(room), by_both.add(lesser(room, sources[i].max_share * tokens));
  }
  require(least.total() <= 1 + rounding, "min_share adds up to {} over the sources, which is more than 1",
          least.total());
  require(most.total() >= 1 - rounding, "max_share adds up to {} over the sources, which is less than 1",
          most.total());
  const double needed = tokens - rounding * (tokens + before.total);
  require(by_epochs.total() >= needed,
          "the epoch caps cannot fill the budget: they allow {} tokens, {} short of {}", by_epochs.total(),
          tokens - by_epochs.total(), tokens);
  require(by_both.total() >= needed,
          "max_share conflicts with max_epochs: together they allow {} tokens of {}", by_both.total(),
          tokens);
}

template <Ramp (*ramp_of)(const Source&), class Sources, class Values>
constexpr MixOf<Sources> filled(const Sources& sources, double tokens, const Mix<Values>& earlier) {
  const auto before = exposure_in(earlier, sources);
  check_fillable(sources, tokens, before);
  const auto ramp_at = [&](std::size_t i) { return ramp_of(sources[i]); };
  return mix_of(sources, shared_out(sources, tokens, before.tokens, ramp_at), before);
}

/// The level is -ln(worth * marginal value): the first epoch comes at once, and repeats grow linearly.
constexpr Ramp by_value(const Source& source) {
  const double size = source.unique_tokens;
  const Curve curve = curve_of(decay_of(source, default_decay));
  if (is_zero(source.worth)) return Ramp::last(size);
  return {-ln(source.worth), curve.decays ? size : unlimited, size * greater(curve.decay, 1e-100), size};
}

constexpr Ramp evenly(const Source& /*source*/) { return Ramp::proportional(1); }

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// What sampling weights mean for each source. They are shares of the tokens, in any unit: their sum divides
/// them. They are taken as given: sources past their caps are reported, not refused.
template <class Sources, class Weights = std::initializer_list<double>, class D,
          class Values = std::array<double, 0>>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> blend(const Sources& sources, const Weights& weights,
                                                          D tokens, const Mix<Values>& earlier = {}) {
  using namespace detail;
  const double total = widened(tokens);
  check_sources(sources, total);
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
  for (double& share : shares) share = total * (share / sum.total());
  return mix_of(sources, {shares, total}, exposure_in(earlier, sources));
}

/// The most effective tokens within the limits, whatever the harm. It equalises worth * marginal value, and
/// sources that tie share in proportion to size.
template <class Sources, class D, class Values = std::array<double, 0>>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> best_mix(const Sources& sources, D tokens,
                                                             const Mix<Values>& earlier = {}) {
  return detail::filled<detail::by_value>(sources, detail::widened(tokens), earlier);
}

/// Tokens as even as the limits allow, whatever their worth (Chung et al. 2023, "UniMax").
template <class Sources, class D, class Values = std::array<double, 0>>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> unimax(const Sources& sources, D tokens,
                                                           const Mix<Values>& earlier = {}) {
  return detail::filled<detail::evenly>(sources, detail::widened(tokens), earlier);
}

DATAWALL_END
