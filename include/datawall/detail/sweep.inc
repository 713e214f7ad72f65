// The loops that run a formula over arrays.

/// Raises `most` to the top 16 bits of x's distance into `window`: one addition and one maximum a vector.
template <class T, std::size_t... k>
DATAWALL_KERNEL void track(Halves& most, const Lanes<T, std::index_sequence<k...>>& x,
                           const Window<T>& window) {
  const auto distance = bits_of(x) + window.shift;
  ((most = vector_greater(most, reinterpret_cast<Halves>(distance.v[k]))), ...);
}

template <class T>
DATAWALL_KERNEL Halves limit_of(const Window<T>& window) {
  return reinterpret_cast<Halves>(window.limit - BitsVector<T>{});
}

/// Runs a formula's passes over a few blocks. It lowers `blocks` to stop short of values for the scalar path.
template <class Form, class T>
struct BlockPasses {
  using Number = Lanes<T>;
  using Tables = TablesFor<Form, T>;
  const Sweep<Form, T>& job;
  const Tables& tables;
  const Blocks<T>& left;
  Work<Number>* work;
  std::size_t blocks;

  [[nodiscard]] DATAWALL_KERNEL Inputs<Number> inputs(std::size_t block) const {
    const Inputs<Column<T>>& from = left.columns;
    return {Number::load(from.params.data + block * from.params.step),
            Number::load(from.unique.data + block * from.unique.step),
            Number::load(from.tokens.data + block * from.tokens.step)};
  }

  /// Checks the inputs too, while the pass waits on its division.
  template <class Pass>
  DATAWALL_KERNEL void first(Pass pass) {
    const Inputs<Window<T>>& windows = job.windows;
    Halves params = limit_of(windows.params);
    Halves unique = limit_of(windows.unique);
    Halves tokens = limit_of(windows.tokens);
    DATAWALL_ROLLED
    for (std::size_t block = 0; block < blocks; ++block) {
      Inputs<Number> in = inputs(block);
#ifndef __clang__
      // g++ would load an input again for each use, and an unaligned 64 bytes always span two cache lines.
      if constexpr (vector_bytes == 64) in = {rounded(in.params), rounded(in.unique), rounded(in.tokens)};
#endif
      pass(work[block], in);
      if constexpr (is_law<Form>) track(params, in.params, windows.params);
      track(unique, in.unique, windows.unique);
      track(tokens, in.tokens, windows.tokens);
    }
    const Halves strays = (unique ^ limit_of(windows.unique)) | (tokens ^ limit_of(windows.tokens));
    if (any_set(strays | (params ^ limit_of(windows.params)))) blocks = 0;
  }

  template <class Pass>
  DATAWALL_KERNEL void next(Pass pass) {
    DATAWALL_ROLLED
    for (std::size_t block = 0; block < blocks; ++block) pass(work[block], inputs(block));
  }

  /// Only the first pass reads memory, so the last one asks for what a later round will read.
  DATAWALL_KERNEL void fetch_ahead(const Column<T>& column, std::size_t block) const {
    const std::size_t rounds = is_law<Form> && !left.streams ? 1 : 2;
    const auto address = reinterpret_cast<std::uintptr_t>(column.data + block * column.step) +
                         rounds * vectors_per_pass * vector_bytes;
    for (std::size_t line = 0; line < sizeof(Number); line += 64) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the array
      __builtin_prefetch(reinterpret_cast<const void*>(address + line));
    }
  }

  template <class Pass>
  DATAWALL_KERNEL void last(Pass pass) {
    DATAWALL_ROLLED
    for (std::size_t block = 0; block < blocks; ++block) {
      if constexpr (is_law<Form>) fetch_ahead(left.columns.params, block);
      fetch_ahead(left.columns.unique, block);
      fetch_ahead(left.columns.tokens, block);
      const Number value = pass(work[block], inputs(block));
      if constexpr (std::is_same_v<Form, OverfitForm<T>>) {  // no window of inputs bounds its penalty
        Halves most = limit_of(job.results);
        track(most, value, job.results);
        if (any_set(most ^ limit_of(job.results))) return static_cast<void>(blocks = block);
      }
      T* const to = left.out + block * Number::size;
      DATAWALL_LIKELY(!left.streams) ? value.store(to) : value.stream(to);
    }
  }
};

/// Returns how many blocks it did.
template <class Form, class T>
DATAWALL_KERNEL std::size_t perform(const Sweep<Form, T>& given) {
  const Sweep<Form, T> job = given;  // a copy cannot alias `out`
  TablesFor<Form, T> tables;
  tabulate(tables, job.base);
  constexpr std::size_t blocks_per_pass = BlockOf<T>::per_pass;
  Work<Lanes<T>> work[blocks_per_pass];
  std::size_t done = 0;
  DATAWALL_ROLLED
  for (const Blocks<T>* part = job.first; part != job.end; ++part) {
    Blocks<T> left = *part;
    while (left.count > 0) {
      const std::size_t count = left.count < blocks_per_pass ? left.count : blocks_per_pass;
      BlockPasses<Form, T> passes{job, tables, left, work, count};
      formula(job.form, passes);
      done += passes.blocks;
      if (passes.blocks < count) break;
      left.columns.params.data += count * left.columns.params.step;
      left.columns.unique.data += count * left.columns.unique.step;
      left.columns.tokens.data += count * left.columns.tokens.step;
      left.out += count * Lanes<T>::size;
      left.count -= count;
    }
    if (left.streams) finish_streaming();
    if (left.count > 0) break;
  }
  return done;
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
DATAWALL_KERNEL std::size_t perform(const BalanceSweep& job) {
  const Balance form = job.form;
  for (std::size_t i = 0; i < job.count; i += X::size) {
    const X product = X::load(job.products + i);
    Move<X> move{0.0, first_guess(form, product), 1.0};
    for (int step = 0; step < 10 && any_nonzero(move.unsettled); ++step) {
      move = move_toward_balance(form, product, within(move.tokens, least_count, most_count));
    }
    if_less(move.unsettled, 1.0, move.tokens, 0.0).store(job.tokens + i);
  }
  return job.count;
}
