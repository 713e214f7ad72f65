// Runs a Program: each step over a few blocks before the next. One long chain of operations would wait on
// latency, and a short loop over many values waits only on throughput.

/// Checks a round's inputs a block at a time, and works out the unique tokens that are seen.
template <class T>
struct InputCheck {
  const T *params, *unique, *tokens;
  T* seen;  // or null
  Tracker<T> trackers[input_count];

  DATAWALL_KERNEL void add(std::size_t i) {
    const Lanes<T> corpus = loaded_once(unique + i);
    const Lanes<T> total = loaded_once(tokens + i);
    trackers[0].add(Lanes<T>::load(params + i)), trackers[1].add(corpus), trackers[2].add(total);
    if (seen != nullptr) lesser(corpus, total).store(seen + i);
  }
  DATAWALL_KERNEL bool passed() const {
    return !any_set(trackers[0].strays() | trackers[1].strays() | trackers[2].strays());
  }
};

template <class T>
class ProgramRounds {
  using X = Lanes<T>;
  using Code = Program<T>;
  using Table = PowerTable<T>;

 public:
  static constexpr std::size_t longest = 2048 / sizeof(T);

  /// No round will have more than `count` elements.
  DATAWALL_KERNEL ProgramRounds(Code& code, std::size_t count) : code_(code) {
    if constexpr (!std::is_void_v<Table>) {
      for (; code.tabulated < code.table_count; ++code.tabulated) {
        auto& power = code.tables[code.tabulated];
        tabulate(table_in(power), power.scale, power.p);
      }
    }
    DATAWALL_ROLLED
    for (int slot = 0; slot < code.slot_count; ++slot) places_[slot] = room_[code.homes[slot]];
    for (int k = 0; k < code.constant_count; ++k) {
      const X value = code.constants[k].value;
      T* const to = places_[code.constants[k].slot];
      DATAWALL_ROLLED
      for (std::size_t i = 0; i < count; i += X::size) value.store(to + i);
    }
  }

  /// Returns how many elements it wrote.
  DATAWALL_KERNEL std::size_t run(const Round<T>& round) {
    round_ = &round;
    for (std::size_t k = 0; k < input_count; ++k) places_[k] = const_cast<T*>(round.inputs[k]);
    fetched_ = 0;
    const Step<T>* step = code_.steps;
    const Step<T>* const end = step + code_.step_count;
    if (!code_.first_checks_inputs) {
      InputCheck<T> inputs = input_check();
      const T* const ahead = next_to_fetch();
      DATAWALL_ROLLED
      for (std::size_t i = 0, count = round.count; i < count; i += X::size) inputs.add(i), fetch(ahead + i);
      if (!inputs.passed()) return 0;
    } else if ((step->action == Action::effective ? loop<Action::effective, true>(*step, false)
                                                  : loop<Action::table_power, true>(*step, false)) == 0) {
      return 0;
    }
    for (step += code_.first_checks_inputs ? 1 : 0; step != end; ++step) {
      // A short step checks each result as it writes it. A long one writes only results that need no check.
      const bool ends = step + 1 == end && step->out == code_.result &&
                        (step->action <= Action::ln ||
                         (step->action <= Action::power && !code_.checks_result && !round.streams));
      const std::size_t written = take(*step, ends);
      if (ends || written == 0) return written;
    }
    const T* const result = at(code_.result);
    Tracker<T> results(code_.results);
    DATAWALL_ROLLED
    for (std::size_t i = 0; i < round.count; i += X::size) {
      const X value = X::load(result + i);
      results.add(value);
      if (results.strayed()) return i;
      round.put(i, value);
    }
    return round.count;
  }

 private:
  template <class Power>
  static DATAWALL_KERNEL auto& table_in(Power& power) {
    if constexpr (std::is_same_v<Table, RatioTable>) {
      return power.ratio;
    } else {
      return power.series;
    }
  }

  /// A vector at a time, so that the copy stays in registers. No store can then seem to change it.
  template <class Whole, std::size_t... k>
  static DATAWALL_KERNEL void copy(const Whole& from, Whole& to, std::index_sequence<k...> /*vectors*/) {
    (store_vector(reinterpret_cast<T*>(&to) + k * X::width,
                  load_vector(reinterpret_cast<const T*>(&from) + k * X::width)),
     ...);
  }

