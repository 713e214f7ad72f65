// Writes a Program. Vector code has no special cases, so it tracks the octaves that each slot can reach, and
// adds a check wherever it cannot prove that a step's arguments are in range.
#pragma once

#include <utility>

#include "program.hpp"
#include "value.hpp"

DATAWALL_BEGIN_DETAIL

/// The octaves of a magnitude. One that may be 0, or may overflow, has that bound at -`none` or `none`.
struct Octaves {
  static constexpr double none = 1e9;
  double low, high;
  bool may_be_negative = false;
  bool may_underflow = false;  ///< so that a 0 or a tiny value may be wrong, which a weak power would magnify
};

struct Factor {
  Slot slot;
  Exponent<double> power;

  static constexpr int most_whole = 4;
  /// The power if it is whole and small enough to multiply out, and else 0.
  constexpr int whole() const {
    return power.tail == 0 && magnitude(power.head) <= most_whole && is_whole(power.head)
               ? static_cast<int>(power.head)
               : 0;
  }
};

/// coefficient * the product of powers of slots
struct Term {
  double coefficient;
  int count;
  Factor factors[most_factors];

  constexpr bool is_scaled_slot() const { return count == 1 && factors[0].whole() == 1; }
};

template <class T>
class Assembler {
  using Code = Program<T>;

 public:
  /// Arguments of logarithms and divisors are within this many octaves of 1.
  static constexpr double safe = Layout<T>::wide ? 590 : 120;
  bool failed = false;  ///< whether the formula is too long or too odd for vectors

  Assembler(Code& code, bool has_tables) : code_(code), has_tables_(has_tables) {
    code.step_count = code.constant_count = code.table_count = code.tabulated = 0;
    for (Slot slot = 0; slot < Code::first_free; ++slot) slots_[slot] = {{lowest_octave, highest_octave<T>}};
  }

  Slot constant(double value) {
    const T narrow =
        is_within(magnitude(value), 0, most_value) ? static_cast<T>(value) : (failed = true, T(1));
    for (int i = 0; i < code_.constant_count; ++i) {
      if (code_.constants[i].value == narrow) return code_.constants[i].slot;
    }
    const Slot slot = new_slot(octaves_of(value));
    if (!failed) code_.constants[code_.constant_count++] = {slot, narrow};
    return slot;
  }

  /// From here on the slot is from 2^low to 2^high, and not negative.
  void confine(Slot slot, double low, double high) {
    auto& [known, log, checker, allowed] = slots_[slot];
    if (!known.may_be_negative && known.low >= low && known.high <= high) return;
    known = {greater(known.low, low), lesser(known.high, high), false, known.may_underflow && low < -safe};
    allowed = {greater(allowed.low, low), lesser(allowed.high, high)};
    failed = failed || allowed.low >= allowed.high;
    if (slot < Code::seen || failed) return;
    if (checker == nullptr) checker = &add_sum(Action::linear, {slot}, 1, {}, constant(0));  // a copy
    checker->checks = true, checker->window = Window<T>::between(allowed.low, allowed.high);
  }

