// Runs a formula over arrays: whole blocks on vectors, a padded last block, and odd values on the scalar
// path.
#pragma once

#include "../core/ranges.hpp"
#include "../formula/fingerprint.hpp"
#include "../formula/hooks.hpp"
#include "../formula/recording.hpp"
#include "dispatch.hpp"

DATAWALL_BEGIN_DETAIL

template <class T>
struct Operand {
  const T* data;  // null for one number
  T number;
};

/// The repetition curve, ready for vectors unless `formula` is null.
template <class Source, class T>
struct VectorForm {
  const Source* formula;

  VectorForm(const Source& curve, InstructionSet /*set*/)
      : formula(curve.decays && magnitude(scalar::exponent_of(curve.decay)) < decay_octaves<T> ? &curve
                                                                                               : nullptr) {}
};

template <class T>
struct Recording {
  Program<T> program;
  std::uint64_t fingerprint;
  InstructionSet set;  ///< `scalar` while there is none
  bool usable;
};

#ifndef __CLING__
/// Each thread keeps its last recording, with the tables made for it.
template <class T>
thread_local Recording<T> kept_recording;
#endif

template <class Law, class T>
struct VectorForm<Hooks<Law>, T> {
  Program<T>* formula = nullptr;

  VectorForm(const Hooks<Law>& hooks, InstructionSet set) {
    const auto kernel = kernel_for<Sweep<Program<T>, T>>(set);
    if (kernel.run == nullptr) return;
    const auto input = [](std::uint64_t i) { return Fingerprint::of({}, {}, 100 + i); };
    const std::uint64_t fingerprint = Fingerprint(hooks.law.loss(input(0), input(1), input(2))).hash;
    Recording<T>& last = last_recording();
    if (last.set != set || last.fingerprint != fingerprint) {
      last.set = InstructionSet::scalar;
      last.usable = record(last.program, hooks.law, kernel.has_tables);
      last.fingerprint = fingerprint, last.set = set;
    }
    if (last.usable) formula = &last.program;
  }

#ifdef __CLING__  // which has no thread-local storage
  Recording<T>& last_recording() { return own_.set = InstructionSet::scalar, own_; }
  Recording<T> own_;
#else
  static Recording<T>& last_recording() { return kept_recording<T>; }
#endif
};

/// A law's Hooks or a CurveAt, on the instruction set in use. `source` must outlive it.
template <class Source, class T>
class Vectorised {
 public:
  using Operands = Operand<T>[input_count];

  explicit Vectorised(const Source& source, InstructionSet set = active_set()) : form_(source, set) {
    if (form_.formula != nullptr) kernel_ = kernel_for<Task>(set);
  }

  /// Writes out[0] onwards, and returns how many it wrote before values that need the scalar path.
  /// The whole blocks start on a cache line. What lies before and after them takes a block each.
  std::size_t run(const Operands& from, T* out, std::size_t count) {
    if (kernel_.run == nullptr) return 0;
    const std::size_t block = kernel_.block;
    const bool huge = count >= least_bytes_to_stream / sizeof(T);
    // A split load costs more than a split store, but a stream cannot be split.
    const T* const tokens = from[Program<T>::tokens].data;
    const T* const aligned = huge || tokens == nullptr ? out : tokens;
    const std::size_t lead = count < least_to_align ? 0 : (bytes_to_line(aligned) / sizeof(T)) & (block - 1);
    const std::size_t end = lead + ((count - lead) & ~(block - 1));
    const bool streams = huge && bytes_to_line(out + lead) == 0;
    Blocks<T> parts[3];
    Blocks<T>* part = parts;
    const auto add = [&](std::size_t first, T* to, std::size_t blocks, bool past_cache) DATAWALL_INLINED {
      *part++ = {{column(from[0], first, count, staged_[0]), column(from[1], first, count, staged_[1]),
                  column(from[2], first, count, staged_[2])},
                 to,
                 blocks,
                 past_cache};
    };
    if (lead > 0) add(0, first_, 1, false);
    if (end > lead) add(lead, out + lead, (end - lead) / block, streams);
    if (end < count) add(end, last_, 1, false);
    const std::size_t blocks = kernel_.run({form_.formula, parts, part});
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

  alignas(64) Block staged_[input_count];
  Block first_, last_;
  VectorForm<Source, T> form_;
  using Task = Sweep<std::remove_pointer_t<decltype(form_.formula)>, T>;
  Kernel<Task> kernel_{};
};

/// The elements converted at a time, and those handed to the scalar path after an odd value.
inline constexpr std::size_t chunk = 256;

template <class T, class Input>
inline constexpr bool is_ready = std::is_same_v<Input, double> || std::is_same_v<Input, Span<const T>>;

/// How many elements vectors converted. Cling has no kernels for this.
template <class From, class To>
std::size_t convert_on_vectors([[maybe_unused]] const From* from, [[maybe_unused]] To* to,
                               [[maybe_unused]] std::size_t count) {
#ifndef __CLING__
  if constexpr (sizeof(From) == 4 || (sizeof(From) == 8 && !std::is_same_v<From, long double>)) {
    const auto kernel = kernel_for<Conversion<From, To>>();
    if (kernel.run != nullptr) return kernel.run({from, to, count});
  }
#endif
  return 0;
}
template <class Struct, class T>
void convert(FieldOf<Struct, T> input, std::size_t first, std::size_t count, double* to) {
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const double four[] = {widened(input[first + i]), widened(input[first + i + 1]),
                           widened(input[first + i + 2]), widened(input[first + i + 3])};
    __builtin_memcpy(to + i, four, sizeof four);
  }
  for (; i < count; ++i) to[i] = widened(input[first + i]);
}
template <class T>
void convert(Span<const T> input, std::size_t first, std::size_t count, double* to) {
  for (std::size_t i = convert_on_vectors(input.pointer + first, to, count); i < count; ++i)
    to[i] = widened(input[first + i]);
}

