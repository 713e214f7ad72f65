// The shape and the steps with the lowest loss, or with the least compute for a loss.
#pragma once

#include "shapes.hpp"

DATAWALL_BEGIN_DETAIL

/// Where a run stops. A law may have a valley of each kind, so each is followed on its own.
enum Stop { at_limit, in_first_epoch, after_repeats, after_many_repeats };

/// Tries a shape in each doubling of the size, and then in ever narrower bands around the best. Of a band it
/// takes the widest shape, whose attention costs the least for its size.
template <class Law>
class ShapeSearch {
 public:
  constexpr ShapeSearch(const Law& law, const Shapes& shapes, double tolerance) : law_(law), shapes_(shapes) {
    try_doublings();
    for (int level = 0; level < levels; ++level) {
      for (const Stop stop : {at_limit, in_first_epoch, after_repeats, after_many_repeats}) {
        if (best_[stop].groups > 0 && best_[stop].loss <= lowest().loss + tolerance + band_widths[level])
          close_in(stop, level);
      }
    }
  }

  /// It has no groups if nothing is allowed.
  constexpr const Trial& lowest() const { return best_[lowest_]; }

  /// The least compute that reaches `target`, looking from each of the valleys that do.
  constexpr Trial cheapest(double target) const {
    Trial found;
    for (const Trial& valley : best_) {
      if (valley.loss > target) continue;
      const Trial trial = cheapest_from(valley, target);
      if (trial.flops < found.flops) found = trial;
    }
    return found;
  }

 private:
  static constexpr int levels = 6;
  static constexpr double band_widths[levels] = {0.24, 0.08, 0.027, 0.009, 0.003, 0.001};  // in ln N
  static constexpr double log_many_epochs = 5;
  /// On each side of the best. Constant evaluation cannot afford more.
  static constexpr int bands() { return DATAWALL_IS_CONSTANT() ? 3 : 9; }

  constexpr Trial cheapest_from(Trial best, double target) const {
    const auto cheapen = [&](const Trial& shape) {
      if (shape.groups == 0) return;
      const double tokens = best.steps * shapes_.tokens_per_step;
      Probe reached = valley_of(at_limit, shape, tokens);
      for (const Stop stop : {in_first_epoch, after_repeats})
        reached = reached.value > target ? valley_of(stop, shape, tokens) : reached;
      if (reached.value > target) return;
      const auto spare = [&](double cut) {
        return target - loss_at(shape, Estimate::from_log(reached.at - cut));
      };
      const double cut = first_reaching(spare, 0, reached.at - shape.log_least_tokens, 0.1, 1e-6);
      const Trial trial = in_whole_steps(shape, reached.at - greater(cut - 3e-6, 0), target);
      if (trial.loss <= target && trial.flops < best.flops) best = trial;
    };
    cheapen(best);
    for (int level = 0, round = 0; level < levels && round < 100; ++round) {
      const double before = best.log_params;
      around(best.params, level,
             [&](double low, double high) { cheapen(shapes_.widest(low, high, best.flops)); });
      if (magnitude(best.log_params - before) < (bands() - 1) * band_widths[level]) ++level;
    }
    return best;
  }

  constexpr void try_doublings() {
    const Limits& limits = shapes_.limits;
    double high = lesser(nearest_allowed(limits, shapes_.flops / 6, least_count).params * 2, most_whole);
    for (; high >= greater(limits.least_params, 1); high /= 2) {
      const Trial shape = shapes_.widest(high / 2, high, shapes_.flops);
      if (shape.groups == 0) continue;
      const double tokens = first_turn(shape);
      double loss = unlimited;
      for (const Stop stop : {at_limit, in_first_epoch, after_repeats})
        loss = lesser(loss, lower(stop, shape, tokens));
      if (DATAWALL_IS_CONSTANT() && loss > lowest().loss + 0.3) return;  // far too small
    }
  }

  constexpr void close_in(Stop stop, int level) {
    around(best_[stop].params, level, [&](double low, double high) {
      const Trial shape = shapes_.widest(low, high, shapes_.flops);
      if (shape.groups == 0) return;
      const double tokens = best_[stop].steps * shapes_.tokens_per_step;
      lower(stop, shape, tokens);
      // A valley just short of the limit may have fallen between two doublings.
      if (stop == at_limit && level < 2)
        lower(tokens > unique_.value ? after_repeats : in_first_epoch, shape, tokens);
    });
  }

