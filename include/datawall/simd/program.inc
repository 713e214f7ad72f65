// Runs a Program over a round: each step over all its blocks before the next. One long chain of operations
// would wait on latency, and a short loop over many values waits only on throughput.

template <class T>
using PowerTable = std::conditional_t<vector_bytes == 64, SeriesTable<T>, RatioTable>;

template <class T>
struct ProgramRound {
  using X = Lanes<T>;
  using Code = Program<T>;
  const Sweep<Workspace<T>, T>& round;
  Code& code;
  T** at;  ///< each slot's values
  std::size_t fetched = 0;

  /// Makes the tables, once for a recording, and places the slots and the constants, once for a batch.
  DATAWALL_KERNEL void prepare(Workspace<T>& space) {
    if constexpr (has_tables<T>) {
      for (; code.tabulated < code.table_count; ++code.tabulated) {
        auto& power = code.tables[code.tabulated];
        PowerTable<T> table{};
        tabulate(table, power.scale, power.p);
        __builtin_memcpy(power.entries, &table, sizeof table);
      }
    }
    DATAWALL_ROLLED
    for (int slot = 0; slot < code.slot_count; ++slot) at[slot] = space.room[code.homes[slot]];
    space.filled = round.count;
    for (int k = 0; k < code.constant_count; ++k) {
      const X value = code.constants[k].value;
      T* const to = at[code.constants[k].slot];
      DATAWALL_ROLLED
      for (std::size_t i = 0, count = round.count; i < count; i += X::size) value.store(to + i);
    }
  }

  DATAWALL_KERNEL std::size_t run() {
    if (round.formula->filled < round.count) prepare(*round.formula);
    for (std::size_t k = 0; k < input_count; ++k) at[k] = const_cast<T*>(round.inputs[k]);
    const Step<T>*step = code.steps, *const last = step + code.step_count - 1;
    std::size_t done = !code.first_checks_inputs           ? loop<Action::check, true>(*step, false)
                       : step->action == Action::effective ? loop<Action::effective, true>(*step++, false)
                                                           : loop<Action::table_power, true>(*step++, false);
    for (; done != 0 && step <= last; ++step) done = take(*step, step == last);
    const T* const results = at[last->out];
    for (std::size_t i = 0; round.streams && i < done; i += X::size)
      X::load(results + i).stream(round.out + i);
    return done;
  }

  DATAWALL_KERNEL std::size_t take(const Step<T>& step, bool is_last) {
    switch (step.action) {  // clang-format off
      case Action::linear: return loop<Action::linear>(step, is_last);
      case Action::product: return loop<Action::product>(step, is_last);
      case Action::ratio: return loop<Action::ratio>(step, is_last);
      case Action::exp: return loop<Action::exp>(step, is_last);
      case Action::ln: return loop<Action::ln>(step, is_last);
      case Action::smaller: return loop<Action::smaller>(step, is_last);
      case Action::larger: return loop<Action::larger>(step, is_last);
      case Action::table_power: return loop<Action::table_power>(step, is_last);
      case Action::power: return loop<Action::power>(step, is_last);
      case Action::powers: return loop<Action::powers>(step, false);
      case Action::log2: return loop<Action::log2>(step, false);
      case Action::effective: return loop<Action::effective>(step, false);
      case Action::varying_effective: return loop<Action::varying_effective>(step, false);
      default: return loop<Action::check>(step, false);
    }  // clang-format on
  }

  /// A vector at a time, so that the copy stays in registers. No store can then seem to change it.
  template <std::size_t... k>
  static DATAWALL_KERNEL void copy(const T* from, PowerTable<T>& to, std::index_sequence<k...> /*vectors*/) {
    (store_vector(reinterpret_cast<T*>(&to) + k * X::width, load_vector(from + k * X::width)), ...);
  }

  static DATAWALL_KERNEL Log2<X> log_at(const T* whole) {
    return {X::load(whole), X::load(whole + Workspace<T>::stride)};
  }

