// Sources, and what a run's tokens mean for each of them.
//
// A mix's effective tokens are the sum of worth * D' over its sources, as in ATLAS (Longpre et al. 2025,
// arXiv 2510.22037). A source's worth is the caller's assumption.
#pragma once

#include "../core/ranges.hpp"
#include "../law.hpp"

namespace datawall {

/// A source's decay until it is set: that of the law in use, and default_decay where there is no law.
inline constexpr double law_decay = -unlimited;

struct Source {
  double unique_tokens{};
  double worth = 1;  ///< what one of its fresh tokens counts for, in baseline tokens
  double decay = law_decay;
  double max_epochs = unlimited;  ///< over all phases
  double min_share = 0;           ///< of one phase's tokens, from 0 to 1
  double max_share = 1;
  /// The share of the loss that you care about that is on text like this source's, from 0 to 1. Sources that
  /// leave it unstated share what remains, by worth times size.
  double importance = -unlimited;

  DATAWALL_SETTER(Source, unique_tokens)
  DATAWALL_SETTER(Source, worth)
  DATAWALL_SETTER(Source, decay)
  DATAWALL_SETTER(Source, max_epochs)
  DATAWALL_SETTER(Source, min_share)
  DATAWALL_SETTER(Source, max_share)
  DATAWALL_SETTER(Source, importance)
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
  Values epochs_over_cap{};               ///< how far past it each source is, or 0
  Values phase_weights{};                 ///< shares of the last phase alone: the data loader's weights
  detail::OneEach<Source, Values> sources{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

template <class Sources>
using MixOf = Mix<OneEach<double, Sources>>;

constexpr double decay_of(const Source& source, double otherwise) {
  return is_same(source.decay, law_decay) ? otherwise : source.decay;
}

constexpr bool has_importance(const Source& source) { return !is_same(source.importance, -unlimited); }

template <class Sources>
constexpr void check_sources(const Sources& sources, double tokens) {
  require(std::size(sources) > 0, "a mix needs at least one source");
  require(is_zero(tokens) || is_count(tokens),
          "tokens must be finite and 0 or more (if more, at least 1e-50), not {}", tokens);
  const auto is_share = [](double share) { return is_zero(share) || is_within(share, 0, 1); };
  std::size_t i = 0;
  double importance = 0;
  for (const Source& source : sources) {
    if (has_importance(source)) {
      require_at(i, is_share(source.importance), "importance must be from 0 to 1, not {}", source.importance);
      importance += source.importance;
    }
    require_at(i, is_count(source.unique_tokens),
               "a source's unique_tokens must be finite and above 0, not {}", source.unique_tokens);
    require_at(i, is_zero(source.worth) || is_count(source.worth),
               "worth must be finite and 0 or more, not {}", source.worth);
    require_at(i, is_positive(decay_of(source, 1)), "decay must be above 0, or no_decay, not {}",
               source.decay);
    require_at(i, is_positive(source.max_epochs), "max_epochs must be above 0, or unlimited, not {}",
               source.max_epochs);
    require_at(i, is_share(source.min_share), "min_share must be from 0 to 1, not {}", source.min_share);
    require_at(i, is_share(source.max_share), "max_share must be from 0 to 1, not {}", source.max_share);
    require_at(i++, source.min_share <= source.max_share,
               "min_share conflicts with max_share: {} is more than {}", source.min_share, source.max_share);
  }
  require(importance <= 1 + 1e-12, "importance adds up to {} over the sources, which is more than 1",
          importance);
}

/// Each source's tokens in one phase or several, and their total.
template <class Values>
struct Exposure {
  Values tokens;
  double total;
};

template <class Sources>
constexpr Exposure<OneEach<double, Sources>> unseen(const Sources& sources) {
  return {one_each<double>(sources), 0};
}

/// Sources beyond the end of the earlier mix join now.
template <class Sources, class Values>
constexpr auto exposure_in(const Mix<Values>& earlier, const Sources& sources) {
  require(earlier.tokens.size() <= std::size(sources),
          "the lengths differ: {} sources, but {} in the earlier phase",
          static_cast<double>(std::size(sources)), static_cast<double>(earlier.tokens.size()));
  auto before = unseen(sources);
  for (std::size_t i = 0; i < earlier.tokens.size(); ++i) before.tokens[i] = earlier.tokens[i];
  before.total = earlier.total_tokens;
  return before;
}

/// The limit itself, if x misses it only by rounding.
constexpr double snapped(double x, double limit) {
  return DATAWALL_LIKELY(magnitude(x - limit) > rounding * limit) ? x : limit;
}

/// Everything about a mix. `decay` is for the sources that have none of their own.
template <class Sources, class Values>
constexpr Mix<Values> mix_of(const Sources& sources, const Exposure<Values>& phase,
                             const Exposure<Values>& before, double decay = default_decay) {
  const Values& any = phase.tokens;  // of the right length
  const double total = before.total + phase.total;
  Mix<Values> mix{any, any, any, any, any, total, 0, 0, 0, {}, any, any, one_each<Source>(sources)};
  for (std::size_t i = 0, count = any.size(); i < count; ++i) {
    const Source source = mix.sources[i] = sources[i];
    const auto share = [&](double part, double whole) {
      return whole > 0 ? snapped(snapped(part / whole, source.min_share), source.max_share) : 0;
    };
    const double unique = source.unique_tokens, tokens = mix.tokens[i] += before.tokens[i];
    const double cap = is_unlimited(source.max_epochs) ? unlimited : source.max_epochs;
    const double epochs = mix.epochs[i] = snapped(tokens / unique, cap), own = decay_of(source, decay);
    mix.weights[i] = share(tokens, total), mix.epochs_over_cap[i] = greater(epochs - cap, 0);
    mix.phase_weights[i] = before.total > 0 ? share(phase.tokens[i], phase.total) : mix.weights[i];
    mix.effective[i] = tokens > unique ? effective_tokens(unique, tokens, own) : tokens;
    mix.marginal_value[i] = tokens > unique ? marginal_value(unique, tokens, own) : 1;
    mix.effective_tokens += source.worth * mix.effective[i];
    mix.unique_tokens += source.worth * lesser(unique, tokens);
    if (epochs > mix.epochs[mix.most_repeated]) mix.most_repeated = i;
    if (epochs > cap && !mix.over_cap) mix.over_cap = some(i);
  }
  return mix;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// U (1 - exp(-D/U)): the unique tokens that D tokens are expected to cover, if the loader samples with
/// replacement. One epoch's worth covers 63%.
template <class U, class D>
DATAWALL_NODISCARD constexpr detail::Real<U, D> expected_unique_tokens(U unique, D total) {
  const double draws = epochs(detail::widened(unique), detail::widened(total));
  return detail::narrowed<detail::Real<U, D>>(
      draws < 1e-17 ? detail::widened(total)
                    : -detail::widened(unique) *
                          detail::scalar::change_of(detail::scalar::decayed(detail::lesser(draws, 50))));
}

DATAWALL_END
