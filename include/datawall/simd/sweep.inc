// The loops over arrays: the repetition curve, a grid's rows and the balance points.

/// Whether any of many values left a window, from their top 16 bits: one addition and one maximum a vector.
template <class T>
struct Tracker {
  Window<T> window;
  Halves most;

  DATAWALL_KERNEL explicit Tracker(const Window<T>& allowed) : window(allowed), most(limit()) {}
  DATAWALL_KERNEL Halves limit() const { return vector_cast<Halves>(window.limit - BitsVector<T>{}); }
  DATAWALL_KERNEL Halves strays() const { return most ^ limit(); }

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

/// Two loops. The first checks the inputs while it waits on its division. The slope is taken in halvings.
template <class Formula, class T, class X = Lanes<T>>
DATAWALL_KERNEL std::size_t perform(const Sweep<const CurveAt<Formula>, T>& given) {
  constexpr bool is_slope = Formula::is_slope;
  const auto round = given;  // a copy cannot alias `out`
  const auto decay = static_cast<T>(round.formula->decay * (is_slope ? ln2 : 1));
  const T *const unique = round.inputs[Program<T>::unique], *const total = round.inputs[Program<T>::tokens];
  Tracker<T> corpora(Window<T>::above(lowest_octave));
  Tracker<T> totals(Window<T>::between(-2000, highest_octave<T>));
  X fresh[longest_round<T> / X::size], scales[longest_round<T> / X::size];
  DATAWALL_ROLLED
  for (std::size_t i = 0; i < round.count; i += X::size) {
    const X available = loaded_once(unique + i), tokens = loaded_once(total + i);
    const Stretch<X> at = stretch(decay, available, tokens, is_slope ? most_halvings<T> : 40);
    scales[i / X::size] = at.scales;
    if constexpr (!is_slope) fresh[i / X::size] = at.fresh;
    corpora.add(available), totals.add(tokens);
  }
  if (any_set(corpora.strays() | totals.strays())) return 0;
  DATAWALL_ROLLED
  for (std::size_t i = 0, k = 0; i < round.count; i += X::size, ++k) {
    fetch(round.ahead(Program<T>::unique) + i), fetch(round.ahead(Program<T>::tokens) + i);
    const X value = is_slope ? halved(scales[k])
                             : lesser(effective(decay, Stretch<X>{fresh[k], scales[k]}), X::load(total + i));
    DATAWALL_LIKELY(!round.streams) ? value.store(round.out + i) : value.stream(round.out + i);
  }
  return round.count;
}

template <class T, class X = Lanes<T>>
DATAWALL_KERNEL std::size_t perform(const RowSum<T>& given) {
  const auto [terms, factors, out, offset, weight, count] = given;
  const std::size_t end = count - count % X::size;
  for (std::size_t j = 0; weight == 0 && j < end; j += X::size) (X::load(terms + j) + offset).store(out + j);
  for (std::size_t j = 0; weight != 0 && j < end; j += X::size)
    mul_add(X::load(factors + j), weight, X::load(terms + j) + offset).store(out + j);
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