  /// Returns how many elements passed their checks. Only the last step returns part of a round, and it writes
  /// no more than that. The `first` loop checks the inputs too, and works out the unique tokens that are
  /// seen.
  template <Action action, bool first = false>
  DATAWALL_KERNEL std::size_t loop(const Step<T>& step, bool is_last) {
    // Only the first loop of a round reads memory, so the long ones ask for what the next round will read.
    constexpr bool fetches = first || action == Action::exp || action == Action::ln || action > Action::check;
    const T* const ahead = fetches && fetched <= input_count ? round.ahead(fetched++) : at[Code::seen];
    const T *const a = at[step.in[0]], *const b = at[step.in[1]], *const c = at[step.in[2]],
                   *const d = at[step.in[3]];
    const T *const addend = at[step.addend], *const inputs[] = {at[0], at[1], at[2]};
    T *const out = is_last && !round.streams ? round.out : at[step.out], *const seen = code.reads_seen
                                                                                           ? at[Code::seen]
                                                                                           : nullptr;
    const T scale = step.scale;
    const Exponent<T> p = step.exponents[0];
    const std::size_t count = round.count, variant = step.count;
    const bool checks = step.checks;
    Tracker<T> results(step.window), arguments(step.argument);
    Tracker<T> params(code.inputs[0]), corpora(code.inputs[1]), totals(code.inputs[2]);
    [[maybe_unused]] Stretch<X> next;
    [[maybe_unused]] PowerTable<T> table;
    if constexpr (action == Action::table_power && has_tables<T>)
      copy(code.tables[variant].entries, table, std::make_index_sequence<sizeof table / vector_bytes>{});
    if constexpr (action == Action::effective)
      next = stretch(p.value, first ? X::load(a) : X::load(a) * scale, X::load(b));
    DATAWALL_ROLLED
    for (std::size_t i = 0; i < count; i += X::size) {
      if constexpr (first) {
        const X corpus = loaded_once(inputs[1] + i), total = loaded_once(inputs[2] + i);
        params.add(X::load(inputs[0] + i)), corpora.add(corpus), totals.add(total);
        if (seen != nullptr) lesser(corpus, total).store(seen + i);
      }
      if constexpr (fetches) fetch(ahead + i);
      if constexpr (action == Action::check) {
        if constexpr (!first) results.add(X::load(a + i));
      } else if constexpr (action < Action::check) {
        X x = short_step<action>(a + i, b + i, c + i, d + i, p.value, variant, arguments);
        if constexpr (action <= Action::ln) x = mul_add(x, scale, X::load(addend + i));
        if (checks) results.add(x);
        if (is_last && any_set(results.strays() | arguments.strays())) return i;
        x.store(out + i);
      } else if constexpr (action == Action::table_power) {
        if constexpr (has_tables<T>)
          plus_power(X::load(addend + i), table, loaded_once(a + i)).store(out + i);
      } else if constexpr (action == Action::power) {
        mul_add(exp2_within(stepped(log_at(a + i), log_at(a + i), p)), scale, X::load(addend + i))
            .store(out + i);
      } else if constexpr (action == Action::powers) {
        Log2<X> log = plus(times(log_at(a + i), p), step.log_scale);
        if (variant > 1) log = plus(times(log_at(b + i), step.exponents[1]), log);
        if (variant > 2) log = plus(times(log_at(c + i), step.exponents[2]), log);
        if (variant > 3) log = plus(times(log_at(d + i), step.exponents[3]), log);
        X x = exp2_of(log);
        if (step.nonzero == Code::tokens) {
          arguments.add(x);
        } else {
          const X nonzero = X::load(at[step.nonzero] + i);
          arguments.add(if_less(T(0), nonzero, x, T(1))), x = if_less(T(0), nonzero, x, T(0));
        }
        (x + X::load(addend + i)).store(out + i);
      } else if constexpr (action == Action::log2) {
        const Log2<X> log = log2_of(X::load(a + i));
        log.whole.store(out + i), log.part.store(out + Workspace<T>::stride + i);
      } else if constexpr (action == Action::effective) {
        const Stretch<X> here = next;  // the next block's division runs beside this one's series
        const std::size_t j = i + X::size;
        if (j < count)
          next = stretch(p.value, first ? X::load(a + j) : X::load(a + j) * scale, X::load(b + j));
        effective(p.value, here).store(out + i);
      } else {
        effective(X::load(c + i), X::load(a + i) * scale, X::load(b + i)).store(out + i);
      }
    }
    return any_set(results.strays() | arguments.strays() | params.strays() | corpora.strays() |
                   totals.strays())
               ? 0
               : count;
  }

  /// The value of a step that can check its own result, before any scale and addend.
  template <Action action>
  static DATAWALL_KERNEL X short_step(const T* a, const T* b, const T* c, const T* d, T rate,
                                      std::size_t variant, Tracker<T>& arguments) {
    X x = X::load(a);
    if (action == Action::product || action == Action::ratio || (action == Action::exp && variant == 1))
      x = fenced(x * X::load(b));
    if constexpr (action == Action::ratio) {
      const X divisor = fenced(X::load(c) * X::load(d));
      return arguments.add(divisor), fenced(x / divisor);
    } else if constexpr (action == Action::exp) {
      x = fenced(x * rate);
      return arguments.add(x), exp2_within(stepped(greater(x, T(3 - Layout<T>::bias))));
    }
    if constexpr (action == Action::ln) return arguments.add(x), ln_of(x);
    if constexpr (action == Action::larger) return greater(x, X::load(b));
    // `lesser` is for numbers of 0 or more.
    if constexpr (action == Action::smaller)
      return variant == 0 ? lesser(x, X::load(b)) : if_less(x, X::load(b), x, X::load(b));
    return x;
  }
};

template <class T>
DATAWALL_KERNEL std::size_t perform(const Sweep<Workspace<T>, T>& task) {
  return ProgramRound<T>{task, *task.formula->code, task.formula->places}.run();
}