  template <class Try>
  static constexpr void around(double params, int level, Try try_band) {
    const double ratio = Estimate::from_log(band_widths[level]).value;
    double above = params + 1;
    double below = params - 1;
    for (int band = 0; band < bands(); ++band, above *= ratio, below /= ratio)
      try_band(below / ratio, below), try_band(above, above * ratio);
  }

  DATAWALL_INLINE constexpr double loss_at(const Trial& shape, Estimate tokens) const {
    const Estimate& seen = tokens.value < unique_.value ? tokens : unique_;
    return scalar::fastest<estimated_loss<Law>>(&law_, shape.log_params, seen.value, seen.logarithm,
                                                tokens.value, tokens.logarithm);
  }

  /// The tokens after which doubling the epochs first does harm. A longer stride can step over that valley.
  constexpr double first_turn(const Trial& shape) const {
    Probe lowest{greater(unique_.logarithm + ln2, shape.log_least_tokens), unlimited};
    for (int doublings = 0; doublings < 7 && lowest.at + ln2 < shape.log_most_tokens; ++doublings) {
      const double at = doublings == 0 ? lowest.at : lowest.at + ln2;
      const double loss = loss_at(shape, Estimate::from_log(at));
      if (loss >= lowest.value) break;
      lowest = {at, loss};
    }
    return Estimate::from_log(lesser(lowest.at, shape.log_most_tokens)).value;
  }

  /// The lowest loss near `tokens` for one kind of stop, and where it is in ln D.
  constexpr Probe valley_of(Stop stop, const Trial& shape, double tokens) const {
    const auto by_log = [&](double log_tokens) { return loss_at(shape, Estimate::from_log(log_tokens)); };
    if (stop == at_limit) return {shape.log_most_tokens, by_log(shape.log_most_tokens)};
    const double low =
        stop >= after_repeats ? greater(unique_.logarithm, shape.log_least_tokens) : shape.log_least_tokens;
    const double high =
        stop >= after_repeats ? shape.log_most_tokens : lesser(unique_.logarithm, shape.log_most_tokens);
    return low < high ? lowest_near(by_log, low, high, Estimate::log_of(tokens), 0.2, 1e-6)
                      : Probe{low, unlimited};
  }

  /// The fewer of the two nearest counts of steps if it reaches `target`, and else the better.
  constexpr Trial in_whole_steps(Trial trial, double log_tokens, double target = 0) const {
    const double step = shapes_.tokens_per_step;
    const double fewer = log_tokens == trial.log_most_tokens
                             ? trial.most_steps
                             : rounded_down(Estimate::from_log(log_tokens).value / step);
    trial.loss = unlimited;
    for (int more = 0; more < (fewer < trial.most_steps ? 2 : 1) && trial.loss > target; ++more) {
      const double steps = clamped(fewer + more, trial.least_steps, trial.most_steps);
      const double loss = loss_at(trial, {steps * step, Estimate::log_of(steps * step), true});
      if (loss < trial.loss) trial.steps = steps, trial.loss = loss;
    }
    trial.flops = true_flops(trial.token_flops, trial.steps * step, shapes_.limits);
    return trial;
  }

  /// Returns the loss in that valley, and keeps the trial if it is the best of its kind.
  constexpr double lower(Stop stop, const Trial& shape, double tokens) {
    const Probe found = valley_of(stop, shape, tokens);
    if (found.at > unique_.logarithm)
      stop = found.at > unique_.logarithm + log_many_epochs ? after_many_repeats : after_repeats;
    if (found.at == shape.log_most_tokens) stop = at_limit;
    if (found.value >= best_[stop].loss) return found.value;
    const Trial trial = in_whole_steps(shape, found.at);
    if (trial.loss < lowest().loss) lowest_ = stop;
    if (trial.loss < best_[stop].loss) best_[stop] = trial;
    return found.value;
  }

  const Law& law_;
  const Shapes& shapes_;
  Estimate unique_{shapes_.limits.unique, Estimate::log_of(shapes_.limits.unique), true};
  Trial best_[4]{};
  Stop lowest_ = at_limit;
};

/// Clang 9 cannot deduce the class's law inside a generic lambda.
template <class Law>
constexpr ShapeSearch<Law> search_shapes(const Law& law, const Shapes& shapes, double tolerance) {
  return {law, shapes, tolerance};
}

DATAWALL_END_DETAIL