  /// addend + term
  Slot sum(const Term& term, Slot addend) {
    Term heavy{magnitude(term.coefficient), 0, {}};
    Slot above[Factor::most_whole * most_factors + 1];
    Slot below[Factor::most_whole * most_factors];
    int ups = 0;
    int downs = 0;
    for (int i = 0; i < term.count; ++i) {
      const Factor& factor = term.factors[i];
      if (factor.whole() == 0) heavy.factors[heavy.count++] = factor;
      for (int k = 0; k < factor.whole(); ++k) above[ups++] = factor.slot;
      for (int k = 0; k > factor.whole(); --k) below[downs++] = factor.slot;
    }
    double scale = term.coefficient;
    // A power of a ratio takes one power and not two. Its divisor is the factor that cannot be 0.
    if (const Exponent<double>& p = heavy.factors[0].power, &q = heavy.factors[1].power;
        heavy.count == 2 && p.head == -q.head && p.tail == -q.tail && magnitude(p.value) <= 2) {
      if (p.value < 0) std::swap(heavy.factors[0], heavy.factors[1]);
      const Term base{1, 2, {{heavy.factors[0].slot, {1, 1, 0}}, {heavy.factors[1].slot, {-1, -1, 0}}}};
      heavy = {heavy.coefficient, 1, {{sum(base, constant(0)), heavy.factors[0].power}}};
    }
    while (heavy.count > 1 && splits(heavy))
      above[ups++] = sum_of_powers({1, 1, {heavy.factors[--heavy.count]}}, constant(0));
    if (heavy.count > 0) {
      if (ups + downs == 0 && scale > 0) return sum_of_powers(heavy, addend);
      above[ups++] = sum_of_powers(heavy, constant(0), /*is_factor=*/true);
      scale = scale > 0 ? 1 : -1;
    }
    for (;; scale = 1) {  // two above and two below at a time
      Slot in[4];
      const Action action = downs > 0 ? Action::ratio : ups > 1 ? Action::product : Action::linear;
      const int used = action == Action::ratio ? 4 : action == Action::product ? 2 : 1;
      Octaves reach = octaves_of(scale);
      for (int k = 0; k < 4; ++k) {
        in[k] = k >= used             ? 0
                : k < 2 && ups > 0    ? above[--ups]
                : k >= 2 && downs > 0 ? below[--downs]
                                      : constant(1);
        // Another factor could bring what an underflow lost back into sight.
        if (k < used && (used > 1 || reach.high > 20) && slots_[in[k]].octaves.may_underflow)
          confine(in[k], -safe, Layout<T>::bias);
        if (k < used) reach = times(reach, in[k], k < 2 ? 1 : -1);
      }
      const bool last = ups + downs == 0;
      Step<T>& step =
          add_sum(action, {in[0], in[1], in[2], in[3]}, scale, reach, last ? addend : constant(0));
      if (last) return step.out;
      above[ups++] = step.out;
    }
  }

  /// e^(rate x y). The step checks that this is not too large.
  Slot exp(double rate, Slot x, Slot y) {
    const Octaves argument = times(times(octaves_of(rate), finite(x), 1), finite(y), 1);
    const double most = exp_of(lesser(argument.high, 20) * ln2) * log2e + 1;
    const bool falls = rate < 0 && !slots_[x].octaves.may_be_negative && !slots_[y].octaves.may_be_negative;
    failed = failed || !is_within(magnitude(rate), 1 / most_value, most_value);
    const bool has_two = y != constant(1);
    Step<T>& step =
        add_sum(Action::exp, {x, y}, 1, {-lesser(most, 1e4), falls ? 0 : lesser(most, safe)}, constant(0));
    step.exponents[0].value = failed ? 1 : static_cast<T>(rate * log2e);
    step.argument = Window<T>::below(Layout<T>::wide ? 9 : 6), step.count = has_two ? 1 : 0;
    return step.out;
  }

  /// The step checks its own argument.
  Slot ln(Slot x) {
    return add_sum(Action::ln, {x}, 1, {-Octaves::none, 10, least_of(slots_[x].octaves) < 0}, constant(0))
        .out;
  }

  Slot extreme(Action which, Slot a, Slot b) {
    const Octaves x = slots_[finite(a)].octaves;
    const Octaves y = slots_[finite(b)].octaves;
    const bool is_signed = which == Action::larger ? x.may_be_negative && y.may_be_negative
                                                   : x.may_be_negative || y.may_be_negative;
    const double low =
        which == Action::larger ? greater(least_of(x), least_of(y)) : lesser(least_of(x), least_of(y));
    const double high =
        which == Action::larger || is_signed ? greater(x.high, y.high) : lesser(x.high, y.high);
    Step<T>& step = add(which, {a, b});
    step.count = is_signed ? 1 : 0;
    return with_result(step, {low, high, is_signed, x.may_underflow || y.may_underflow});
  }

  /// With a `decay` of 0, it is in the slot `varying`.
  Slot effective(double scale, Slot available, Slot total, double decay, Slot varying) {
    // What is fresh must stay far above the numbers at which powers and the curve are clamped.
    confine(available, greater(25 - safe - scalar::exponent_of(scale), -safe), Layout<T>::bias);
    confine(total, -95, highest_octave<T>);
    if (is_zero(decay)) confine(varying, -decay_octaves<T>, decay_octaves<T>);
    failed = failed || scale < 0 ||
             !(is_zero(decay) || (decay > 0 && magnitude(scalar::exponent_of(decay)) < decay_octaves<T>));
    const double low = lesser(times(octaves_of(scale), available, 1).low, slots_[total].octaves.low);
    Step<T>& step = add(is_zero(decay) ? Action::varying_effective : Action::effective,
                        {available, total, varying}, scale);
    step.exponents[0].value = failed ? 1 : static_cast<T>(decay);
    return with_result(step, {low, slots_[total].octaves.high, false, true});
  }