  DATAWALL_KERNEL const T* at(Slot slot) const { return places_[slot]; }
  static DATAWALL_KERNEL Log2<X> log_at(const T* whole) { return {X::load(whole), X::load(whole + stride)}; }

  DATAWALL_KERNEL InputCheck<T> input_check() {
    return {at(0),
            at(1),
            at(2),
            code_.reads_seen ? places_[Code::seen] : nullptr,
            {Tracker<T>(code_.inputs[0]), Tracker<T>(code_.inputs[1]), Tracker<T>(code_.inputs[2])}};
  }

  /// Only the first loop of a round reads memory, so the long ones ask for what the next round will read.
  DATAWALL_KERNEL const T* next_to_fetch() {
    return fetched_ <= input_count ? round_->ahead(fetched_++) : places_[Code::seen];
  }

  DATAWALL_KERNEL std::size_t take(const Step<T>& step, bool ends) {
    switch (step.action) {  // clang-format off
      case Action::linear: return loop<Action::linear>(step, ends);
      case Action::product: return loop<Action::product>(step, ends);
      case Action::ratio: return loop<Action::ratio>(step, ends);
      case Action::exp: return loop<Action::exp>(step, ends);
      case Action::ln: return loop<Action::ln>(step, ends);
      case Action::table_power: return loop<Action::table_power>(step, ends);
      case Action::power: return loop<Action::power>(step, ends);
      case Action::powers: return loop<Action::powers>(step, ends);
      case Action::log2: return loop<Action::log2>(step, ends);
      case Action::effective: return loop<Action::effective>(step, ends);
      case Action::varying_effective: return loop<Action::varying_effective>(step, ends);
      case Action::smaller: return loop<Action::smaller>(step, ends);
      case Action::larger: return loop<Action::larger>(step, ends);
      default: return loop<Action::check>(step, ends);
    }  // clang-format on
  }

  template <Action action, bool checks_inputs = false>
  DATAWALL_KERNEL std::size_t loop(const Step<T>& step, bool ends) {
    return loop_into<action, checks_inputs>(step, ends, ends ? round_->out : places_[step.out]);
  }

