// A mix's loss under any law L. With T the sum of worth * D', and q a source's part of T, each source adds
//
//   q L(N, k U, k D)             the loss if all of T were repeated as this source is, where k D' = T
//   + dilution                   0 where q is the source's importance, and growing on either side
//   + importance (1 - q) harm    the harm to text like its own, once any importance is stated
//
// The form is this project's own. docs/mixes.md gives it in full.
#pragma once

#include "../plan.hpp"
#include "sources.hpp"

DATAWALL_BEGIN_DETAIL

/// The nats that a kind of text loses when its share falls by a factor of e. Measured mixes give about 0.2
/// for prose and 0.06 for code.
inline constexpr double stated_dilution = 0.1;
/// With no importance stated, it is just enough to stop shares from jumping. This is for a T of a trillion:
/// in a shorter run a token's worth matters more, so the dilution grows as T^(-1/3).
inline constexpr double unstated_dilution = 0.01;

/// A source with its constants in the loss. Those with no stated importance are together one kind of text.
struct Part : Source {
  double wanted;     ///< its importance: as stated, or its part of what is left
  double dilution;   ///< in the laws' unit
  double steadying;  ///< the same, for the part that depends on T
  double spillover;  ///< the share that it seems to have when it has none, since other text teaches some
  double kind_size;  ///< the unique tokens of its kind of text
  double exposed;    ///< the weight of the harm to its kind of text
};

/// `unit` is one nat in the laws' losses.
template <class Sources>
constexpr OneEach<Part, Sources> parts_of(const Sources& sources, double unit) {
  double stated = 0, all = 0, rest = 0;
  for (const Source& source : sources) {
    all += source.worth * source.unique_tokens;
    has_importance(source) ? stated += source.importance : rest += source.worth * source.unique_tokens;
  }
  // Under a million tokens cannot carry the importance that is left, and the stated ones grow to fill it.
  const double room = lesser(rest / 1e6, 1), sum = stated + greater(1 - stated, 0) * room * room;
  require(all > 0 && sum > 0, "a mix needs a source whose worth and importance are above 0");
  const double dilution = unit * stated_dilution, steadying = unit * unstated_dilution;
  const double named = stated / sum, left = 1 - named;
  auto parts = one_each<Part>(sources);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Source& source = sources[i];
    const double size = source.worth * source.unique_tokens, own = greater(source.importance, 0) / sum;
    if (has_importance(source)) {
      parts[i] = {source, own, dilution, 0, 0.001, source.unique_tokens, own};
    } else {  // `named` stands for the 1 - q of the harm, since q would change if the source were cut up
      const double wanted = size > 0 ? left * size / rest : 0, spillover = size > 0 ? 0.01 * size / all : 1;
      parts[i] = {source, wanted, named * dilution, left * steadying, spillover, rest, wanted * named};
    }
  }
  return parts;
}

/// The decay at which a mix is shown. A law with no data_decay counts the cost of repeats in some other way.
template <class Laws>
constexpr double least_decay(const Laws& laws) {
  double least = no_decay;
  for (const auto& law : laws) least = lesser(least, decay_in(law, no_decay));
  return least;
}

/// worth * D'. At exactly one epoch, `repeats` says which side's derivatives are wanted.
template <class Law, class X>
DATAWALL_INLINE constexpr X useful_tokens(const Law& law, const Source& source, const X& tokens,
                                          bool repeats) {
  if (!repeats) return source.worth * tokens;
  return source.worth * X::effective(source.unique_tokens, tokens, decay_of(source, decay_in(law, no_decay)));
}

/// T
template <class X, class Law, class Parts, class Values>
constexpr double useful_total(const Law& law, const Parts& parts, const Values& tokens) {
  double useful = 0;
  for (std::size_t i = 0; i < parts.size(); ++i)
    useful += useful_tokens(law, parts[i], X(tokens[i]), true).value;
  return useful;
}

/// What the sources share: N, T, the loss on T fresh tokens, and (1e12 / (T + 1e8))^(1/3).
template <class X>
struct Whole {
  X params, useful, fresh_loss, shortness;
};

template <class Law, class X>
constexpr Whole<X> whole_of(const Law& law, const X& params, const X& useful) {
  return {params, useful, law.loss(params, useful, useful), 1e4 * X::power(useful + 1e8, -1. / 3)};
}

/// One source's term of the formula above.
template <class Law, class X>
constexpr X term_of(const Law& law, const Part& part, const Whole<X>& whole, const X& tokens, bool repeats) {
  const X share = useful_tokens(law, part, tokens, repeats) / whole.useful;
  const double wanted = part.wanted + part.spillover, unique = part.unique_tokens;
  const X diluted = (part.dilution + part.steadying * whole.shortness) *
                    (wanted * X::log(X(wanted) / (share + part.spillover)) + (share + -part.wanted));
  if (!repeats) return share * whole.fresh_loss + diluted;
  const X effective = X::effective(unique, tokens, decay_in(law, no_decay)), scale = whole.useful / effective;
  const X sum = share * X(law.loss(whole.params, scale * unique, scale * tokens)) + diluted;
  if (has_balance<Law> || part.exposed == 0) return sum;  // the Chinchilla and decay laws have no harm
  const double to_kind = part.kind_size / unique;
  const X harm = X(law.loss(whole.params, X(part.kind_size), tokens * to_kind)) -
                 X(law.loss(whole.params, effective * to_kind, effective * to_kind));
  return sum + part.exposed * X::larger(harm, 0) * (has_importance(part) ? X(1) - share : X(1));
}

/// X is Value, or Estimate in a search.
template <class X, class Law, class Parts, class Values>
constexpr double mix_loss(const Law& law, const Parts& parts, X params, const Values& tokens) {
  const X useful = useful_total<X>(law, parts, tokens);
  if (useful.value < least_count) return no_value;
  const Whole<X> whole = whole_of(law, params, useful);
  double sum = 0;
  for (std::size_t i = 0; i < parts.size(); ++i)
    sum += term_of(law, parts[i], whole, X(tokens[i]), tokens[i] > parts[i].unique_tokens).value;
  return sum;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The loss of a model trained on a mix, or the highest under several laws.
template <class Laws, class N, class Values>
DATAWALL_NODISCARD constexpr double loss(const Laws& laws, N params, const Mix<Values>& mix) {
  using namespace detail;
  const Value size = widened(params);
  check_params(size.value);
  require(is_count(mix.unique_tokens) && is_count(mix.effective_tokens),
          "a mix's effective tokens must be finite and above 0 for a loss, not {}", mix.effective_tokens);
  const auto parts = parts_of(mix.sources, unit_of(laws));
  return highest(laws, [&](const auto& law) { return checked_loss(mix_loss(law, parts, size, mix.tokens)); });
}

/// For each source, the overfitting of this model on that source alone, for the epochs that it has here.
template <class Laws, class N, class Values>
DATAWALL_NODISCARD constexpr Values overfitting(const Laws& laws, N params, const Mix<Values>& mix) {
  Values nats = detail::one_each<double>(mix.tokens);
  for (std::size_t i = 0; i < nats.size(); ++i) {
    const double unique = mix.sources[i].unique_tokens;
    nats[i] = overfitting(laws, Run{detail::widened(params), unique, detail::greater(mix.tokens[i], unique)});
  }
  return nats;
}

DATAWALL_END
