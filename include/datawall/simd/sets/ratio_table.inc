// Powers from tables, for floats on AVX2, where eight entries are one register.

/// c x^p: a factor for each three bits of x's exponent, and a ratio of cubics in its mantissa.
struct RatioTable {
  static constexpr float centre = 1.4142135F;
  float octaves[3][8], above[4], below[4];
};

/// Eight entries, each `step` times the one before. Those past the largest float are never read.
DATAWALL_KERNEL void fill_octaves(float (&entries)[8], double first, double step) {
  for (float& entry : entries) entry = static_cast<float>(scalar::within(first, 0, FLT_MAX)), first *= step;
}

/// The ratio is the [3/3] Pade approximant of (1 + r)^p, within 1.2e-7.
DATAWALL_KERNEL void tabulate(RatioTable& table, double coefficient, const Exponent<double>& p) {
  constexpr double centre = RatioTable::centre;
  double above = 1;
  double below = 1;
  for (int k = 0; k < 4; ++k) {
    table.above[k] = static_cast<float>(above);
    table.below[k] = static_cast<float>(below);
    constexpr double ratios[] = {3 / (6 * centre), 2 / (10 * centre), 1 / (12 * centre), 0};
    above *= (3 - k + p.value) * ratios[k];
    below *= (3 - k - p.value) * ratios[k];
  }
  // A biased exponent is i + 8j + 64k. The middle table is centred, so that no entry in use overflows.
  const auto at = [&](double octave) DATAWALL_INLINED {
    return scalar::exp2_of(scalar::times(Log2<double>{octave, 0}, p));
  };
  fill_octaves(table.octaves[0], 1, at(1));
  fill_octaves(table.octaves[1], at(-32), at(8));
  fill_octaves(table.octaves[2], coefficient * power(centre * 0x1p-95, p), at(64));
  for (int j = 0; j < 4; ++j) table.octaves[2][j + 4] = table.octaves[2][j];
}

template <class X>
DATAWALL_KERNEL X plus_power(const X& sum, const RatioTable& table, const X& x) {
  const auto bits = bits_of(x);
  const X r = fenced(mantissa_of(x) - RatioTable::centre);
  const X mantissa = series(table.above, r) / series(table.below, r);
  const X low = fenced(pick<8>(table.octaves[0], bits >> 23) * pick<8>(table.octaves[1], bits >> 26));
  return mul_add(fenced(low * pick<4>(table.octaves[2], bits >> 29)), mantissa, sum);
}