  template <Action action, bool checks_inputs>
  DATAWALL_KERNEL std::size_t loop_into(const Step<T>& step, [[maybe_unused]] bool ends,
                                        [[maybe_unused]] T* __restrict out) {
    constexpr bool is_long = action >= Action::exp && action <= Action::effective;
    [[maybe_unused]] const T* const ahead = is_long ? next_to_fetch() : nullptr;
    [[maybe_unused]] const T *const a = at(step.in[0]), *const b = at(step.in[1]), *const c = at(step.in[2]),
                                    *const d = at(step.in[3]);
    [[maybe_unused]] const T *const addend = at(step.addend), *const nonzero = at(step.nonzero);
    [[maybe_unused]] const T scale = step.scale;
    [[maybe_unused]] const Exponent<T> p = step.exponents[0];
    [[maybe_unused]] const bool streams = round_->streams;
    [[maybe_unused]] InputCheck<T> inputs = input_check();
    [[maybe_unused]] Stretch<X> next;
    [[maybe_unused]] std::conditional_t<std::is_void_v<Table>, int, Table> table;
    if constexpr (action == Action::table_power && !std::is_void_v<Table>) {
      copy(table_in(code_.tables[step.count]), table,
           std::make_index_sequence<sizeof table / vector_bytes>{});
    }
    if constexpr (action == Action::effective)
      next = stretch(p.value, checks_inputs ? X::load(a) : X::load(a) * scale, X::load(b));
    Tracker<T> tracker(step.window);
    [[maybe_unused]] Tracker<T> results(code_.results);
    const std::size_t count = round_->count;
    DATAWALL_ROLLED
    for (std::size_t i = 0; i < count; i += X::size) {
      if constexpr (checks_inputs) inputs.add(i);
      if constexpr (is_long) fetch(ahead + i);
      if constexpr (action <= Action::ln) {
        const X value = mul_add(unscaled<action>(a + i, b + i, c + i, d + i, p.value, tracker), scale,
                                X::load(addend + i));
        if (ends) results.add(value);
        if (ends && any_set(results.strays() | tracker.strays())) return i;
        DATAWALL_LIKELY(!(ends && streams)) ? value.store(out + i) : value.stream(out + i);
      } else if constexpr (action == Action::table_power) {
        if constexpr (!std::is_void_v<Table>)
          plus_power(X::load(addend + i), table, loaded_once(a + i)).store(out + i);
      } else if constexpr (action == Action::power) {
        mul_add(power_of(log_at(a + i), p), scale, X::load(addend + i)).store(out + i);
      } else if constexpr (action == Action::powers) {
        Log2<X> log = plus(times(log_at(a + i), p), step.log_scale);
        if (step.count > 1) log = plus(times(log_at(b + i), step.exponents[1]), log);
        if (step.count > 2) log = plus(times(log_at(c + i), step.exponents[2]), log);
        if (step.count > 3) log = plus(times(log_at(d + i), step.exponents[3]), log);
        const X value = exp2_of(log);
        tracker.add(if_less(T(0), X::load(nonzero + i), value, T(1)));
        (if_less(T(0), X::load(nonzero + i), value, T(0)) + X::load(addend + i)).store(out + i);
      } else if constexpr (action == Action::log2) {
        const Log2<X> log = log2_of(X::load(a + i));
        log.whole.store(out + i), log.part.store(out + stride + i);
      } else if constexpr (action ==
                           Action::effective) {  // the next block's division runs beside this one's series
        const Stretch<X> here = next;
        const std::size_t j = i + X::size;
        if (j < count)
          next = stretch(p.value, checks_inputs ? X::load(a + j) : X::load(a + j) * scale, X::load(b + j));
        effective(p.value, here).store(out + i);
      } else if constexpr (action == Action::varying_effective) {
        effective(X::load(c + i), X::load(a + i) * scale, X::load(b + i)).store(out + i);
      } else if constexpr (action == Action::smaller) {  // `lesser` is for numbers of 0 or more
        const X x = X::load(a + i);
        const X y = X::load(b + i);
        step.count == 0 ? lesser(x, y).store(out + i) : if_less(x, y, x, y).store(out + i);
      } else if constexpr (action == Action::larger) {
        greater(X::load(a + i), X::load(b + i)).store(out + i);
      } else {
        tracker.add(from_bits(bits_of(X::load(a + i)) & ~typename Layout<T>::Bits{0} >> step.count));
      }
    }
    return tracker.strayed() || (checks_inputs && !inputs.passed()) ? 0 : count;
  }

  /// A short step's value, before its scale and its addend.
  template <Action action>
  static DATAWALL_KERNEL X unscaled(const T* a, [[maybe_unused]] const T* b, [[maybe_unused]] const T* c,
                                    [[maybe_unused]] const T* d, [[maybe_unused]] T rate,
                                    [[maybe_unused]] Tracker<T>& tracker) {
    if constexpr (action == Action::linear) {
      return X::load(a);
    } else if constexpr (action == Action::product) {
      return fenced(X::load(a) * X::load(b));
    } else if constexpr (action == Action::ratio) {
      const X divisor = fenced(X::load(c) * X::load(d));
      tracker.add(divisor);
      return fenced(fenced(X::load(a) * X::load(b)) / divisor);
    } else if constexpr (action == Action::exp) {
      const X log = fenced(X::load(a) * X::load(b) * rate);
      tracker.add(if_less(log, T(1), T(1), log));
      return exp2_within(greater(log, T(3 - Layout<T>::bias)));
    } else {
      tracker.add(X::load(a));
      const Log2<X> log = log2_of(X::load(a));
      return fenced(log.whole + log.part) * T(ln2);
    }
  }

  /// A size that is a power of 2 would crowd the slots into a few cache sets.
  static constexpr std::size_t stride = longest + 64 / sizeof(T);
  alignas(64) T room_[Code::most_live][stride];
  const Code& code_;
  const Round<T>* round_ = nullptr;
  T* places_[Code::most_slots];
  std::size_t fetched_ = 0;
};

template <class T>
DATAWALL_KERNEL std::size_t perform(const Sweep<Program<T>, T>& task) {
  std::size_t blocks = 0;
  for (const Blocks<T>* part = task.first; part != task.end; ++part)
    blocks = part->count > blocks ? part->count : blocks;
  const std::size_t count = blocks * Lanes<T>::size;
  ProgramRounds<T> rounds(*task.formula,
                          count < ProgramRounds<T>::longest ? count : ProgramRounds<T>::longest);
  return in_rounds(task, rounds);
}
