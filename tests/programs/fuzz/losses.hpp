// D' and the losses, singly against the oracle and in batches against that.
#pragma once

#include "input.hpp"

namespace fuzz {

inline void fuzz_curve(Input& in) {
  const double unique = in.count();
  const double total = in.count();
  const double decay = in.number(0.01, 1e7);
  const double effective = dw::effective_tokens(unique, total, decay);
  EXPECT(effective >= std::min({unique, total, dw::unlimited}) && effective <= total);
  if (total < 1e300 && decay < 1e200 && decay > 1e-200)
    EXPECT(agree(effective, oracle::effective(unique, total, decay)));
  for (const double share :
       {dw::marginal_value(unique, total, decay), dw::effective_share(unique, total, decay)}) {
    EXPECT(share >= 0 && share <= 1);
  }
  EXPECT(is_number(dw::epochs(unique, total)) && is_number(dw::repeats(unique, total)) &&
         is_number(dw::half_life(decay)));
  EXPECT(dw::tokens_for_effective(unique, effective, decay).value_or(effective) >=
         effective * (1 - 1e-12) - 1e-320);
  EXPECT(dw::epochs_at_marginal_value(in.number(1e-9, 1), decay) >= 1);
}

template <class Law>
void fuzz_loss(Input& in, const Law& law) {
  const dw::Run run = in.run();
  const double loss = dw::loss(law, run);
  const oracle::Wide exact = exact_loss(law, run);
  EXPECT(loss > 0 && (!std::isfinite(exact) || agree(loss, exact, 1e-9)));
  const dw::NextFlop next = dw::next_flop(law, run);
  EXPECT(std::isfinite(next.more_epochs) && std::isfinite(next.more_params) &&
         std::isfinite(next.fresh_data));
  const double wasted = dw::wasted_flops(law, run);
  EXPECT(wasted >= 0 && wasted <= dw::training_flops(run));
  if constexpr (std::is_same_v<Law, dw::DecayLaw> || is_own<Law>)
    EXPECT(dw::loss_floor(law, run.unique_tokens) <= loss * (1 + 1e-9));
  if constexpr (std::is_same_v<Law, dw::BoundedLaw>) {
    EXPECT(loss >= law.E * (1 - 1e-12) && loss <= (law.E + law.M) * (1 + 1e-12));
    Law harmless = law;
    harmless.harm = 0;
    EXPECT(agree(loss - dw::overfitting(law, run), exact_loss(harmless, run), 1e-9));
  }
  EXPECT(!dw::to_string(run).empty() && !dw::to_string(law).empty());
  if constexpr (!is_own<Law> && !std::is_same_v<Law, dw::BoundedLaw>)
    EXPECT(dw::suited_params(law, run.unique_tokens, in.number(0.1, 100)) > 0);
}

template <class T, class Law>
void fuzz_batch(Input& in, const Law& law) {
  const auto set = static_cast<dw::InstructionSet>(in.ConsumeIntegralInRange(0, 4));
  const auto size = in.size(0, 70);
  dw::batch::use(set);
  std::vector<T> columns[3];
  for (auto& column : columns) {
    column.assign(size, dw::conversion::saturated<T>(std::abs(in.count())));
    if (size > 0) column[in.size(0, size - 1)] = dw::conversion::saturated<T>(std::abs(in.count()));
  }
  const auto& [params, unique, tokens] = columns;
  const auto same = [](T got, T single) {
    return std::abs(got - single) <= (sizeof(T) == 8 ? 1e-11 : 1e-4) * single + 1e-37;
  };
  const double decay = in.number(0.01, 1e7);
  std::vector<T> out(size);
  dw::batch::marginal_value(unique, tokens, out, decay);
  for (std::size_t i = 0; i < size; ++i)
    EXPECT(same(out[i], dw::marginal_value(unique[i], tokens[i], decay)));
  dw::batch::effective_tokens(unique, tokens, out, decay);
  for (std::size_t i = 0; i < size; ++i)
    EXPECT(out[i] == tokens[i] || same(out[i], dw::effective_tokens(unique[i], tokens[i], decay)));
  dw::batch::loss(law, params, unique, tokens, out);
  for (std::size_t i = 0; i < size; ++i)
    EXPECT(same(out[i], dw::loss(law, dw::BasicRun<T>{params[i], unique[i], tokens[i]})));
  if (size == 0) return;
  dw::batch::loss_grid(law, dw::Span{params.data(), 1}, unique[0], tokens, out);
  for (std::size_t i = 0; i < size; ++i)
    EXPECT(same(out[i], dw::loss(law, dw::BasicRun<T>{params[0], unique[0], tokens[i]})));
}

}  // namespace fuzz
