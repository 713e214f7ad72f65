// What each law makes of several sources' tokens taken together, before any harm.
#pragma once

#include "../hooks/own.hpp"
#include "../hooks/published.hpp"

DATAWALL_BEGIN_DETAIL

/// The unique tokens seen, their D', and the tokens processed.
struct Pool {
  double unique, effective, tokens;
};

/// A law and the counts at which it gives a pool's loss.
template <class Law>
struct Pooled {
  Law law;
  double unique, tokens;

  template <class X>
  constexpr double loss(X params) const {
    return X(law.loss(params, X(unique), X(tokens))).value;
  }
};

/// D' counts as that many fresh tokens.
template <class Law>
constexpr Pooled<Law> pooled(const Law& law, const Pool& pool) {
  return {law, pool.effective, pool.effective};
}

/// N' follows the unique tokens.
constexpr Pooled<DecayLaw> pooled(DecayLaw law, const Pool& pool) {
  law.data_decay = unlimited;
  return {law, pool.unique, pool.effective};
}

/// The slow start follows the tokens processed. Those beyond D' add nothing else.
constexpr Pooled<BoundedLaw> pooled(BoundedLaw law, const Pool& pool) {
  law.harm = 0, law.data_decay = 1e-18;
  return {law, pool.effective, greater(pool.tokens, pool.effective)};
}

DATAWALL_END_DETAIL
