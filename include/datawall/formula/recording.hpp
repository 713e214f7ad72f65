// The number that records a formula as a Program. No vector passes through the user's code.
//
// Products and powers are only noted, as one Term, until a sum or a function needs the value. So
// A * power(N / U, p) becomes one step, and a constant that switches a part off removes it.
#pragma once

#include "assembler.hpp"
#include "polish.hpp"

DATAWALL_BEGIN_DETAIL

template <class T>
struct Tape : Assembler<T> {
  using Assembler<T>::Assembler;
  static constexpr int most_notes = 160;

  /// offset + term, where `origin` is the note of the term alone. With a `cap`, the smaller of it and the
  /// term.
  struct Note {
    Term term;
    double offset;
    int origin;
    double cap;
  } notes[most_notes];
  int count = 0;
};

template <class T>
class Recorded {
 public:
  static constexpr bool is_formula_number = true;

  Recorded() = default;
  Recorded(double number) : number_(number) {}
  Recorded(Tape<T>& tape, Slot slot) : Recorded(tape, term_of(slot)) {}

  /// The slot with this value, for which it writes any steps that are still owed.
  Slot slot(Tape<T>& tape) const {
    if (tape_ == nullptr) return tape.constant(number_);
    auto& [term, offset, origin, cap] = note();
    if (offset != 0 && has_powers()) {  // the term may be wanted again, as in z / (1 + z)
      term = term_of(Recorded(tape_, origin).slot(tape));
    }
    if (offset != 0 || !term.is_scaled_slot() || term.coefficient != 1)
      term = term_of(tape.sum(term, tape.constant(offset)));
    if (cap != 0) term = term_of(tape.extreme(Action::smaller, term.factors[0].slot, tape.constant(cap)));
    offset = cap = 0;
    return term.factors[0].slot;
  }

  friend Recorded operator+(const Recorded& a, const Recorded& b) { return plus(a, b); }
  friend Recorded operator-(const Recorded& a, const Recorded& b) { return plus(a, times(b, -1.0)); }
  friend Recorded operator*(const Recorded& a, const Recorded& b) { return times(a, b); }
  friend Recorded operator/(const Recorded& a, const Recorded& b) {
    return a.tape_ == nullptr && b.tape_ == nullptr ? Recorded(a.number_ / b.number_)
                                                    : times(a, power(b, -1.0));
  }

  static Recorded power(const Recorded& x, const Recorded& y) {
    if (y.tape_ != nullptr) {
      const auto [slot, rate] = y.scaled_slot(*y.tape_);
      return exp(rate * Recorded(*y.tape_, slot) * log(x));
    }
    if (x.tape_ == nullptr || is_zero(y.number_)) return Value::power(x.number_, y.number_).value;
    if (is_same(y.number_, 1) || is_same(y.number_, 2)) return is_same(y.number_, 1) ? x : x * x;
    return x.raised(y.number_, [&](const Exponent<double>& p) { return product(p, y.number_); });
  }

  static Recorded root(const Recorded& x, const Recorded& n) {
    if (n.tape_ != nullptr) return power(x, 1.0 / n);
    if (x.tape_ == nullptr) return Value::root(x.number_, n.number_).value;
    return x.raised(1 / n.number_, [&](const Exponent<double>& p) { return quotient(p, n.number_); });
  }

  static Recorded exp(const Recorded& x) {
    if (x.tape_ == nullptr) return Value::exp(x.number_).value;
    Tape<T>& tape = *x.tape_;
    const Term& term = x.term();
    if (term.count == 2 && term.factors[0].whole() == 1 && term.factors[1].whole() == 1) {
      return {tape, tape.exp(term.coefficient, term.factors[0].slot, term.factors[1].slot)};
    }
    const auto [slot, rate] = x.scaled_slot(tape);
    return {tape, tape.exp(rate, slot, tape.constant(1))};
  }

  static Recorded log(const Recorded& x) {
    if (x.tape_ == nullptr) return Value::log(x.number_).value;
    return {*x.tape_, x.tape_->ln(x.slot(*x.tape_))};
  }

  static Recorded smaller(const Recorded& a, const Recorded& b) {
    if (a.tape_ == nullptr && b.tape_ != nullptr) return smaller(b, a);
    if (a.tape_ != nullptr && b.tape_ == nullptr && is_count(b.number_) && a.term().coefficient > 0 &&
        a.has_powers())
      return {*a.tape_, a.term(), 0, 0, b.number_};
    return extreme(Action::smaller, a, b, Value::smaller(a.number_, b.number_));
  }
  static Recorded larger(const Recorded& a, const Recorded& b) {
    return extreme(Action::larger, a, b, Value::larger(a.number_, b.number_));
  }

  static Recorded effective(const Recorded& unique, const Recorded& total, const Recorded& decay) {
    Tape<T>* const tape = unique.tape_ != nullptr  ? unique.tape_
                          : total.tape_ != nullptr ? total.tape_
                                                   : decay.tape_;
    if (tape == nullptr) return Value::effective(unique.number_, total.number_, decay.number_).value;
    if (decay.tape_ == nullptr && is_positive(decay.number_) && !curve_of(decay.number_).decays) return total;
    const auto [available, scale] = unique.scaled_slot(*tape);
    const Slot all = total.slot(*tape);
    return {*tape, tape->effective(scale, available, all, decay.number_,
                                   is_zero(decay.number_) ? decay.slot(*tape) : 0)};
  }

