// A mix's loss under any law: the loss for the sum of worth * D', plus each source's own harm times its share
// of the tokens.
#pragma once

#include "../laws/pooled.hpp"
#include "../plan.hpp"
#include "sources.hpp"

DATAWALL_BEGIN_DETAIL

/// Without a data_decay, whatever a law's repeats cost is part of `harm_to`.
template <class Law>
constexpr double decay_under(const Law& law) {
  return decay_in(law, no_decay);
}

template <class Laws>
constexpr double least_decay(const Laws& laws) {
  double least = no_decay;
  for (const auto& law : laws) least = lesser(least, decay_under(law));
  return least;
}

/// What the law charges for a source's repeats, beyond their decay, if the model saw that source alone.
template <class Law, class X>
constexpr double harm_to(const Law& law, X params, double unique, double tokens) {
  if (has_balance<Law> || tokens <= unique) return 0;
  const Pool alone{unique, X::effective(unique, tokens, decay_under(law)).value, tokens};
  return X(law.loss(params, X(unique), X(tokens))).value - pooled(law, alone).loss(params);
}

/// `harm` is the sources' own, weighted by their shares.
struct Totals {
  Pool pool;
  double harm;
};

template <class Law, class X, class Sources, class Values>
constexpr Totals totals_of(const Law& law, X params, const Sources& sources, const Values& each,
                           double total) {
  Totals sum{};
  for (std::size_t i = 0; i < each.size(); ++i) {
    const Source& source = sources[i];
    const double tokens = each[i];
    sum.pool.unique += source.worth * lesser(source.unique_tokens, tokens);
    sum.pool.effective +=
        source.worth * X::effective(source.unique_tokens, tokens, decay_of(source, decay_under(law))).value;
    sum.pool.tokens += source.worth * tokens;
    sum.harm += tokens / total * harm_to(law, params, source.unique_tokens, tokens);
  }
  return sum;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The loss of a model trained on a mix: under a range of laws, the highest. One source of worth 1 gives the
/// plain run's.
template <class Laws, class N, class Values>
DATAWALL_NODISCARD constexpr double loss(const Laws& laws, N params, const Mix<Values>& mix) {
  const detail::Value size = detail::widened(params);
  detail::check_params(size.value);
  detail::require(detail::is_count(mix.unique_tokens) && detail::is_count(mix.effective_tokens),
                  "a mix's effective tokens must be finite and above 0 for a loss, not {}",
                  mix.effective_tokens);
  double highest = 0;
  for (const auto& law : detail::checked_laws(laws)) {
    const auto [pool, harm] = detail::totals_of(law, size, mix.sources, mix.tokens, mix.total_tokens);
    const auto whole = detail::pooled(law, pool);
    const double harmless = loss(whole.law, Run{size.value, whole.unique, whole.tokens});
    highest = detail::greater(highest, detail::checked_loss(harmless + harm));
  }
  return highest;
}

/// For each source, the nats that its own size and epochs lose to harm on text like its own: under a range of
/// laws, the most.
template <class Laws, class N, class Values>
DATAWALL_NODISCARD constexpr Values overfitting(const Laws& laws, N params, const Mix<Values>& mix) {
  detail::check_params(detail::widened(params));
  Values nats = detail::one_each<double>(mix.tokens);
  for (const auto& law : detail::checked_laws(laws)) {
    for (std::size_t i = 0; i < nats.size(); ++i) {
      const Run alone{detail::widened(params), mix.sources[i].unique_tokens, mix.tokens[i]};
      if (alone.tokens > alone.unique_tokens) nats[i] = detail::greater(nats[i], overfitting(law, alone));
    }
  }
  return nats;
}

DATAWALL_END
