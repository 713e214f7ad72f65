// The loops over arrays: rounds of a few blocks, the repetition curve, a grid's rows and the balance points.

/// Whether any of many values left a window, from their top 16 bits: one addition and one maximum a vector.
template <class T>
struct Tracker {
  Window<T> window;
  Halves most;

  DATAWALL_KERNEL explicit Tracker(const Window<T>& allowed) : window(allowed), most(limit()) {}
  DATAWALL_KERNEL Halves limit() const { return vector_cast<Halves>(window.limit - BitsVector<T>{}); }
  DATAWALL_KERNEL Halves strays() const { return most ^ limit(); }
  DATAWALL_KERNEL bool strayed() const { return any_set(strays()); }

  template <std::size_t... k>
  DATAWALL_KERNEL void add(const Lanes<T, std::index_sequence<k...>>& x) {
    const auto distance = bits_of(x) + window.shift;
    ((most = vector_greater(most, vector_cast<Halves>(distance.v[k]))), ...);
  }
};

/// g++ would load an input again for each use, and an unaligned 64 bytes always span two cache lines.
template <class T>
DATAWALL_KERNEL Lanes<T> loaded_once(const T* from) {
#ifndef __clang__
  if constexpr (vector_bytes == 64) return fenced(Lanes<T>::load(from));
#endif
  return Lanes<T>::load(from);
}

template <class T>
DATAWALL_KERNEL void fetch(const T* block) {
  for (std::size_t i = 0; i < Lanes<T>::size; i += 64 / sizeof(T)) __builtin_prefetch(block + i);
}

/// A few blocks of each input, and where their results go.
template <class T>
struct Round {
  const T* inputs[input_count];
  T* out;
  std::size_t count;
  bool streams;

  /// An input 2 KiB on, or after the last of them the results, unless they stream.
  DATAWALL_KERNEL const T* ahead(std::size_t input) const {
    if (input == input_count) return streams ? inputs[0] : out;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the array
    return reinterpret_cast<const T*>(reinterpret_cast<std::uintptr_t>(inputs[input]) + 2048);
  }
  DATAWALL_KERNEL void put(std::size_t i, const Lanes<T>& value) const {
    DATAWALL_LIKELY(!streams) ? value.store(out + i) : value.stream(out + i);
  }
};

/// Returns how many blocks it did.
template <class Formula, class T, class Rounds>
DATAWALL_KERNEL std::size_t in_rounds(const Sweep<Formula, T>& task, Rounds& rounds) {
  using X = Lanes<T>;
  alignas(64) T repeated[input_count][Rounds::longest];
  std::size_t done = 0;
  DATAWALL_ROLLED
  for (const Blocks<T>* part = task.first; part != task.end; ++part) {
    Round<T> round{{}, part->out, 0, part->streams};
    std::size_t left = part->count * X::size;
    for (std::size_t k = 0; k < input_count; ++k) {
      const Column<T>& column = part->columns[k];
      round.inputs[k] = column.data;
      if (column.step != 0 || part->count == 1) continue;
      for (std::size_t i = 0; i < Rounds::longest && i < left; i += X::size)
        X::load(column.data).store(repeated[k] + i);
      round.inputs[k] = repeated[k];
    }
    while (left > 0) {
      round.count = left < Rounds::longest ? left : Rounds::longest;
      const std::size_t written = rounds.run(round);
      done += written / X::size;
      if (written < round.count) break;
      for (std::size_t k = 0; k < input_count; ++k)
        round.inputs[k] += part->columns[k].step == 0 ? 0 : written;
      round.out += written;
      left -= written;
    }
    if (round.streams) finish_streaming();
    if (left > 0) break;
  }
  return done;
}

/// Two loops. The first checks the inputs while it waits on its division.
template <bool marginal, class T>
struct CurveRounds {
  using X = Lanes<T>;
  static constexpr std::size_t longest = 1024 / sizeof(T);
  T decay;

  DATAWALL_KERNEL std::size_t run(const Round<T>& given) const {
    const Round<T> round = given;  // a copy cannot alias `out`
    const T *const unique = round.inputs[Program<T>::unique], *const total = round.inputs[Program<T>::tokens];
    Tracker<T> corpora(Window<T>::above(lowest_octave));
    Tracker<T> totals(Window<T>::between(-2000, highest_octave<T>));
    Stretch<X> places[longest / X::size];
    DATAWALL_ROLLED
    for (std::size_t i = 0; i < round.count; i += X::size) {
      const X available = loaded_once(unique + i);
      const X tokens = loaded_once(total + i);
      const Stretch<X> at = stretch(decay, available, tokens, marginal ? most_halvings<T> : 40);
      places[i / X::size].scales = at.scales;
      if constexpr (!marginal) places[i / X::size].fresh = at.fresh;
      corpora.add(available), totals.add(tokens);
    }
    if (any_set(corpora.strays() | totals.strays())) return 0;
    DATAWALL_ROLLED
    for (std::size_t i = 0; i < round.count; i += X::size) {
      fetch(round.ahead(Program<T>::unique) + i), fetch(round.ahead(Program<T>::tokens) + i);
      const Stretch<X>& at = places[i / X::size];
      if constexpr (marginal) round.put(i, halved(at.scales));
      if constexpr (!marginal) round.put(i, lesser(effective(decay, at), X::load(total + i)));
    }
    return round.count;
  }
};

template <bool marginal, class T>
DATAWALL_KERNEL std::size_t perform(const Sweep<const CurveAt<marginal>, T>& task) {
  const CurveRounds<marginal, T> rounds{static_cast<T>(task.formula->decay)};
  return in_rounds(task, rounds);
}

/// Returns how many cells it did: all but those short of a block.
template <class T>
DATAWALL_KERNEL std::size_t perform(const RowSum<T>& given) {
  using X = Lanes<T>;
  const RowSum<T> row = given;
  const std::size_t end = row.count - row.count % X::size;
  if (row.factors == nullptr) {
    for (std::size_t j = 0; j < end; j += X::size) (X::load(row.terms + j) + row.offset).store(row.out + j);
  } else {
    for (std::size_t j = 0; j < end; j += X::size) {
      mul_add(X::load(row.factors + j), row.weight, X::load(row.terms + j) + row.offset).store(row.out + j);
    }
  }
  return end;
}

template <class X = Lanes<double>>
DATAWALL_KERNEL std::size_t perform(const BalanceSweep& task) {
  const Balance balance = task.balance;
  for (std::size_t i = 0; i < task.count; i += X::size) {
    const X product = X::load(task.products + i);
    Move<X> move{0.0, first_guess(balance, product), 1.0};
    for (int step = 0; step < 10 && any_nonzero(move.unsettled); ++step) {
      move = move_toward_balance(balance, product, within(move.tokens, least_count, most_count));
    }
    if_less(move.unsettled, 1.0, move.tokens, 0.0).store(task.tokens + i);
  }
  return task.count;
}
