// One vector of vector_bytes, and the primitives that need no special instruction.

#define DATAWALL_KERNEL DATAWALL_TARGET DATAWALL_INLINE

/// exp and log use small tables that fit AVX-512's registers, or large ones for two lanes, or else none.
template <class T>
inline constexpr int table_bits = vector_bytes == 64              ? 4
                                  : vector_bytes / sizeof(T) == 2 ? 7
                                                                  : 0;
/// Whether a power gets tables of its own, which needs registers of 8 entries.
template <class T>
inline constexpr bool has_tables = vector_bytes / sizeof(T) >= 8;

template <class T, std::size_t bytes = vector_bytes>
struct VectorOf {
  // g++ drops these attributes from an alias of a dependent type.
  typedef T Aligned __attribute__((vector_size(bytes)));  // NOLINT(modernize-use-using)
};
template <class T>
using Vector = typename VectorOf<T>::Aligned;
template <class T>
using BitsVector = Vector<typename Layout<T>::Bits>;

using Doubles = Vector<double>;
using Floats = Vector<float>;
using Halves = Vector<std::int16_t>;

/// nvcc refuses this cast unless both of its types are template parameters.
template <class To, class From>
DATAWALL_KERNEL To vector_cast(From x) {
  return reinterpret_cast<To>(x);
}

/// Marks a call to a primitive that only some instruction sets have.
struct InSet {};

template <class T>
DATAWALL_KERNEL Vector<T> load_vector(const T* from) {
  Vector<T> x;
  __builtin_memcpy(&x, from, sizeof x);
  return x;
}

template <class T>
DATAWALL_KERNEL void store_vector(T* to, Vector<T> x) {
  __builtin_memcpy(to, &x, sizeof x);
}

/// x as it was rounded. Clang 9 lets no wide vector into an asm's register, whatever the function's target.
template <class V>
DATAWALL_KERNEL V vector_fenced(V x) {
#if !defined(__clang__) || __clang_major__ > 9
  __asm__("" : DATAWALL_REGISTER(x));
#elif defined(__FAST_MATH__)
  __asm__("" : "+m"(x));
#endif
  return x;
}

/// Keeps the chains of a block side by side. Left alone, Clang finishes one before it starts the next.
template <class V>
DATAWALL_KERNEL V vector_in_step(V x) {
#if defined(__clang__) && __clang_major__ > 9
  __asm__ volatile("" : DATAWALL_REGISTER(x));
#endif
  return x;
}

template <class Mask, class V>
DATAWALL_KERNEL V vector_select(Mask mask, V then, V otherwise) {
  return reinterpret_cast<V>((mask & reinterpret_cast<Mask>(then)) |
                             (~mask & reinterpret_cast<Mask>(otherwise)));
}

/// A double's biased exponent goes into the low bits of 2^52, which is then taken off with the bias.
template <class V>
DATAWALL_KERNEL V vector_exponent(V x) {
  if constexpr (std::is_same_v<V, Floats>) {
    return __builtin_convertvector((vector_cast<Vector<std::int32_t>>(x) >> 23) - 127, V);
  } else {
    return vector_fenced(vector_cast<V>(vector_cast<BitsVector<double>>(x) >> 52 | 0x4330000000000000) -
                         (0x1p52 + 1023));
  }
}
