// Runs a Program over a round: each step over all its blocks before the next. One long chain of operations
// would wait on latency, and a short loop over many values waits only on throughput.

template <class T>
using PowerTable = std::conditional_t<vector_bytes == 64, SeriesTable<T>, RatioTable>;

template <class T>
struct ProgramRound {
  using X = Lanes<T>;
  using Code = Program<T>;
  static constexpr std::size_t stride = Workspace<T>::stride;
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
    std::size_t done = inputs_pass() ? round.count : 0;
    constexpr std::make_index_sequence<static_cast<std::size_t>(Action::varying_effective) + 1> actions{};
    for (; done != 0 && step <= last; ++step) done = take(*step, step == last, actions);
    const T* const results = at[last->out];
    for (std::size_t i = 0; round.streams && i < done; i += X::size)
      X::load(results + i).stream(round.out + i);
    return done;
  }

  /// It also works out the unique tokens that are seen.
  DATAWALL_KERNEL bool inputs_pass() {
    const T *const params = at[Code::params], *const unique = at[Code::unique],
                   *const tokens = at[Code::tokens];
    T* const seen = code.reads_seen ? at[Code::seen] : nullptr;
    Tracker<T> sizes(code.inputs[0]), corpora(code.inputs[1]), totals(code.inputs[2]);
    DATAWALL_ROLLED
    for (std::size_t i = 0, count = round.count; i < count; i += X::size) {
      const X corpus = loaded_once(unique + i), total = loaded_once(tokens + i);
      sizes.add(X::load(params + i)), corpora.add(corpus), totals.add(total);
      if (seen != nullptr) lesser(corpus, total).store(seen + i);
    }
    return !any_set(sizes.strays() | corpora.strays() | totals.strays());
  }

  template <std::size_t... k>
  DATAWALL_KERNEL std::size_t take(const Step<T>& step, bool is_last, std::index_sequence<k...> /*actions*/) {
    std::size_t done = 0;
    static_cast<void>(((step.action == Action{k} && (done = loop<Action{k}>(step, is_last), true)) || ...));
    return done;
  }

  /// A vector at a time, so that the copy stays in registers. No store can then seem to change it.
  template <std::size_t... k>
  static DATAWALL_KERNEL void copy(const T* from, PowerTable<T>& to, std::index_sequence<k...> /*vectors*/) {
    (store_vector(reinterpret_cast<T*>(&to) + k * X::width, load_vector(from + k * X::width)), ...);
  }

  static DATAWALL_KERNEL Log2<X> log_at(const T* whole) { return {X::load(whole), X::load(whole + stride)}; }

  /// Returns how many elements passed their checks. Only the last step returns part of a round, and it writes
  /// no more than that.
  template <Action action>
  DATAWALL_KERNEL std::size_t loop(const Step<T>& step, bool is_last) {
    // Only the check of the inputs reads memory, so the long loops ask for what the next round will read.
    constexpr bool fetches = action == Action::exp || action == Action::ln || action > Action::larger;
    [[maybe_unused]] const T* const ahead =
        fetches && fetched <= input_count ? round.ahead(fetched++) : at[Code::seen];
    [[maybe_unused]] const T *const a = at[step.in[0]], *const b = at[step.in[1]], *const c = at[step.in[2]];
    [[maybe_unused]] const T *const d = at[step.in[3]], *const addend = at[step.addend];
    T* const out = is_last && !round.streams ? round.out : at[step.out];
    [[maybe_unused]] const T scale = step.scale;
    [[maybe_unused]] const Exponent<T> p = step.exponents[0];
    const std::size_t count = round.count, variant = step.count;
    const bool checks = step.checks;
    Tracker<T> results(step.window), arguments(step.argument);
    [[maybe_unused]] Stretch<X> next;
    [[maybe_unused]] PowerTable<T> table;
    if constexpr (action == Action::table_power && has_tables<T>)
      copy(code.tables[variant].entries, table, std::make_index_sequence<sizeof table / vector_bytes>{});
    if constexpr (action == Action::effective) next = stretch(p.value, X::load(a) * scale, X::load(b));
    DATAWALL_ROLLED
    for (std::size_t i = 0; i < count; i += X::size) {
      if constexpr (fetches) fetch(ahead + i);
      X x = action == Action::table_power ? loaded_once(a + i) : X::load(a + i);
      if constexpr (action == Action::product) {
        x = fenced(x * X::load(b + i));
      } else if constexpr (action == Action::ratio) {
        const X divisor = fenced(X::load(c + i) * X::load(d + i));
        arguments.add(divisor), x = fenced(fenced(x * X::load(b + i)) / divisor);
      } else if constexpr (action == Action::exp) {
        if (variant == 1) x = x * X::load(b + i);
        x = fenced(x * p.value);
        arguments.add(x), x = exp2_within(stepped(greater(x, T(3 - Layout<T>::bias))));
      } else if constexpr (action == Action::ln) {
        arguments.add(x), x = ln_of(x);
      } else if constexpr (action == Action::smaller) {  // `lesser` is for numbers of 0 or more
        x = variant == 0 ? lesser(x, X::load(b + i)) : if_less(x, X::load(b + i), x, X::load(b + i));
      } else if constexpr (action == Action::larger) {
        x = greater(x, X::load(b + i));
      } else if constexpr (action == Action::table_power && has_tables<T>) {
        x = plus_power(X::load(addend + i), table, x);
      } else if constexpr (action == Action::power) {
        x = exp2_within(stepped(log_at(a + i), log_at(a + i), p));
      } else if constexpr (action == Action::powers) {
        Log2<X> log = plus(times(log_at(a + i), p), step.log_scale);
        if (variant > 1) log = plus(times(log_at(b + i), step.exponents[1]), log);
        if (variant > 2) log = plus(times(log_at(c + i), step.exponents[2]), log);
        if (variant > 3) log = plus(times(log_at(d + i), step.exponents[3]), log);
        x = exp2_of(log);
        if (step.nonzero == Code::tokens) {
          arguments.add(x);
        } else {
          const X nonzero = X::load(at[step.nonzero] + i);
          arguments.add(if_less(T(0), nonzero, x, T(1))), x = if_less(T(0), nonzero, x, T(0));
        }
        x = x + X::load(addend + i);
      } else if constexpr (action == Action::log2) {
        const Log2<X> log = log2_of(x);
        log.part.store(out + stride + i), x = log.whole;
      } else if constexpr (action == Action::effective) {
        const Stretch<X> here = next;  // the next block's division runs beside this one's series
        const std::size_t j = i + X::size;
        if (j < count) next = stretch(p.value, X::load(a + j) * scale, X::load(b + j));
        x = effective(p.value, here);
      } else if constexpr (action == Action::varying_effective) {
        x = effective(X::load(c + i), x * scale, X::load(b + i));
      }
      if constexpr (action <= Action::ln || action == Action::power)
        x = mul_add(x, scale, X::load(addend + i));
      if (action <= Action::larger && checks) results.add(x);
      if (action <= Action::larger && is_last && any_set(results.strays() | arguments.strays())) return i;
      x.store(out + i);
    }
    return any_set(results.strays() | arguments.strays()) ? 0 : count;
  }
};

template <class T>
DATAWALL_KERNEL std::size_t perform(const Sweep<Workspace<T>, T>& task) {
  return ProgramRound<T>{task, *task.formula->code, task.formula->places}.run();
}
