// Runs a formula over arrays: whole blocks on vectors, a padded last block, and odd values on the scalar
// path.
#pragma once

#include "checked.hpp"
#include "dispatch.hpp"
#include "ranges.hpp"
#include "windows.hpp"

DATAWALL_BEGIN_DETAIL

template <class T>
struct Operand {
  const T* data;  // null for one number
  T number;
};

/// A formula's vector form on the instruction set in use. `form` must outlive it.
template <class Form, class T>
class Vectorised {
 public:
  template <class ScalarForm>
  explicit Vectorised(const ScalarForm& form) {
    if (prepare(job_, form)) kernel_ = kernel_for<Sweep<Form, T>>();
  }

  /// Writes out[0] onwards, and returns how many it wrote before values that need the scalar path.
  /// The whole blocks start on a cache line. What lies before and after them takes a block each.
  std::size_t run(const Inputs<Operand<T>>& from, T* out, std::size_t count) {
    if (kernel_.run == nullptr) return 0;
    const std::size_t block = kernel_.block;
    const bool huge = count >= least_bytes_to_stream / sizeof(T);
    // A split load costs more than a split store, but a stream cannot be split.
    const T* const aligned = huge || from.tokens.data == nullptr ? out : from.tokens.data;
    const std::size_t lead = count < least_to_align ? 0 : (bytes_to_line(aligned) / sizeof(T)) & (block - 1);
    const std::size_t end = lead + ((count - lead) & ~(block - 1));
    const bool streams = huge && bytes_to_line(out + lead) == 0;
    Blocks<T> parts[3];
    Blocks<T>* part = parts;
    if (lead > 0) *part++ = {columns(from, 0, count), first_, 1, false};
    if (end > lead) *part++ = {columns(from, lead, count), out + lead, (end - lead) / block, streams};
    if (end < count) *part++ = {columns(from, end, count), last_, 1, false};
    job_.first = parts;
    job_.end = part;
    const std::size_t blocks = kernel_.run(job_);
    if (blocks == 0) return 0;
    const std::size_t done = lead > 0 ? lead + (blocks - 1) * block : blocks * block;
    for (std::size_t i = 0; i < lead; ++i) out[i] = first_[i];
    if (done < count) return done;
    for (std::size_t i = end; i < count; ++i) out[i] = last_[i - end];
    return count;
  }

 private:
  using Block = T[block_bytes / sizeof(T)];

  static constexpr std::size_t least_to_align = 1024;
  /// An `out` this large would not stay in the cache, so reading it in first is wasted.
  static constexpr std::size_t least_bytes_to_stream = std::size_t{1} << 26;

  static std::size_t bytes_to_line(const T* at) {
    return (64 - reinterpret_cast<std::uintptr_t>(at) % 64) % 64;
  }

  /// The elements from `first` on. One number, or less than a block, is padded out in `staged`.
  DATAWALL_INLINE Column<T> column(const Operand<T>& operand, std::size_t first, std::size_t end,
                                   Block& staged) const {
    if (operand.data == nullptr) {
      for (T& value : staged) value = operand.number;
    } else if (end - first < kernel_.block) {
      for (std::size_t i = 0; i < kernel_.block; ++i)
        staged[i] = operand.data[first + i < end ? first + i : first];
    } else {
      return {operand.data + first, kernel_.block};
    }
    return {staged, 0};
  }

  DATAWALL_INLINE Inputs<Column<T>> columns(const Inputs<Operand<T>>& from, std::size_t first,
                                            std::size_t end) {
    return {column(from.params, first, end, staged_.params), column(from.unique, first, end, staged_.unique),
            column(from.tokens, first, end, staged_.tokens)};
  }

  alignas(64) Inputs<Block> staged_;
  Block first_, last_;
  Sweep<Form, T> job_{};
  Kernel<Sweep<Form, T>> kernel_{};
};

/// The elements converted at a time, and those handed to the scalar path after an odd value.
inline constexpr std::size_t chunk = 256;

template <class T, class Input>
inline constexpr bool is_ready = std::is_same_v<Input, double> || std::is_same_v<Input, Span<const T>>;

/// An input's elements from `first` on, as T. If they need converting, `count` of them go to `buffer`.
template <class T, class Input>
Operand<T> operand(Input input, [[maybe_unused]] std::size_t first, [[maybe_unused]] std::size_t count,
                   [[maybe_unused]] T* buffer) {
  if constexpr (std::is_same_v<Input, double>) {
    return {nullptr, conversion::saturated<T>(input)};
  } else if constexpr (is_ready<T, Input>) {
    return {input.pointer + first, 0};
  } else {
    for (std::size_t i = 0; i < count; ++i) buffer[i] = widened(input[first + i]);
    return {buffer, 0};
  }
}

template <class Form, class Out, class N, class U, class D>
DATAWALL_INLINE void evaluate_singly(const Form& form, Span<Out> out, std::size_t first, std::size_t end,
                                     N params, U unique, D tokens) {
  for (std::size_t i = first; i < end; ++i) {
    out[i] = value_at<Out>(i, form, element(params, i), element(unique, i), element(tokens, i));
  }
}

/// It computes in float only if every range is of float.
template <template <class> class Form, class Out, class N, class U, class D>
void evaluate_many(const Form<double>& form, Span<Out> out, N params, U unique, D tokens) {
  constexpr bool direct = is_ready<Out, N> && is_ready<Out, U> && is_ready<Out, D>;
  using T = std::conditional_t<direct, Out, double>;
  Vectorised<Form<T>, T> vectorised(form);
  Inputs<T[direct ? 1 : chunk]> converted;
  for (std::size_t first = 0; first < out.length;) {
    const std::size_t left = out.length - first;
    const std::size_t count = direct || left < chunk ? left : chunk;
    const Inputs<Operand<T>> from{operand(params, first, count, converted.params),
                                  operand(unique, first, count, converted.unique),
                                  operand(tokens, first, count, converted.tokens)};
    std::size_t done = 0;
    if constexpr (std::is_same_v<T, Out>) {
      done = vectorised.run(from, out.pointer + first, count);
    } else {
      T results[chunk];
      done = vectorised.run(from, results, count);
      for (std::size_t i = 0; i < done; ++i) out[first + i] = narrowed<Out>(results[i], first + i);
    }
    const std::size_t end = first + (count - done < chunk ? count : done + chunk);
    evaluate_singly(form, out, first + done, end, params, unique, tokens);
    first = end;
  }
}

/// Arrays up to this long take less time as scalar calls than vectors take to start. Floats have more to set
/// up.
template <class Form, class Out>
inline constexpr std::size_t longest_singly =
    !is_law<Form> ? 26
                  : (std::is_same_v<Form, DecayForm<double>> ? 7 : 13) * (std::is_same_v<Out, float> ? 2 : 1);

/// Each branch makes its own form, so that scalar calls work out only the constants that they read.
template <class MakeForm, class Out, class N, class U, class D>
DATAWALL_INLINE void evaluate_all(MakeForm make_form, Span<Out> out, N params, U unique, D tokens) {
  if (out.length <= longest_singly<decltype(make_form()), Out>) {
    evaluate_singly(make_form(), out, 0, out.length, params, unique, tokens);
  } else {
    evaluate_many(make_form(), out, params, unique, tokens);
  }
}

DATAWALL_END_DETAIL