/// An input's elements from `first` on, as T. If they need converting, `count` of them go to `buffer`.
template <class T, class Input>
Operand<T> operand(Input input, [[maybe_unused]] std::size_t first, [[maybe_unused]] std::size_t count,
                   [[maybe_unused]] T* buffer) {
  if constexpr (std::is_same_v<Input, double>) {
    return {nullptr, conversion::saturated<T>(input)};
  } else if constexpr (is_ready<T, Input>) {
    return {input.pointer + first, 0};
  } else {
    convert(input, first, count, buffer);
    return {buffer, 0};
  }
}

template <class Source, class Out, class N, class U, class D>
DATAWALL_INLINE void evaluate_singly(const Source& source, Span<Out> out, std::size_t first, std::size_t end,
                                     N params, U unique, D tokens) {
  for (std::size_t i = first; i < end; ++i) {
    out[i] = value_at<Out>(i, source, element(params, i), element(unique, i), element(tokens, i));
  }
}

/// Vectors compute in float only if every range is of float.
template <class Out, class... Inputs>
using Precision = std::conditional_t<(is_ready<Out, Inputs> && ...), Out, double>;

template <class Source, class T, class Out, class N, class U, class D>
void evaluate_on(Vectorised<Source, T>& vectorised, const Source& source, Span<Out> out, N params, U unique,
                 D tokens) {
  constexpr bool direct = is_ready<Out, N> && is_ready<Out, U> && is_ready<Out, D>;
  alignas(64) T converted[input_count][direct ? 1 : chunk];
  for (std::size_t first = 0; first < out.length;) {
    const std::size_t left = out.length - first;
    const std::size_t count = direct || left < chunk ? left : chunk;
    const Operand<T> from[] = {operand(params, first, count, converted[0]),
                               operand(unique, first, count, converted[1]),
                               operand(tokens, first, count, converted[2])};
    std::size_t done = 0;
    if constexpr (std::is_same_v<T, Out>) {
      done = vectorised.run(from, out.pointer + first, count);
    } else {
      alignas(64) T results[chunk];
      done = vectorised.run(from, results, count);
      for (std::size_t i = convert_on_vectors(results, out.pointer + first, done); i < done; ++i)
        out[first + i] = narrowed<Out>(results[i], first + i);
    }
    const std::size_t end = first + (count - done < chunk ? count : done + chunk);
    evaluate_singly(source, out, first + done, end, params, unique, tokens);
    first = end;
  }
}

template <class Source, class Out, class N, class U, class D>
void evaluate_many(const Source& source, Span<Out> out, N params, U unique, D tokens) {
  Vectorised<Source, Precision<Out, N, U, D>> vectorised(source);
  evaluate_on(vectorised, source, out, params, unique, tokens);
}

/// Each branch makes its own source, so that scalar calls work out only the constants that they read.
template <class MakeSource, class Out, class N, class U, class D>
DATAWALL_INLINE void evaluate_all(MakeSource make_source, Span<Out> out, N params, U unique, D tokens) {
  if (out.length <= decltype(make_source())::template longest_singly<Out>) {
    evaluate_singly(make_source(), out, 0, out.length, params, unique, tokens);
  } else {
    evaluate_many(make_source(), out, params, unique, tokens);
  }
}

DATAWALL_END_DETAIL
