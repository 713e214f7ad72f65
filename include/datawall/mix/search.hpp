// From a mix to the floor of its valley: the size and each source's tokens with the least worst regret.
//
// Each step models every law's loss, and goes to where the worst of the models is lowest. That is where a
// weighted sum of them is lowest, for weights at which the laws that count are level with each other.
#pragma once

#include "model.hpp"
#include "weights.hpp"

DATAWALL_BEGIN_DETAIL

/// The tokens are those of the last phase.
template <class Values>
struct MixChoice {
  double params;
  Exposure<Values> phase;
  double value = unlimited;
};

/// The laws and the sources are checked, and must outlive it.
template <class Laws, class Sources>
class MixSearch {
 public:
  using Values = OneEach<double, Sources>;
  using Found = MixChoice<Values>;

  /// In nats: a search stops when it could gain no more.
  static constexpr double slack = 1e-5;
  OneEach<Part, Sources> parts;
  OneEach<double, Laws> offsets;  ///< as in Regret

  constexpr MixSearch(const Laws& laws, double unit, const Sources& sources, const Exposure<Values>& before)
      : parts(parts_of(sources, unit)),
        offsets(one_each<double>(laws)),
        laws_(laws),
        unit_(unit),
        sources_(sources),
        before_(before) {}

  /// A first guess: tokens by size, or by importance up to two epochs where that is stated.
  constexpr Found guess(const Choice& run) const {
    Values each = before_.tokens;
    for (std::size_t i = 0; i < each.size(); ++i) {
      const Source& source = sources_[i];
      each[i] = source.worth > 0 ? parts[i].importance * run.tokens / source.worth : 0;
      if (has_importance(source)) each[i] = lesser(each[i], 2 * source.unique_tokens);
    }
    return scaled(each, run);
  }

  /// In proportion to `each`, as far as the limits allow. A source that had nothing comes last.
  constexpr Found scaled(const Values& each, const Choice& run) const {
    return {run.params, shared_out(sources_, run.tokens, before_.tokens, [&](std::size_t i) {
              return each[i] > least_count ? Ramp::proportional(each[i])
                                           : Ramp::last(sources_[i].unique_tokens);
            })};
  }

  /// The floor under law k alone, which then sets that law's offset. The first law comes first.
  constexpr Found lowest_under(std::size_t k, const Found& start, const Limits& limits, double flops) {
    first_ = k, last_ = k + 1, offsets[k] = 0;
    const Found found = lowest(start, limits, flops);
    if (k == 0) first_loss_ = found.value;
    first_ = 0, last_ = laws_.size(), offsets[k] = found.value - first_loss_;
    return found;
  }

  /// `here` must be within the limits.
  constexpr Found lowest(Found here, const Limits& limits, double flops) {
    here.value = value_at(here);
    double damping = 1e-7 * unit_;
    for (int count = 0; count < 100 && here.value < no_value; ++count) {
      expand(here);
      for (;; damping = greater(8 * damping, 0.01 * unit_)) {
        for (std::size_t k = first_; k < last_; ++k) models_[k].stiffen(parts, stances_, damping);
        Found next = step_from(here, limits, flops);
        const double promise = here.value - next.value, foretold = next.value;
        next.value = is_finite(promise) ? value_at(next) : no_value;
        const bool gains = next.value < here.value;
        if (gains) here = next;
        const bool is_level = !(magnitude(promise) > slack * unit_) || damping > 1e3 * unit_;
        if (is_level ||
            (gains && promise < 100 * slack * unit_ && magnitude(next.value - foretold) < slack * unit_))
          return here;
        if (gains) break;
      }
      damping = damping / 8 + 1e-7 * unit_;
    }
    return here;
  }

 private:
  using Model = MixModel<OneEach<Cost, Sources>>;
  using Stances = OneEach<Stance, Sources>;