 private:
  Recorded(Tape<T>* tape, int index) : tape_(tape), index_(index) {}
  Recorded(Tape<T>& tape, const Term& term, double offset = 0, int origin = 0, double cap = 0)
      : tape_(&tape) {
    tape.failed = tape.failed || tape.count == Tape<T>::most_notes || !is_finite(offset) ||
                  !is_within(magnitude(term.coefficient), 1e-280, 1e280);
    if (tape.failed) tape.count = 0;
    index_ = tape.count++;
    note() = {tape.failed ? term_of(0) : term, tape.failed ? 0 : offset, origin, cap};
  }

  static Term term_of(Slot slot) { return {1, 1, {{slot, {1, 1, 0}}}}; }
  typename Tape<T>::Note& note() const { return tape_->notes[index_]; }

  bool has_powers() const {
    const Term& term = note().term;
    for (int i = 0; i < term.count; ++i) {
      if (term.factors[i].whole() == 0) return !tape_->failed;
    }
    return false;
  }

  /// The value as a term. A sum is worked out first, so that nothing cancels that did not in the formula.
  const Term& term() const {
    if (note().offset != 0 || note().cap != 0) slot(*tape_);
    return note().term;
  }

  /// The value as a slot times a number. A std::pair's code would be shared with builds for other processors.
  Program<double>::Fixed scaled_slot(Tape<T>& tape) const {
    if (tape_ != nullptr && term().is_scaled_slot()) return {term().factors[0].slot, term().coefficient};
    if (tape_ != nullptr && term().coefficient < 0) return {times(*this, -1.0).slot(tape), -1};
    return {slot(tape), 1};
  }

  static Recorded plus(const Recorded& a, const Recorded& b) {
    if (a.tape_ == nullptr) return b.tape_ == nullptr ? Recorded(a.number_ + b.number_) : plus(b, a);
    Tape<T>& tape = *a.tape_;
    if (b.tape_ == nullptr) return is_zero(b.number_) ? a : Recorded(tape, a.term(), b.number_, a.index_);
    const Term& first = a.note().term;
    const Slot addend = a.note().offset == 0 ? a.slot(tape) : tape.sum(first, tape.constant(a.note().offset));
    return {tape, tape.sum(b.term(), addend)};
  }

  static Recorded times(const Recorded& a, const Recorded& b) {
    if (a.tape_ == nullptr) return b.tape_ == nullptr ? Recorded(a.number_ * b.number_) : times(b, a);
    Tape<T>& tape = *a.tape_;
    if (b.tape_ == nullptr && is_zero(b.number_)) return 0.0;
    if (b.tape_ != nullptr && a.index_ == b.index_ && a.term().count > 2) a.slot(tape);  // one division
    if (b.tape_ != nullptr && a.term().count + b.term().count > most_factors) a.slot(tape), b.slot(tape);
    Term result = a.term();
    const Term other = b.tape_ == nullptr ? Term{b.number_, 0, {}} : b.term();
    result.coefficient *= other.coefficient;
    for (int i = 0; i < other.count; ++i) {
      const auto& [slot, p] = other.factors[i];
      int k = 0;
      while (k < result.count && result.factors[k].slot != slot) ++k;
      if (k == result.count) result.factors[result.count++] = {slot, {0, 0, 0}};
      Exponent<double>& sum = result.factors[k].power;
      sum = {sum.value + p.value, sum.head + p.head, sum.tail + p.tail};
      if (sum.head == 0 && sum.tail == 0) result.factors[k] = result.factors[--result.count];
    }
    return result.count == 0 ? Recorded(result.coefficient) : Recorded(tape, result);
  }

  /// The power goes to each factor, so each must be 0 or more, and above 0 for a negative power.
  /// It goes under a cap too, where the logarithms of the factors may be known already.
  template <class Raise>
  Recorded raised(double power, Raise raise) const {
    const double cap = note().cap != 0 && power > 0 ? full_power(note().cap, raise({1, 1, 0})) : 0;
    if (!is_count(cap) && term().coefficient < 0) slot(*tape_);
    Term result = note().term;
    tape_->failed = tape_->failed || !is_within(magnitude(power), 1e-9, 1e3);
    result.coefficient = is_same(power, -1)        ? 1 / result.coefficient
                         : result.coefficient == 1 ? 1
                                                   : full_power(result.coefficient, raise({1, 1, 0}));
    for (int i = 0; i < result.count; ++i) {
      Factor& factor = result.factors[i];
      factor.power = raise(factor.power);
      tape_->confine(factor.slot, factor.power.value < 0 ? -Tape<T>::safe : -Octaves::none, Tape<T>::safe);
    }
    return {*tape_, result, 0, 0, is_count(cap) ? cap : 0};
  }

  static Recorded extreme(Action which, const Recorded& a, const Recorded& b, Value of_numbers) {
    Tape<T>* const tape = a.tape_ != nullptr ? a.tape_ : b.tape_;
    if (tape == nullptr) return of_numbers.value;
    const Slot first = a.slot(*tape);
    return {*tape, tape->extreme(which, first, b.slot(*tape))};
  }

  Tape<T>* tape_ = nullptr;  ///< null for a plain number
  int index_ = 0;
  double number_ = 0;
};

/// False if vectors cannot run the formula.
template <class T, class Law>
bool record(Program<T>& program, const Law& law, bool has_tables) {
  using X = Recorded<T>;
  Tape<T> tape(program, has_tables);
  const X loss =
      law.loss(X(tape, Program<T>::params), X(tape, Program<T>::seen), X(tape, Program<T>::tokens));
  tape.finish(loss.slot(tape));
  if (tape.failed) return false;
  fold_linear_steps(program);
  return share_homes(program);
}

DATAWALL_END_DETAIL
