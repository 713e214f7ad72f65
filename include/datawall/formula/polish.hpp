// Passes that save a recorded Program whole loops, and room in the cache.
#pragma once

#include <array>

#include "program.hpp"

DATAWALL_BEGIN_DETAIL

template <class T>
std::array<Slot, most_factors + 2> reads_of(const Step<T>& step) {
  return {step.in[0], step.in[1], step.in[2], step.in[3], step.addend, step.nonzero};
}

/// A step whose result is only scaled and added to something does that itself, in the linear step's place.
template <class T>
void fold_linear_steps(Program<T>& code) {
  Slot zero = 0;
  for (int k = 0; k < code.constant_count; ++k)
    zero = code.constants[k].value == 0 ? code.constants[k].slot : zero;
  int reads[Program<T>::most_slots] = {};
  int writer[Program<T>::most_slots] = {};  // the step's number, from 1
  for (int i = 0; i < code.step_count; ++i) {
    for (const Slot slot : reads_of(code.steps[i])) ++reads[slot];
  }
  bool dropped[Program<T>::most_steps] = {};
  for (int i = 0; i < code.step_count; ++i) {
    Step<T>& step = code.steps[i];
    const int source = writer[step.in[0]] - 1;
    if (step.action == Action::linear && source >= 0 && reads[step.in[0]] == 1) {
      Step<T> folded = code.steps[source];
      if (folded.action <= Action::ln && folded.addend == zero && folded.scale == 1 && !folded.checks) {
        folded.scale = step.scale, folded.addend = step.addend, folded.out = step.out;
        folded.checks = step.checks, folded.window = step.window;
        step = folded;
        dropped[source] = true;
      }
    }
    if (step.out >= Program<T>::first_free) writer[step.out] = i + 1;
  }
  int count = 0;
  for (int i = 0; i < code.step_count; ++i) {
    if (!dropped[i]) code.steps[count++] = code.steps[i];
  }
  code.step_count = count;
}

/// Moves a long step that needs only the inputs to the front, where it can check them as it waits.
template <class T>
void lead_with_long_step(Program<T>& code) {
  using Code = Program<T>;
  bool ready[Code::most_slots] = {true, true, true};
  for (int k = 0; k < code.constant_count; ++k) ready[code.constants[k].slot] = true;
  code.first_checks_inputs = false;
  for (int i = 0; i + 1 < code.step_count && !code.first_checks_inputs; ++i) {
    const Step<T> step = code.steps[i];
    code.first_checks_inputs = (step.action == Action::effective || step.action == Action::table_power) &&
                               ready[step.in[0]] && ready[step.in[1]] && ready[step.addend] &&
                               step.scale == 1;
    if (!code.first_checks_inputs) continue;
    for (int k = i; k > 0; --k) code.steps[k] = code.steps[k - 1];
    code.steps[0] = step;
  }
}

/// A slot gives its home up after its last read. A logarithm has two, side by side. False if they run out.
template <class T>
bool share_homes(Program<T>& code) {
  using Code = Program<T>;
  int last_read[Code::most_slots] = {};  // the step's number, from 1
  for (int i = 0; i < code.step_count; ++i) {
    for (const Slot slot : reads_of(code.steps[i])) last_read[slot] = i + 1;
  }
  code.reads_seen = last_read[Code::seen] > 0;
  int taken_until[Code::most_live] = {};
  bool fits = true;
  const auto settle = [&](Slot slot, int width, int from, int until) {
    int home = 0;
    while (home + width <= Code::most_live &&
           (taken_until[home] >= from || taken_until[home + width - 1] >= from))
      ++home;
    fits = fits && home + width <= Code::most_live;
    code.homes[slot] = static_cast<Slot>(fits ? home : 0);
    if (fits) taken_until[home] = taken_until[home + width - 1] = until > from ? until : from;
  };
  for (Slot& home : code.homes) home = 0;
  settle(Code::seen, 1, 1, last_read[Code::seen]);
  for (int k = 0; k < code.constant_count; ++k) settle(code.constants[k].slot, 1, 1, Code::most_steps + 1);
  for (int i = 0; i < code.step_count; ++i) {
    const Step<T>& step = code.steps[i];
    if (step.action != Action::check)
      settle(step.out, step.action == Action::log2 ? 2 : 1, i + 1, last_read[step.out]);
  }
  return fits;
}

DATAWALL_END_DETAIL
