// From a mix to the floor of its valley: the size and each source's tokens with the least worst regret.
//
// Each step models every law's loss, and goes to where the worst of the models is lowest. That is where a
// weighted sum of them is lowest, for weights at which the laws that count are level with each other.
#pragma once

#include "model.hpp"
#include "weights.hpp"

DATAWALL_BEGIN_DETAIL

/// The laws and the parts are checked, and must outlive it.
template <class Laws, class Parts>
class MixSearch {
 public:
  using Values = OneEach<double, Parts>;

  /// The tokens are those of the last phase. The value is the worst regret, plus the first law's best loss.
  struct Found {
    double params;
    Exposure<Values> phase;
    double value = unlimited;
  };

  constexpr MixSearch(const Laws& laws, double unit, const Parts& parts, const Exposure<Values>& before)
      : laws_(laws), unit_(unit), parts_(parts), before_(before) {}

  /// A first guess: by size or importance, but not far out on the flat part of a source's repeats.
  constexpr Found guess(const Choice& run) const {
    Values each = before_.tokens;
    for (std::size_t i = 0; i < each.size(); ++i) {
      const Part& part = parts_[i];
      const double wanted = part.worth > 0 ? part.wanted * (before_.total + run.tokens) / part.worth : 0;
      const double epochs = has_importance(part) ? 2 : 1 + 3 * lesser(decay_of(part, no_decay), 1e100);
      each[i] = lesser(wanted, epochs * part.unique_tokens) - each[i];
    }
    return scaled(each, run);
  }

  /// The same shares for another run, as far as the limits allow. A source that had nothing comes last.
  constexpr Found scaled(const Values& each, const Choice& run) const {
    const auto ramp_of = [&](std::size_t i) {
      const double tokens = before_.tokens[i] + each[i];
      return tokens > least_count ? Ramp::proportional(tokens) : Ramp::last(parts_[i].unique_tokens);
    };
    return {run.params, shared_out(parts_, run.tokens, before_.tokens, ramp_of)};
  }

  /// The best under law k alone, from which its regret is then measured. Call it for each law, in order.
  constexpr Found lowest_under(std::size_t k, const Found& start, const Limits& limits, double flops) {
    heed(k, k + 1);
    Found found = lowest(start, limits, flops);
    if (k == 0) first_loss_ = found.value;
    heed(0, laws_.size()), offsets_[k] = checked_loss(found.value) - first_loss_;
    return found;
  }

  /// From within the limits, until no more than `slack` is left to gain. A failed step stiffens the models.
  constexpr Found lowest(Found here, const Limits& limits, double flops, double slack = 0) {
    slack_ = greater(slack, 1e-5 * unit_), here.value = value_at(here);
    double damping = 0;
    bool has_moved = true;
    for (int count = 0; count < 200 && here.value < no_value && damping < 1e3; ++count) {
      if (has_moved) expand(here);
      stiffen(unit_ * (damping + 1e-7));
      Found next = step_from(here, limits, flops);
      const double foretold = next.value, promise = here.value - foretold;
      next.value = is_finite(promise) ? value_at(next) : no_value;
      has_moved = next.value < here.value;
      if (has_moved) here = next;
      const bool has_landed = has_moved && promise < 20 * slack_ && magnitude(here.value - foretold) < slack_;
      if (has_landed || !(magnitude(promise) > slack_)) break;
      damping = has_moved ? damping / 8 : greater(8 * damping, 0.01);
    }
    return here;
  }

 private:
  using Model = MixModel<OneEach<Cost, Parts>>;
  using Stances = OneEach<Stance, Parts>;

  /// From now on only the laws from `first` to before `last` count, with even weights.
  constexpr void heed(std::size_t first, std::size_t last) {
    first_ = first, last_ = last;
    for (std::size_t k = first; k < last; ++k) weights_[k] = 1 / static_cast<double>(last - first);
  }

