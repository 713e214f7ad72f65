// Logarithm and exponential: a table row and a short series each. Arguments are normal and above 0.
// An instruction set picks its table sizes with table_bits; 0 means no table and a longer series.
// A `rough` function is for doubles that will become floats.

/// The sum of c[i] x^(i - first), for i from `first` to before `end`. Lanes wait on throughput, so they take
/// the fewest operations. A scalar waits on latency, so it takes the terms in pairs.
template <std::size_t end, std::size_t first = 0, class X, class T>
DATAWALL_KERNEL auto terms(const T* c, [[maybe_unused]] const X& x) {
  if constexpr (first + 1 == end) {
    return c[first];
  } else if constexpr (waits_on_latency && first + 2 < end) {
    return mul_add(terms<end, first + 2>(c, x), x * x, mul_add(x, c[first + 1], c[first]));
  } else {
    return in_step(mul_add(terms<end, first + 1>(c, x), x, c[first]));
  }
}

template <bool rough = false, class X, class T, std::size_t size>
DATAWALL_KERNEL X series(const T (&coefficients)[size], const X& x) {
  return terms<(rough ? 2 : size)>(coefficients, x);
}

/// x's exponent, and log2 of its mantissa. An `early` one is ready sooner, and may be out by 2e-5.
template <bool rough = false, bool early = false, class X, class T = Element<X>>
DATAWALL_KERNEL Log2<X> log2_of(const X& x) {
  const auto& table = tables<T, table_bits<T>>;
  if constexpr (table_bits<T> == 0) {
    const X octave = from_bits(bits_of(x) & Layout<T>::infinity);
    const X s = neg_mul_add(octave, table.centre[0], x) / mul_add(octave, table.centre[0], x);
    return {exponent_of(x), mul_add(series(table.log2_series, s * s), s, table.centre[1])};
  } else {
    constexpr auto within_row = Layout<T>::unit / (1 << table_bits<T>)-1;
    constexpr T centre = 1 + T(0.5) / (1 << table_bits<T>);
    const Row<X> row = look_up(table.log_rows, bits_of(x) >> (Layout<T>::fraction_bits - table_bits<T>));
    const X r = fenced(from_bits((bits_of(x) & within_row) | Layout<T>::one) - centre) * row.first;
    return {exponent_of(x), early ? mul_add(table.log2_series[0], r, row.second)
                                  : mul_add(series<rough>(table.log2_series, r), r, row.second)};
  }
}

template <class X>
DATAWALL_KERNEL X ln_of(const X& x) {
  const Log2<X> log = log2_of(x);
  return fenced(log.whole + log.part) * Element<X>(ln2);
}

template <class X>
DATAWALL_KERNEL X absolute(const X& x) {
  return greater(x, x * -1.0);
}

/// The logarithm of a power, from log2_of its base.
template <class X, class T>
DATAWALL_KERNEL Log2<X> times(const Log2<X>& log, const Exponent<T>& exponent) {
  return {log.whole * exponent.head, fenced(mul_add(log.part, exponent.value, log.whole * exponent.tail))};
}

/// The logarithm of a product.
template <class X, class Y>
DATAWALL_KERNEL Log2<X> plus(const Log2<X>& a, const Log2<Y>& b) {
  return {fenced(a.whole + b.whole), a.part + b.part};
}

/// Adding this rounds to a step of the exp table. The low bits of the sum are then the row and the biased
/// exponent of that power of 2.
template <class T>
inline constexpr T to_step = Layout<T>::template rounder<table_bits<T>> + Layout<T>::bias;

/// The number k + f, for a step k = shifted - to_step and f within half a step.
template <class X>
struct Stepped {
  X shifted, k, f;
};

template <class X>
DATAWALL_KERNEL Stepped<X> stepped(const X& x) {
  const X shifted = fenced(x + to_step<Element<X>>);
  const X k = fenced(shifted - to_step<Element<X>>);
  return {shifted, k, fenced(x - k)};
}

template <class X>
DATAWALL_KERNEL Stepped<X> stepped(const Log2<X>& log) {
  const Stepped<X> at = stepped(fenced(log.whole + log.part));
  return {at.shifted, at.k, fenced(log.whole - at.k) + log.part};
}

/// stepped(times(log, exponent)) in fewer operations. `guide` only picks the step, so it may be `early`.
template <class X, class Y>
DATAWALL_KERNEL Stepped<X> stepped(const Log2<X>& log, const Log2<X>& guide, const Exponent<Y>& exponent) {
  const X shifted = fenced(mul_add(guide.whole + guide.part, exponent.value, to_step<Element<X>>));
  const X k = fenced(shifted - to_step<Element<X>>);
  const X rest = mul_add(log.whole, exponent.tail, fenced(mul_sub(log.whole, exponent.head, k)));
  return {shifted, k, mul_add(log.part, exponent.value, fenced(rest))};
}

