// Powers from tables, for AVX-512, where one instruction picks from 16 entries. That takes a third fewer
// operations than a logarithm and an exponential.

/// c x^p: a factor for each four bits of x's exponent and for the first four of its mantissa, and a series in
/// the rest. A double's exponent must be from -95 to 160.
template <class T>
struct SeriesTable {
  static constexpr std::size_t terms = std::extent_v<decltype(Series<T, 4>::power_folds)>;
  alignas(64) T low_octaves[16], high_octaves[16], steps[16];
  T series[terms];
};

/// Three entries are multiplied, so each makes up for the rounding of its row of the exp table. Those beyond
/// the range of a float are never read.
template <class T, class X>
DATAWALL_KERNEL void fill_entries(T (&entries)[16], const Log2<X>& logs, const Exponent<double>& p) {
  const auto& table = tables<Element<X>, 4>;
  const Stepped<X> at = stepped(logs, logs, p);
  const Row<X> row = look_up(table.exp_rows, bits_of(at.shifted));
  const X rest = fenced(mul_add(at.f, series(table.exp2_series, at.f), row.second));
  const X powers = scaled(mul_add(row.first, rest, row.first), at.k);
  double wide[16];
  (Layout<T>::wide ? powers : within(powers, FLT_MIN, FLT_MAX)).store(wide);
  for (int j = 0; j < 16; ++j) entries[j] = static_cast<T>(wide[j]);
}

/// The series is the binomial one, with the next two terms folded into it by Chebyshev economisation.
template <class T, class X = Lanes<double>>
DATAWALL_KERNEL void tabulate(SeriesTable<T>& table, double coefficient, const Exponent<double>& p) {
  static constexpr double counting[] = {0,  1,  2,  3,  4,  5, 6, 7, 8, 9, 10,
                                        11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5};
  // A double's index wraps around: octave -95 is in row 10.
  const X high = Layout<T>::wide ? X::load(counting + 6) * 16.0 - 95.0 : X::load(counting) * 16.0 - 127.0;
  fill_entries(table.low_octaves, Log2<X>{X::load(counting), 0.0}, p);
  fill_entries(table.high_octaves, Log2<X>{fenced(high), 0.0}, p);
  fill_entries(table.steps, Log2<X>{0.0, X::load(tables<T, 4>.power_steps)}, p);
  constexpr std::size_t terms = SeriesTable<T>::terms;
  double binomial[terms + 2] = {coefficient};
  for (std::size_t k = 1; k < terms + 2; ++k) {
    binomial[k] = binomial[k - 1] * ((p.value - counting[k - 1]) * (1 / counting[k]));
  }
  for (std::size_t k = 0; k < terms; ++k) {
    const double folded = binomial[terms + (terms + k) % 2] * tables<T, 4>.power_folds[k];
    table.series[k] = static_cast<T>(binomial[k] + folded);
  }
}

template <class X, class T>
DATAWALL_KERNEL X plus_power(const X& sum, const SeriesTable<T>& table, const X& x) {
  constexpr int point = Layout<T>::fraction_bits;
  const auto step = bits_of(x) >> (point - 4);
  const X r = mul_sub(mantissa_of(x), look_up(tables<T, 4>.log_rows, step).first, T(1));
  const X octave = fenced(pick<16>(table.low_octaves, bits_of(x) >> point) *
                          pick<16>(table.high_octaves, bits_of(x) >> (point + 4)));
  return mul_add(fenced(octave * pick<16>(table.steps, step)), series(table.series, r), sum);
}