  constexpr Values all_phases(const Found& at) const {
    Values tokens = at.phase.tokens;
    for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] += before_.tokens[i];
    return tokens;
  }

  constexpr double value_at(const Found& at) const {
    const Values tokens = all_phases(at);
    const Estimate params = Estimate::with_log(at.params);
    double worst = -no_value;
    for (std::size_t k = first_; k < last_; ++k)
      worst = greater(worst, ranked(mix_loss(laws_[k], parts_, params, tokens)) - offsets_[k]);
    return worst;
  }

  /// In one step a share may fall to about a third. A parabola would overshoot to 0, and recover slowly.
  constexpr void expand(const Found& at) {
    const Values tokens = all_phases(at);
    const double total = before_.total + at.phase.total;
    for (std::size_t k = first_; k < last_; ++k)
      models_[k] = model_of(laws_[k], parts_, at.params, tokens, total);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Part& part = parts_[i];
      const double least = (at.phase.tokens[i] / at.phase.total - part.spillover) / 3;
      stances_[i] = {tokens[i] / total,     part.unique_tokens / total,     before_.tokens[i] / total,
                     room_in(part) / total, greater(least, part.min_share), part.max_share};
    }
  }

  /// Charges about `damping` for a change by a factor of e, in the size or in any source's tokens.
  constexpr void stiffen(double damping) {
    for (std::size_t k = first_; k < last_; ++k) models_[k].xx += damping, models_[k].yy += damping;
    for (std::size_t i = 0; i < stances_.size(); ++i) {
      const double reach = stances_[i].now + lesser(stances_[i].unique, 1) / 10;
      const double added = damping * (parts_[i].wanted / reach + 1) / reach;
      for (std::size_t k = first_; k < last_; ++k) models_[k].costs[i].stiffen(stances_[i], added);
    }
  }

  /// Where the weighted sum of the models is lowest. It starts from `run`, and updates that and `values_`.
  constexpr Found weighted_step(const Found& from, const Region& region, Choice& run) {
    const std::size_t count = stances_.size();
    Model sum{0, 0, 0, 0, one_each<Cost>(parts_)};
    for (std::size_t k = first_; k < last_; ++k) {
      const Model& one = models_[k];
      const double w = weights_[k];
      sum.value += w * one.value, sum.x += w * one.x, sum.xx += w * one.xx, sum.yy += w * one.yy;
      for (std::size_t i = 0; i < count && w > 0; ++i) sum.costs[i].add(one.costs[i], w);
    }
    const double log_params = Estimate::log_of(from.params), total = before_.total + from.phase.total;
    Found to{0, from.phase, -no_value};
    using Law = Allotted<Model, Stances, Values>;
    const Law law{sum, stances_, log_params, total, before_.total / total, price_, to.phase.tokens};
    const Regret<Law> regret = alone(law);
    Downhill<Law> downhill(regret, region, false, no_value);
    run = downhill.from(Estimate::log_of(run.params), Estimate::log_of(run.tokens), 0.5).run;
    law.loss(run.params, 0, run.tokens);  // leaves this run's tokens in `to`
    const double x = Estimate::log_of(run.params) - log_params, y = run.tokens / total - 1;
    for (std::size_t k = first_; k < last_; ++k) {
      const Model& one = models_[k];
      double& value = values_[k] = one.base(x, y) - offsets_[k];
      for (std::size_t i = 0; i < count; ++i) value += one.costs[i].of(stances_[i], to.phase.tokens[i], x, y);
      to.value = greater(to.value, value);
    }
    for (std::size_t i = 0; i < count; ++i)
      to.phase.tokens[i] = greater(to.phase.tokens[i] * total - before_.tokens[i], 0);
    to.params = run.params, to.phase.total = run.tokens - before_.total;
    return to;
  }

  /// Weight moves from the lowest law that has any to the highest, until they are level.
  constexpr Found step_from(const Found& from, Limits close, double flops) {
    Choice run{from.params, before_.total + from.phase.total};
    close.least_params = greater(close.least_params, run.params / 4);
    close.most_params = lesser(close.most_params, run.params * 4);
    close.fewest_tokens = greater(close.fewest_tokens, run.tokens * 0.4);
    close.most_tokens = lesser(close.most_tokens, run.tokens * 2.5), close.unique = unlimited;
    const Region region(close, flops, false);
    Found best = weighted_step(from, region, run);
    for (double earlier = -no_value; last_ - first_ > 1;) {
      std::size_t high = 0, low = 0;
      double bound = 0;  // no step is lower than the weighted sum
      for (std::size_t k = 0; k < values_.size(); ++k) {
        bound += weights_[k] * values_[k];
        if (values_[k] > values_[high]) high = k;
        if (weights_[low] == 0 || (weights_[k] > 0 && values_[k] < values_[low])) low = k;
      }
      const double gain = from.value - bound;  // a long step need not be exact
      const double enough = greater(slack_ / 2, gain * lesser(20 * gain / unit_, 0.1));
      if (!(best.value - bound > enough && bound > earlier + enough * 1e-3)) break;
      earlier = bound;
      const double of_high = weights_[high], of_low = weights_[low], apart = values_[high] - values_[low];
      const auto gap = [&](double moved) {
        if (moved == 0) return apart;
        weights_[high] = of_high + moved, weights_[low] = of_low - moved;
        const Found tried = weighted_step(from, region, run);
        if (tried.value < best.value) best = tried;
        const double left = values_[high] - values_[low];
        if (left < apart) leverage_ = (apart - left) / moved;
        return magnitude(left) > greater(enough / 2, apart / 3) ? left : 0;
      };
      first_reaching(gap, 0, of_low, clamped(apart / leverage_, 1e-4, 0.3), 1e-5);
    }
    return best;
  }

  const Laws& laws_;
  double unit_;
  const Parts& parts_;
  Exposure<Values> before_;
  std::size_t first_ = 0, last_ = 0;
  double leverage_ = unit_ / 10;  ///< how fast moving weight last closed the gap between two laws
  double first_loss_ = 0, price_ = 0, slack_ = 0;
  OneEach<double, Laws> offsets_ = one_each<double>(laws_), weights_ = offsets_, values_ = offsets_;
  OneEach<Model, Laws> models_ = one_each<Model>(laws_);
  Stances stances_ = one_each<Stance>(parts_);
};

DATAWALL_END_DETAIL
