// The size, the tokens and the weights for a budget, chosen together.
#pragma once

#include "search.hpp"

namespace datawall {

/// The run's unique tokens are those of all the sources, and `epochs` is over them all.
template <class Values>
struct MixPlan : Plan {
  Mix<Values> mix{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// Checked sources under a budget's max_epochs, and the runs that they and the budget allow.
template <class Sources>
struct MixLimits {
  Sources sources;
  Limits runs;
};

template <class Sources>
constexpr MixLimits<OneEach<Source, Sources>> mix_limits(const Sources& given, const Budget& budget) {
  check_sources(given, 0);
  check_shares(given);
  auto sources = one_each<Source>(given);
  Sum unique;
  bool has_worth = false;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    sources[i] = given[i].with_max_epochs(lesser(given[i].max_epochs, budget.max_epochs));
    unique.add(given[i].unique_tokens);
    has_worth = has_worth || (given[i].worth > 0 && given[i].max_share > 0);
  }
  require(has_worth, "a plan needs a source whose worth and max_share are above 0");
  Limits runs = checked_limits(budget.with_unique_tokens(unique.total()));
  runs.most_tokens = most_tokens_from(sources);
  require(runs.least_tokens() <= runs.most_tokens * (1 + rounding),
          "min_params conflicts with the sources' max_epochs and shares: {} parameters need {} tokens, but "
          "{} are allowed",
          runs.least_params, runs.least_tokens(), runs.most_tokens);
  return {sources, runs};
}

template <class Laws, class Offsets, class Sources>
constexpr auto search_within(const Laws& laws, const Offsets& offsets, const MixLimits<Sources>& limits,
                             double flops) {
  return MixSearch<Laws, Offsets, Sources>(laws, offsets, limits.sources, limits.runs, flops);
}

template <class Laws, class Sources, class Values>
constexpr MixPlan<Values> mix_plan(const Laws& laws, const MixLimits<Sources>& limits, double flops,
                                   const MixChoice<Values>& found) {
  const Choice run = trimmed_to_limits(limits.runs, flops, {found.params, found.seen.total});
  const auto offsets = one_each<double>(laws);
  const auto seen = search_within(laws, offsets, limits, flops).scaled(found.seen.tokens, run.tokens);
  const Mix<Values> mix = mix_of(limits.sources, seen, unseen(limits.sources), least_decay(laws));
  const Plan plan = plan_of(limits.runs, flops, run, loss(laws, run.params, mix));
  require(!is_unbounded(plan.run), "the best run is outside 1e-50 to 1e50: {} parameters, {} tokens",
          run.params, run.tokens);
  return {plan, mix};
}

/// A worth is rarely known to a tenth. So a source that near in worth to one that `best` chooses keeps a
/// quarter of its share by size, and gets half if `best` gives it less than that quarter.
template <class Sources, class Values>
constexpr Sources kept_diverse(Sources sources, const Exposure<Values>& best,
                               const Exposure<Values>& by_size) {
  double least_chosen = unlimited;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (best.tokens[i] > (sources[i].min_share + 1e-9) * best.total)
      least_chosen = lesser(least_chosen, sources[i].worth);
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].worth < 0.9 * least_chosen) continue;
    const double quarter = by_size.tokens[i] / by_size.total / 4;
    const bool is_dropped = best.tokens[i] < quarter * best.total;
    sources[i].min_share = greater(sources[i].min_share, is_dropped ? 2 * quarter : quarter);
  }
  return sources;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The size, tokens and weights with the lowest loss. The sources take the place of the budget's
/// unique_tokens, and its max_epochs holds for each of them.
template <class Law, class Sources>
DATAWALL_NODISCARD constexpr auto plan(const Law& law, const Budget& budget, const Sources& sources) {
  const auto laws = detail::checked_laws(detail::as_law(law));
  const auto limits = detail::mix_limits(sources, budget);
  const std::array<double, 1> offsets{};
  return detail::mix_plan(laws, limits, budget.flops,
                          detail::search_within(laws, offsets, limits, budget.flops).best());
}

/// The cheapest size, tokens and weights whose worst regret over the laws is within `tolerance` of the least.
/// It does not drop a source for a small discount, if keeping it takes no more than half of the tolerance.
template <class Laws, class Sources, std::enable_if_t<detail::is_range<Sources>, int> = 0>
DATAWALL_NODISCARD constexpr auto safe_plan(const Laws& laws, const Budget& budget, const Sources& sources,
                                            double tolerance = default_tolerance) {
  detail::check_tolerance(tolerance);
  const auto each = detail::checked_laws(laws);
  const auto given = detail::mix_limits(sources, budget);
  auto offsets = detail::one_each<double>(each);  // they leave 1 plus the regret
  for (std::size_t k = 0; k < each.size(); ++k) offsets[k] = plan(each[k], budget, sources).loss - 1;
  auto search = detail::search_within(each, offsets, given, budget.flops);
  const auto best = search.best();

  const auto diverse = detail::mix_limits(
      detail::kept_diverse(given.sources, best.seen, search.by_size(best.seen.total)), budget);
  auto narrower = detail::search_within(each, offsets, diverse, budget.flops);
  const auto kept =
      narrower.best_near({best.params, narrower.scaled(best.seen.tokens, best.seen.total), 0}, 0.1);
  const bool keeps = kept.value <= best.value + tolerance / 2;
  const auto& limits = keeps ? diverse : given;

  auto found = keeps ? kept : best;
  const double most = limits.runs.flops({found.params, found.seen.total});
  const auto spare = [&](double cut) {
    if (cut == 0) return best.value + tolerance - found.value;
    const double flops = detail::greater(most * detail::exp_of(-cut), limits.runs.least_flops());
    const auto tried = detail::search_within(each, offsets, limits, flops).best_near(found, 0.1);
    if (tried.value <= best.value + tolerance) found = tried;
    return best.value + tolerance - tried.value;
  };
  detail::first_reaching(spare, 0, detail::ln(most / limits.runs.least_flops()), 0.5, 1e-4);
  auto result = detail::mix_plan(each, limits, budget.flops, found);
  result.mix.sources = given.sources;
  return result;
}

DATAWALL_END