  /// The last step writes the result, which must be one that the scalar path would return as it is.
  void finish(Slot result) {
    confine(result, Layout<T>::wide ? -600 : -safe, Layout<T>::wide ? 330 : safe);
    const Step<T>* const last = code_.steps + code_.step_count;
    if (code_.step_count == 0 || last[-1].out != result || last[-1].action > Action::power)
      add_sum(Action::linear, {result}, 1, {}, constant(0));
    code_.slot_count = next_slot_;
    for (Slot slot = 0; slot < Code::seen; ++slot) {
      const Octaves& input = slots_[slot].octaves;
      failed = failed || input.low >= input.high;
      code_.inputs[slot] =
          slot == Code::unique ? Window<T>::above(input.low) : Window<T>::between(input.low, input.high);
    }
  }

 private:
  static constexpr double most_value = Layout<T>::wide ? 0x1p590 : 0x1p120;

  static Octaves octaves_of(double x) {
    const double octave = scalar::exponent_of(magnitude(x));
    if (is_zero(x)) return {-Octaves::none, -Layout<T>::bias};
    return normal({octave, is_zero(from_bits(bits_of(x) << 12)) ? octave : octave + 1, x < 0});
  }
  static double least_of(const Octaves& x) { return x.may_be_negative ? -Octaves::none : x.low; }
  static Octaves normal(const Octaves& x) {
    const bool reaches_0 = x.low < -Layout<T>::bias + 4;
    return {reaches_0 ? -Octaves::none : x.low, x.high > Layout<T>::bias ? Octaves::none : x.high,
            x.may_be_negative, reaches_0 && (x.may_underflow || x.low > -Octaves::none / 1000)};
  }

  /// The octaves of x * slot^p.
  Octaves times(const Octaves& x, Slot slot, double p) const {
    const Octaves& y = slots_[slot].octaves;
    return normal({x.low + p * (p < 0 ? y.high : y.low), x.high + p * (p < 0 ? y.low : y.high),
                   x.may_be_negative || y.may_be_negative, x.may_underflow || y.may_underflow});
  }

  Slot new_slot(const Octaves& octaves) {
    failed = failed || next_slot_ == Code::most_slots;
    if (failed) return Code::first_free;
    slots_[next_slot_] = {octaves};
    return next_slot_++;
  }

  Step<T>& add(Action action, const Slot (&in)[most_factors], double scale = 1) {
    failed = failed || code_.step_count == Code::most_steps ||
             !is_within(magnitude(scale), 1 / most_value, most_value);
    Step<T>& step = code_.steps[failed ? 0 : code_.step_count++];
    step = {};
    step.action = action;
    for (int k = 0; k < most_factors; ++k) step.in[k] = in[k];
    step.scale = failed ? 1 : static_cast<T>(scale);
    step.argument = Window<T>::between(-safe, safe);
    return step;
  }

  Slot with_result(Step<T>& step, const Octaves& octaves) {
    step.out = new_slot(normal(octaves));
    if (step.action <= Action::larger) slots_[step.out].checker = &step;
    return step.out;
  }

  Step<T>& add_sum(Action action, const Slot (&in)[most_factors], double scale, Octaves reach, Slot addend) {
    reach = normal(reach);
    const Octaves& other = slots_[addend].octaves;
    const bool is_signed = reach.may_be_negative || other.may_be_negative;
    Step<T>& step = add(action, in, scale);
    step.addend = addend;
    with_result(step, {is_signed ? -Octaves::none : greater(reach.low, other.low),
                       greater(reach.high, other.high) + 1, is_signed,
                       (reach.may_underflow || other.may_underflow) && (!is_signed || other.high < -safe)});
    return step;
  }

  /// A minimum or a clamp could hide a NaN. A value that may be negative is checked by its square.
  Slot finite(Slot x) {
    Octaves& known = slots_[x].octaves;
    if (known.high < Octaves::none) return x;
    confine(known.may_be_negative ? add_sum(Action::product, {x, x}, 1, known, constant(0)).out : x,
            -Octaves::none, Layout<T>::bias);
    known.high = Layout<T>::bias;
    return x;
  }

  Slot log2_of(Slot x) {
    if (slots_[x].log == 0) slots_[x].log = with_result(add(Action::log2, {x}), {});
    return slots_[x].log;
  }

