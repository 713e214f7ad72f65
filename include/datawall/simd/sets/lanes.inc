// Lanes: several vectors used as one number. Their chains of operations are independent, which hides latency.
// The instruction set supplies Vector, the size of a block and the primitives on one vector.

/// Defines `name` on Lanes as `expression` on each of their vectors, numbered k.
#define DATAWALL_EACH(name, parameters, expression) \
  friend DATAWALL_KERNEL Lanes name parameters { return Lanes(Each{}, (expression)...); }

template <class T, class Numbers = std::make_index_sequence<
                       (sizeof(T) == 8 ? doubles_per_block : floats_per_block) * sizeof(T) / vector_bytes>>
struct Lanes;

template <class T, std::size_t... k>
struct Lanes<T, std::index_sequence<k...>> {
  using Element = T;
  using V = Vector<T>;
  using Bits = Lanes<typename Layout<T>::Bits>;
  using In = const Lanes&;
  static constexpr std::size_t width = sizeof(V) / sizeof(T);
  static constexpr std::size_t size = width * sizeof...(k);

  V v[sizeof...(k)];

#ifndef __clang__
  // A vector at a time: g++ copies a whole struct through memory, in small pieces.
  // Under a user's target pragma, always_inline would fail in the implicit members that call these.
  Lanes(const Lanes& other) : v{other.v[k]...} {}
  Lanes& operator=(const Lanes& other) {
    ((v[k] = other.v[k]), ...);
    return *this;
  }
#endif
  Lanes() = default;
  template <class... Vs>
  DATAWALL_KERNEL Lanes(Each /*tag*/, Vs... vectors) : v{vectors...} {}
  DATAWALL_KERNEL Lanes(T x) : v{(static_cast<void>(k), x - V{})...} {}

  static DATAWALL_KERNEL Lanes load(const T* from) { return Lanes(Each{}, load_vector(from + k * width)...); }
  DATAWALL_KERNEL void store(T* to) const { (store_vector(to + k * width, v[k]), ...); }
  DATAWALL_KERNEL void stream(T* to) const {
    (stream_vector(to + k * width, vector_cast<Halves>(v[k])), ...);
  }

  DATAWALL_EACH(operator+, (In a, In b), a.v[k] + b.v[k])
  DATAWALL_EACH(operator-, (In a, In b), a.v[k] - b.v[k])
  DATAWALL_EACH(operator*, (In a, In b), a.v[k] * b.v[k])
  DATAWALL_EACH(operator/, (In a, In b), a.v[k] / b.v[k])
  DATAWALL_EACH(operator&, (In a, In b), a.v[k] & b.v[k])
  DATAWALL_EACH(operator|, (In a, In b), a.v[k] | b.v[k])
  DATAWALL_EACH(operator>>, (In a, int n), a.v[k] >> n)
  DATAWALL_EACH(operator<<, (In a, int n), a.v[k] << n)
  DATAWALL_EACH(mul_add, (In a, In b, In c), vector_mul_add(a.v[k], b.v[k], c.v[k]))
  DATAWALL_EACH(mul_sub, (In a, In b, In c), vector_mul_add(a.v[k], b.v[k], -c.v[k]))
  DATAWALL_EACH(neg_mul_add, (In a, In b, In c), vector_mul_add(-a.v[k], b.v[k], c.v[k]))
  DATAWALL_EACH(lesser, (In a, In b), vector_lesser(a.v[k], b.v[k]))
  DATAWALL_EACH(greater, (In a, In b), vector_greater(a.v[k], b.v[k]))
  DATAWALL_EACH(within, (In a, In low, In high), vector_greater(vector_lesser(a.v[k], high.v[k]), low.v[k]))
  DATAWALL_EACH(if_less, (In a, In b, In then, In otherwise),
                vector_select(a.v[k] < b.v[k], then.v[k], otherwise.v[k]))
#if __FINITE_MATH_ONLY__  // a quotient that overflows may then be NaN, and a minimum may let it through
  DATAWALL_EACH(capped_ratio, (In a, In b, In cap), vector_lesser(a.v[k], b.v[k] * cap.v[k]) / b.v[k])
#else
  DATAWALL_EACH(capped_ratio, (In a, In b, In cap), vector_lesser(a.v[k] / b.v[k], cap.v[k]))
#endif
  DATAWALL_EACH(scaled, (In a, In power), vector_scaled(InSet{}, a.v[k], power.v[k]))
  DATAWALL_EACH(fenced, (In a), vector_fenced(a.v[k]))
  DATAWALL_EACH(in_step, (In a), vector_in_step(a.v[k]))
  DATAWALL_EACH(exponent_of, (In a), vector_exponent(a.v[k]))

  friend DATAWALL_KERNEL bool any_nonzero(In a) { return any_set((vector_cast<Halves>(a.v[k]) | ...)); }
  friend DATAWALL_KERNEL Bits bits_of(In a) {
    return Bits(Each{}, reinterpret_cast<typename Bits::V>(a.v[k])...);
  }
};
#undef DATAWALL_EACH

template <class X>
using Element = typename X::Element;

using Block = Lanes<double>;
inline constexpr std::size_t block_size = doubles_per_block;
DATAWALL_KERNEL Block load_block(const double* from) { return Block::load(from); }
DATAWALL_KERNEL void store_block(double* to, const Block& x) { x.store(to); }
template <std::size_t bytes, class V>
DATAWALL_KERNEL double sum_by_halves(V x) {
  if constexpr (bytes == 16) {
    return x[0] + x[1];
  } else {
    typename VectorOf<double, bytes / 2>::Aligned halves[2];
    __builtin_memcpy(halves, &x, bytes);
    return sum_by_halves<bytes / 2>(halves[0] + halves[1]);
  }
}
template <std::size_t... k>
DATAWALL_KERNEL double sum_of(const Lanes<double, std::index_sequence<k...>>& x) {
  return sum_by_halves<vector_bytes>((x.v[k] + ...));
}

inline constexpr bool waits_on_latency = false;

template <class U, std::size_t... k>
DATAWALL_KERNEL auto from_bits(const Lanes<U, std::index_sequence<k...>>& bits) {
  using T = std::conditional_t<sizeof(U) == 8, double, float>;
  return Lanes<T>(Each{}, reinterpret_cast<Vector<T>>(bits.v[k])...);
}

template <std::size_t size, class T, class U, std::size_t... k>
DATAWALL_KERNEL Lanes<T> pick(const T* table, const Lanes<U, std::index_sequence<k...>>& index) {
  return Lanes<T>(Each{}, vector_pick(InSet{}, table, index.v[k], size)...);
}

/// A row of Tables. Two doubles are few enough to fetch theirs with plain loads.
template <class T, std::size_t size, class U, std::size_t... k>
DATAWALL_KERNEL Row<Lanes<T>> look_up(const T (&rows)[size],
                                      const Lanes<U, std::index_sequence<k...>>& index) {
  if constexpr (table_bits<T> == 4) {
    return {pick<16>(rows, index), pick<16>(rows + 16, index)};
  } else {
    const Row<Vector<T>> found[] = {scalar::look_up(rows, index.v[k])...};
    return {Lanes<T>(Each{}, found[k].first...), Lanes<T>(Each{}, found[k].second...)};
  }
}

/// From 1 to 2.
template <class X, class T = Element<X>>
DATAWALL_KERNEL X mantissa_of(const X& x) {
  return from_bits((bits_of(x) & (Layout<T>::unit - 1)) | Layout<T>::one);
}
