// A mix's loss under any law L. With T the sum of worth * D', and q a source's part of T, each source adds
//
//   q L(N, k U, k D)             the loss if all of T were repeated as this source is, where k D' = T
//   + dilution                   which is 0 where q is the source's importance, and grows on either side
//   + importance (1 - q) harm    the harm to text like its own, once any importance is stated
//
// The form is this project's own. docs/mixes.md explains it.
#pragma once

#include "../plan.hpp"
#include "sources.hpp"

DATAWALL_BEGIN_DETAIL

/// The nats that a kind of text loses when its share falls by a factor of e. Measured mixes give about 0.2
/// for prose and 0.06 for code. Sources with no stated importance get just enough to stop shares jumping.
inline constexpr double stated_dilution = 0.1, unstated_dilution = 0.01;

/// A source as the loss sees it. Those with no stated importance are one kind of text together.
struct Part {
  Source source;
  double importance;  ///< as stated, or the source's part of what is left
  double dilution;
  double spillover;   ///< the share that it seems to have when it has none, since other text teaches some
  double kind_size;   ///< the unique tokens of its kind of text
  double other_text;  ///< stands for 1 - q where no importance is stated: the sum of those that are
};

/// `unit` is one nat in the laws' losses.
template <class Sources>
constexpr OneEach<Part, Sources> parts_of(const Sources& sources, double unit) {
  double stated = 0, all = 0, rest = 0;
  for (const Source& source : sources) {
    all += source.worth * source.unique_tokens;
    has_importance(source) ? stated += source.importance : rest += source.worth * source.unique_tokens;
  }
  require(rest > 0 || stated > 0, "every source has an importance or a worth of 0");
  const double dilution = unit * (unstated_dilution + stated * (stated_dilution - unstated_dilution));
  auto parts = one_each<Part>(sources);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Source& source = sources[i];
    const double size = source.worth * source.unique_tokens;
    if (has_importance(source)) {
      const double importance = source.importance / (rest > 0 ? 1 : stated);
      parts[i] = {source, importance, unit * stated_dilution, 0.001, source.unique_tokens, 1};
    } else if (size > 0) {
      parts[i] = {source, greater(1 - stated, 0) * size / rest, dilution, 0.01 * size / all, rest, stated};
    } else {
      parts[i] = {source, 0, 0, 1, 0, 0};
    }
  }
  return parts;
}

/// Under a law with no data_decay, whatever repeats cost is in L alone.
template <class Laws>
constexpr double least_decay(const Laws& laws) {
  double least = no_decay;
  for (const auto& law : laws) least = lesser(least, decay_in(law, no_decay));
  return least;
}

/// worth * D'
template <class Law, class X>
DATAWALL_INLINE constexpr X useful_tokens(const Law& law, const Source& source, const X& tokens,
                                          bool repeats) {
  const double decay = decay_of(source, decay_in(law, no_decay));
  return source.worth * (repeats ? X::effective(source.unique_tokens, tokens, decay) : tokens);
}

/// What the sources share: N, T, and the loss on T fresh tokens.
template <class X>
struct Whole {
  X params, useful, fresh_loss;
};

/// One source's term of the formula above.
template <class Law, class X>
constexpr X term_of(const Law& law, const Part& part, const Whole<X>& whole, const X& tokens, bool repeats) {
  const X share = useful_tokens(law, part.source, tokens, repeats) / whole.useful;
  const double wanted = part.importance + part.spillover;
  const X diluted =
      part.dilution * (wanted * X::log(X(wanted) / (share + part.spillover)) + (share + -part.importance));
  if (!repeats) return share * whole.fresh_loss + diluted;
  const double unique = part.source.unique_tokens;
  const X effective = X::effective(unique, tokens, decay_in(law, no_decay));
  const X scale = whole.useful / effective;
  const X sum = share * X(law.loss(whole.params, scale * unique, scale * tokens)) + diluted;
  const double exposed = part.importance * part.other_text;
  if (has_balance<Law> || exposed == 0) return sum;  // the published laws of that kind have no harm
  const double to_kind = part.kind_size / unique;
  const X harm = X(law.loss(whole.params, X(unique * to_kind), tokens * to_kind)) -
                 X(law.loss(whole.params, effective * to_kind, effective * to_kind));
  return sum + exposed * X::larger(harm, 0) * (has_importance(part.source) ? X(1) - share : X(1));
}

template <class Law, class Parts, class Values>
constexpr double useful_total(const Law& law, const Parts& parts, const Values& tokens) {
  double useful = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Source& source = parts[i].source;
    useful += useful_tokens(law, source, Value(tokens[i]), tokens[i] > source.unique_tokens).value;
  }
  return useful;
}

/// X is Value, or Estimate in a search.
template <class X, class Law, class Parts, class Values>
constexpr double mix_loss(const Law& law, const Parts& parts, X params, const Values& tokens) {
  const X useful = useful_total(law, parts, tokens);
  if (useful.value < least_count) return no_value;
  const Whole<X> whole{params, useful, law.loss(params, useful, useful)};
  double sum = 0;
  for (std::size_t i = 0; i < parts.size(); ++i)
    sum += term_of(law, parts[i], whole, X(tokens[i]), tokens[i] > parts[i].source.unique_tokens).value;
  return sum;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The loss of a model trained on a mix: under several laws, the highest. One source of worth 1 gives the
/// plain run's.
template <class Laws, class N, class Values>
DATAWALL_NODISCARD constexpr double loss(const Laws& laws, N params, const Mix<Values>& mix) {
  const detail::Value size = detail::widened(params);
  detail::check_params(size.value);
  detail::require(detail::is_count(mix.unique_tokens) && detail::is_count(mix.effective_tokens),
                  "a mix's effective tokens must be finite and above 0 for a loss, not {}",
                  mix.effective_tokens);
  const auto parts = detail::parts_of(mix.sources, detail::unit_of(laws));
  return detail::highest(laws, [&](const auto& law) {
    return detail::checked_loss(detail::mix_loss(law, parts, size, mix.tokens));
  });
}

/// For each source, the nats that its own size and epochs lose to harm on text like its own: under several
/// laws, the most.
template <class Laws, class N, class Values>
DATAWALL_NODISCARD constexpr Values overfitting(const Laws& laws, N params, const Mix<Values>& mix) {
  const auto each = detail::checked_laws(laws);
  detail::check_params(detail::widened(params));
  Values nats = detail::one_each<double>(mix.tokens);
  for (std::size_t i = 0; i < nats.size(); ++i) {
    const Run alone{detail::widened(params), mix.sources[i].unique_tokens, mix.tokens[i]};
    if (alone.tokens > alone.unique_tokens) nats[i] = overfitting(each, alone);
  }
  return nats;
}

DATAWALL_END