  constexpr Values all_phases(const Found& at) const {
    Values tokens = at.phase.tokens;
    for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] += before_.tokens[i];
    return tokens;
  }

  constexpr double value_at(const Found& at) const {
    const Values tokens = all_phases(at);
    double worst = -no_value;
    for (std::size_t k = first_; k < last_; ++k)
      worst = greater(worst,
                      ranked(mix_loss(laws_[k], parts, Estimate::with_log(at.params), tokens)) - offsets[k]);
    return worst;
  }

  /// In one step a share may fall to about a third. A parabola would overshoot to 0, and recover slowly.
  constexpr void expand(const Found& at) {
    const Values tokens = all_phases(at);
    const double total = before_.total + at.phase.total;
    for (std::size_t k = first_; k < last_; ++k)
      models_[k] = model_of(laws_[k], parts, at.params, tokens, total);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Source& source = sources_[i];
      const double least = (at.phase.tokens[i] / at.phase.total - parts[i].spillover) / 3;
      stances_[i] = {tokens[i] / total,       source.unique_tokens / total,     before_.tokens[i] / total,
                     room_in(source) / total, greater(least, source.min_share), source.max_share};
    }
  }

  /// Where the weighted sum of the models is lowest. It leaves each law's model there in `values_`.
  constexpr Found weighted_step(const Found& from, const Region& region, Choice& run) {
    Model sum{0, 0, 0, 0, one_each<Cost>(sources_)};
    for (std::size_t k = first_; k < last_; ++k) {
      if (weight_of(k) > 0) sum.add(models_[k], weight_of(k));
    }
    const double log_params = Estimate::log_of(from.params), total = before_.total + from.phase.total;
    Found to{0, from.phase, -no_value};
    using Law = Allotted<Model, Stances, Values>;
    const Law law{sum, stances_, log_params, total, before_.total / total, price_, to.phase.tokens};
    const Regret<Law> regret = alone(law);
    run = Downhill<Law>(regret, region, false, no_value)
              .from(Estimate::log_of(run.params), Estimate::log_of(run.tokens), 0.5)
              .run;
    law.loss(run.params, 0, run.tokens);
    const double x = Estimate::log_of(run.params) - log_params, y = run.tokens / total - 1;
    for (std::size_t k = first_; k < last_; ++k) {
      values_[k] = models_[k].base(x, y) - offsets[k];
      for (std::size_t i = 0; i < stances_.size(); ++i)
        values_[k] += models_[k].costs[i].of(stances_[i], to.phase.tokens[i], x, y);
      to.value = greater(to.value, values_[k]);
    }
    for (std::size_t i = 0; i < stances_.size(); ++i)
      to.phase.tokens[i] = greater(to.phase.tokens[i] * total - before_.tokens[i], 0);
    to.params = run.params, to.phase.total = run.tokens - before_.total;
    return to;
  }

  constexpr double weight_of(std::size_t k) const { return last_ - first_ == 1 ? 1 : weights_[k]; }

  /// Weight moves from the lowest law that has any to the highest, until they are level.
  constexpr Found step_from(const Found& from, Limits near, double flops) {
    Choice run{from.params, before_.total + from.phase.total};
    near.least_params = greater(near.least_params, run.params / 4),
    near.most_params = lesser(near.most_params, run.params * 4);
    near.fewest_tokens = greater(near.fewest_tokens, run.tokens * 0.4),
    near.most_tokens = lesser(near.most_tokens, run.tokens * 2.5);
    near.unique = unlimited;
    const Region region(near, flops, false);
    Found best = weighted_step(from, region, run);
    for (double earlier = -no_value; last_ - first_ > 1;) {
      std::size_t high = 0, low = 0;
      double bound = 0;  // no step is lower than the weighted sum
      for (std::size_t k = 0; k < values_.size(); ++k) {
        bound += weights_[k] * values_[k];
        if (values_[k] > values_[high]) high = k;
        if (weights_[low] == 0 || (weights_[k] > 0 && values_[k] < values_[low])) low = k;
      }
      const double gain = (from.value - bound) / unit_;  // a long step need not be exact
      const double enough = unit_ * greater(slack / 3, gain * lesser(5 * gain, 0.05));
      if (!(best.value - bound > enough && bound > earlier + enough * 1e-3)) break;
      const double of_high = weights_[high], of_low = weights_[low];
      const auto gap = [&](double moved) {
        if (moved == 0) return values_[high] - values_[low];
        weights_[high] = of_high + moved, weights_[low] = of_low - moved;
        const Found tried = weighted_step(from, region, run);
        if (tried.value < best.value) best = tried;
        return magnitude(values_[high] - values_[low]) > enough / 2 ? values_[high] - values_[low] : 0;
      };
      first_reaching(gap, 0, of_low, 0.2, 1e-5);
      earlier = bound;
    }
    return best;
  }

  constexpr OneEach<double, Laws> even_weights() const {
    auto weights = offsets;
    for (double& weight : weights) weight = 1 / static_cast<double>(weights.size());
    return weights;
  }

  const Laws& laws_;
  double unit_;
  const Sources& sources_;
  Exposure<Values> before_;
  std::size_t first_ = 0, last_ = laws_.size();  ///< the laws that count
  double first_loss_ = 0, price_ = 0;
  OneEach<double, Laws> weights_ = even_weights(), values_ = weights_;
  OneEach<Model, Laws> models_ = one_each<Model>(laws_);
  Stances stances_ = one_each<Stance>(sources_);
};

DATAWALL_END_DETAIL