  /// Whether its powers can come from a table each, with no fear for the range of their product.
  bool splits(const Term& term) const {
    double reach = magnitude(scalar::exponent_of(term.coefficient));
    for (int i = 0; i < term.count; ++i) {
      const Octaves& base = slots_[term.factors[i].slot].octaves;
      const double steepness = magnitude(term.factors[i].power.value);
      reach += steepness > 2 ? safe : steepness * greater(-base.low, base.high);
    }
    return has_tables_ && term.count == 2 && reach < safe;
  }

  /// A table's entries for floats must stay in range, which a steep power manages only for moderate counts.
  bool fits_table(const Term& term) {
    const auto& [slot, power] = term.factors[0];
    const double room = (Layout<T>::wide ? 590 : 124) - magnitude(scalar::exponent_of(term.coefficient));
    const double steepness = magnitude(power.value);
    if (!has_tables_ || code_.table_count == Code::most_tables || steepness > 2 || 50 * steepness > room)
      return false;
    const bool moderate = !Layout<T>::wide && (steepness > 1.2 || 100 * steepness > room);
    confine(slot, moderate ? -48 : -95, moderate ? 50 : highest_octave<T>);
    return true;
  }

  /// addend + a positive term of powers that are not whole
  Slot sum_of_powers(const Term& term, Slot addend, bool is_factor = false) {
    Slot nonzero = Code::tokens;
    for (int i = 0; i < term.count; ++i) {
      const auto& [slot, power] = term.factors[i];
      failed = failed || magnitude(power.value) > 16;
      const Octaves& base = slots_[slot].octaves;
      if (nonzero == Code::tokens && power.value > 0 && base.low == -Octaves::none && !base.may_underflow)
        nonzero = slot;
      confine(slot, slot == nonzero ? -Octaves::none : -safe, safe);
    }
    const bool single = term.count == 1 && nonzero == Code::tokens;
    const bool tabled = single && fits_table(term);
    Octaves reach{0, 0};
    for (int i = 0; i < term.count; ++i)
      reach = times(reach, term.factors[i].slot, term.factors[i].power.value);
    const Octaves scale = octaves_of(term.coefficient);
    const bool in_range =
        single && reach.low >= -safe && reach.high <= safe && scale.low >= -safe && scale.high <= safe;
    reach = normal({reach.low + scale.low - 1, reach.high + scale.high + 1, false, true});
    if (tabled) {
      Step<T>& step = add_sum(Action::table_power, {term.factors[0].slot}, 1, reach, addend);
      code_.tables[code_.table_count].scale = term.coefficient;
      code_.tables[code_.table_count].p = term.factors[0].power;
      step.count = static_cast<Slot>(code_.table_count++);
      return step.out;
    }
    Slot logs[most_factors] = {};
    for (int i = 0; i < term.count; ++i) logs[i] = log2_of(term.factors[i].slot);
    if (!in_range) reach.high = safe + 1;
    if (!in_range && is_factor)
      reach = {greater(reach.low, nonzero == Code::tokens ? -safe : -Octaves::none), reach.high};
    Step<T>& step = add_sum(in_range ? Action::power : Action::powers, logs, in_range ? term.coefficient : 1,
                            reach, addend);
    step.nonzero = nonzero;
    if (!is_factor) step.argument = Window<T>::between(-Octaves::none, safe);
    step.count = static_cast<Slot>(term.count);
    const Log2<double> log = scalar::log2_of(term.coefficient);
    const double whole = exponent(log.whole + log.part).head;
    step.log_scale = {static_cast<T>(whole), static_cast<T>(fenced(log.whole - whole) + log.part)};
    for (int i = 0; i < term.count; ++i) {
      const Exponent<double>& p = term.factors[i].power;
      step.exponents[i] = {static_cast<T>(p.value), static_cast<T>(p.head), static_cast<T>(p.tail)};
    }
    return step.out;
  }

  Code& code_;
  bool has_tables_;
  Slot next_slot_ = Code::first_free;
  struct Known {
    Octaves octaves;
    Slot log = 0;                                    ///< where its logarithm is, if anywhere
    Step<T>* checker = nullptr;                      ///< the step whose window it must be in
    Octaves allowed{-Octaves::none, Octaves::none};  ///< that window
  } slots_[Code::most_slots];
};

DATAWALL_END_DETAIL
