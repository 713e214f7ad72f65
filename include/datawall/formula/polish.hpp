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
  Slot zero = Program<T>::most_slots;
  for (int k = 0; k < code.constant_count; ++k)
    zero = code.constants[k].value == 0 ? code.constants[k].slot : zero;
  int reads[Program<T>::most_slots] = {};
  for (int i = 0; i < code.step_count; ++i) {
    for (const Slot slot : reads_of(code.steps[i])) ++reads[slot];
  }
  Step<T>*kept = code.steps, *const end = code.steps + code.step_count;
  for (Step<T>* step = code.steps; step != end; ++step) {
    const bool is_bare =
        step->action <= Action::ln && step->addend == zero && step->scale == 1 && !step->checks;
    Step<T>* reader = is_bare && reads[step->out] == 1 ? step : end;
    while (reader != end && (reader->action != Action::linear || reader->in[0] != step->out)) ++reader;
    if (reader != end) {
      step->scale = reader->scale, step->addend = reader->addend, step->out = reader->out;
      step->checks = reader->checks, step->window = reader->window;
    }
    *(reader != end ? reader : kept++) = *step;
  }
  code.step_count = static_cast<int>(kept - code.steps);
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
    settle(step.out, step.action == Action::log2 ? 2 : 1, i + 1, last_read[step.out]);
  }
  return fits;
}

DATAWALL_END_DETAIL
