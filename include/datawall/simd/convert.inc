// Ranges of other types to doubles, a vector at a time.

template <class T>
DATAWALL_KERNEL Doubles widened_vector(const T* from) {
  using Words = BitsVector<double>;
  typename VectorOf<T, Block::width * sizeof(T)>::Aligned given;
  __builtin_memcpy(&given, from, sizeof given);
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {  // by halves: only AVX-512 DQ converts one whole
    constexpr std::uint64_t sign = std::uint64_t{std::is_signed_v<T>} << 63;
    const Words bits = vector_cast<Words>(given) ^ sign;
    const auto high = reinterpret_cast<Doubles>(bits >> 32 | 0x4530000000000000);
    const auto low = reinterpret_cast<Doubles>((bits & 0xFFFFFFFF) | 0x4330000000000000);
    return vector_fenced(vector_fenced(high - (0x1p84 + 0x1p52 + sign)) + low);
  } else {
    const Doubles x = __builtin_convertvector(given, Doubles);
    if constexpr (std::is_integral_v<T>) return x;
    const Words excess = reinterpret_cast<Words>(x) ^ detail::bits_of(double{FLT_MAX});
    return vector_select(excess == 0, unlimited - Doubles{}, x);
  }
}

template <class T>
DATAWALL_KERNEL std::size_t perform(const Conversion<T>& given) {
  const auto [from, to, count] = given;
  std::size_t i = 0;
  for (; i + Block::width <= count; i += Block::width) store_vector(to + i, widened_vector(from + i));
  return i;
}