/// 2^floor(k)
template <class X, class T = Element<X>>
DATAWALL_KERNEL X octave_of(const X& shifted) {
  return from_bits(bits_of(shifted) >> table_bits<T> << Layout<T>::fraction_bits);
}

/// x * 2^floor(k). AVX-512, the set with tables of 4 bits, has an instruction for it.
template <class X>
DATAWALL_KERNEL X in_octave(const X& x, [[maybe_unused]] const X& k, [[maybe_unused]] const X& shifted) {
  if constexpr (table_bits<Element<X>> == 4) {
    return scaled(x, k);
  } else {
    return fenced(x * octave_of(shifted));
  }
}

/// 2^(k + f) / 2^floor(k)
template <bool rough = false, class X, class T = Element<X>>
DATAWALL_KERNEL X mantissa_at_step([[maybe_unused]] const X& shifted, const X& f) {
  const auto& table = tables<T, table_bits<T>>;
  if constexpr (table_bits<T> == 0) {
    return mul_add(series(table.exp2_series, f), f, T(1));
  } else {
    const X step = look_up(table.exp_rows, bits_of(shifted)).first;
    return mul_add(step * f, series<rough>(table.exp2_series, f), step);
  }
}

/// 2^(k + f), where that is known to be in range.
template <bool rough = false, class X>
DATAWALL_KERNEL X exp2_within(const Stepped<X>& at) {
  return in_octave(mantissa_at_step<rough>(at.shifted, at.f), at.k, at.shifted);
}

/// 2^(k + f), stopping near 2^-1020 and 2^600 (in float, 2^-124 and 2^124).
template <bool rough = false, class X, class T = Element<X>>
DATAWALL_KERNEL X exp2_clamped(const Stepped<X>& at) {
  constexpr T lowest = Layout<T>::wide ? -1020 : -124, highest = Layout<T>::wide ? 600 : 124;
  const X held = within(at.shifted, to_step<T> + lowest, to_step<T> + highest);
  return in_octave(mantissa_at_step<rough>(at.shifted, at.f), held - to_step<T>, held);
}

template <class X>
DATAWALL_KERNEL X exp2_of(const Log2<X>& log) {
  return exp2_clamped(stepped(log));
}

/// log2 of x^y, as soon as it can be had. Its exponential is within 4 ULP for a y up to 1.
template <bool rough = false, class X>
DATAWALL_KERNEL Stepped<X> stepped_power(const X& x, const Exponent<X>& y) {
  const Log2<X> log = log2_of<rough>(x);
  return rough ? stepped((log.whole + log.part) * y.value)
               : stepped(log, log2_of<false, /*early=*/true>(x), y);
}

/// The halvings that take 1 to the least normal number.
template <class T>
inline constexpr T most_halvings = Layout<T>::bias - 1;

/// 2^-x, for x from 0 to most_halvings. It is taken an octave low and doubled. So the last octave has an
/// exponent field of 0, and gives 0 where it would give subnormal numbers.
template <bool rough = false, class X>
DATAWALL_KERNEL X halved(const X& x) {
  constexpr Element<X> origin = to_step<Element<X>> - 1;
  const X shifted = fenced(origin - x);
  const X mantissa = mantissa_at_step<rough>(shifted, fenced(fenced(origin - shifted) - x));
  return fenced(mantissa + mantissa) * octave_of(shifted);
}

/// e^-x = scale * (1 + rest), where `scale` is exact and `rest` is small.
template <class X>
struct Decayed {
  X scale, rest;
};

/// For x from 0 to 708, or to 87 in float.
template <bool rough = false, class X, class T = Element<X>>
DATAWALL_KERNEL Decayed<X> decayed(const X& x) {
  const auto& table = tables<T, table_bits<T>>;
  const X shifted = fenced(mul_add(x, T(-log2e), to_step<T>));
  const X k = fenced(shifted - to_step<T>);
  const X r = fenced(mul_sub(k, T(-ln2), x));
  const X bend = series<rough>(table.expm1_series, r);
  if constexpr (table_bits<T> == 0) {
    return {octave_of(shifted), mul_add(bend, r * r, r)};
  } else {
    const Row<X> row = look_up(table.exp_rows, bits_of(shifted));
    return {in_octave(row.first, k, shifted), mul_add(bend, r * r, rough ? r : r + row.second)};
  }
}

/// e^-x
template <class X>
DATAWALL_KERNEL X left_of(const Decayed<X>& d) {
  return d.scale * fenced(d.rest + Element<X>(1));
}

/// e^-x - 1, accurate near 0.
template <class X>
DATAWALL_KERNEL X change_of(const Decayed<X>& d) {
  return fenced(mul_add(d.scale, d.rest, fenced(d.scale - Element<X>(1))));
}
