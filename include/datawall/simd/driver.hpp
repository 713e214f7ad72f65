// Runs a formula over arrays: whole blocks on vectors, a padded last block, and odd values on the scalar
// path.
#pragma once

#include "../core/ranges.hpp"
#include "../formula/fingerprint.hpp"
#include "../formula/hooks.hpp"
#include "../formula/recording.hpp"
#include "dispatch.hpp"

DATAWALL_BEGIN_DETAIL

/// The repetition curve, ready for vectors unless `formula` is null.
template <class Source, class T>
struct VectorForm {
  const Source* formula;

  VectorForm(const Source& curve, InstructionSet /*set*/)
      : formula(curve.decays && magnitude(scalar::exponent_of(curve.decay)) < decay_octaves<T> ? &curve
                                                                                               : nullptr) {}
};

/// Each thread keeps its last recording, with the tables made for it.
template <class T>
thread_local Program<T> kept_recording;

template <class Law, class T>
struct VectorForm<Hooks<Law>, T> {
  Workspace<T> space;
  Workspace<T>* formula = nullptr;
#ifdef __CLING__  // which has no thread-local storage
  Program<T> last{};
#else
  Program<T>& last = kept_recording<T>;
#endif

  VectorForm(const Hooks<Law>& hooks, InstructionSet set) {
    const auto kernel = kernel_for<Sweep<Workspace<T>, T>>(set);
    if (kernel.run == nullptr) return;
    const auto input = [](std::uint64_t i) { return Fingerprint::of({}, {}, 100 + i); };
    const Fingerprint loss = hooks.law.loss(input(0), input(1), input(2));
    const std::uint64_t fingerprint = loss.hash << 3 | static_cast<unsigned>(set);  // which is not 0
    if (last.fingerprint != fingerprint) {
      last.fingerprint = 0;  // in case the formula throws
      last.usable = record(last, hooks.law, kernel.has_tables), last.fingerprint = fingerprint;
    }
    space.code = &last, space.filled = 0;
    if (last.usable) formula = &space;
  }
};

template <class T, class Input>
inline constexpr bool is_ready = std::is_same_v<Input, double> || std::is_same_v<Input, Span<const T>>;

/// Vectors compute in float only if every range is of float.
template <class Out, class... Inputs>
using Precision = std::conditional_t<(is_ready<Out, Inputs> && ...), Out, double>;

/// to[i] = value(i), in a form that g++ vectorises at -O2. Clang does better with the plain loop.
template <class T, class Value>
DATAWALL_INLINE void write_each(T* to, std::size_t count, Value value) {
  std::size_t i = 0;
#ifndef __clang__
  for (; i < count / 4 * 4; i += 4) {
    const T four[] = {value(i), value(i + 1), value(i + 2), value(i + 3)};
    __builtin_memcpy(to + i, four, sizeof four);
  }
#endif
  for (; i < count; ++i) to[i] = value(i);
}

/// A law's Hooks or a CurveAt, on the instruction set in use. `source` must outlive it.
template <class Source, class T>
class Vectorised {
 public:
  explicit Vectorised(const Source& source, InstructionSet set = active_set()) : form_(source, set) {
    if (form_.formula != nullptr) kernel_ = kernel_for<Task>(set);
  }

  /// Fills `out`, a round at a time. `singly(first, end)` gets the elements that need the scalar path.
  /// The whole blocks start on a cache line. What lies before and after them is padded to a block.
  template <class Out, class Singly, class N, class U, class D>
  void run(Span<Out> out, Singly singly, N params, U unique, D tokens) {
    if (kernel_.run == nullptr) return singly(0, out.length);
    const bool huge = std::is_same_v<T, Out> && out.length >= least_bytes_to_stream / sizeof(T);
    std::size_t lead = to_line(out.pointer);
    // A split load costs more than a split store, but a stream cannot be split.
    if constexpr (std::is_same_v<D, Span<const T>>) lead = huge ? lead : to_line(tokens.pointer);
    if (out.length < least_to_align) lead = 0;
    for (std::size_t first = 0, count = 0; first < out.length; first += count) {
      const std::size_t left = (first < lead ? lead : out.length) - first;
      const bool padded = left < kernel_.block;
      count = padded ? left : left < longest_round<T> ? left & ~(kernel_.block - 1) : longest_round<T>;
      const std::size_t after = out.length - first - count;
      Task task{
          form_.formula,
          {std::is_base_of_v<Curve, Source> ? nullptr : column(params, first, count, out.length, staged_[0]),
           column(unique, first, count, out.length, staged_[1]),
           column(tokens, first, count, out.length, staged_[2])},
          results_,
          padded ? kernel_.block : count,
          after < longest_round<T> ? after : longest_round<T>,
          huge && !padded && to_line(out.pointer + first) == 0};
      if constexpr (std::is_same_v<T, Out>) task.out = padded ? results_ : out.pointer + first;
      const std::size_t written = kernel_.run(task), done = written < count ? written : count;
      for (std::size_t i = 0; task.out == results_ && i < done; ++i)
        out[first + i] = narrowed<Out>(results_[i], first + i);
#ifdef DATAWALL_X86
      if (huge && (done < count || after == 0)) __builtin_ia32_sfence();  // ends the streams
#endif
      if (done < count) singly(first + done, first + count);
    }
  }

 private:
  static constexpr std::size_t least_to_align = 1024;
  /// An `out` this large would not stay in the cache, so reading it in first is wasted.
  static constexpr std::size_t least_bytes_to_stream = std::size_t{1} << 26;

  template <class Element>
  static std::size_t to_line(const Element* at) {
    return (64 - reinterpret_cast<std::uintptr_t>(at) % 64) % 64 / sizeof(Element);
  }

  /// An input's elements from `first` on. They are staged if they need converting or padding. One number for
  /// all is staged once, for the longest of the rounds that `length` elements take.
  template <class Input>
  DATAWALL_INLINE const T* column(Input input, std::size_t first, [[maybe_unused]] std::size_t count,
                                  [[maybe_unused]] std::size_t length, T* staged) const {
    if constexpr (std::is_same_v<Input, double>) {
      const std::size_t most = first > 0                                   ? 0
                               : length < longest_round<T> - kernel_.block ? length + kernel_.block
                                                                           : longest_round<T>;
      write_each(staged, most,
                 [number = conversion::saturated<T>(input)](std::size_t) DATAWALL_INLINED { return number; });
    } else {
      if constexpr (std::is_same_v<Input, Span<const T>>) {
        if (count >= kernel_.block) return input.pointer + first;
      }
      write_each(staged, count,
                 [&](std::size_t i) DATAWALL_INLINED { return static_cast<T>(input[first + i]); });
      for (std::size_t i = count; i < kernel_.block; ++i) staged[i] = staged[0];
    }
    return staged;
  }

  alignas(64) T staged_[input_count][longest_round<T>], results_[longest_round<T>];
  VectorForm<Source, T> form_;
  using Task = Sweep<std::remove_pointer_t<decltype(form_.formula)>, T>;
  Kernel<Task> kernel_{};
};

template <class Source, class Out, class N, class U, class D>
DATAWALL_INLINE void evaluate_singly(const Source& source, Span<Out> out, std::size_t first, std::size_t end,
                                     N params, U unique, D tokens) {
  for (std::size_t i = first; i < end; ++i) {
    out[i] = value_at<Out>(i, source, element(params, i), element(unique, i), element(tokens, i));
  }
}

template <class Source, class Out, class... Inputs>
void evaluate_many(const Source& source, Span<Out> out, Inputs... inputs) {
  const auto singly = [&](std::size_t first, std::size_t end) {
    evaluate_singly(source, out, first, end, inputs...);
  };
  Vectorised<Source, Precision<Out, Inputs...>>(source).run(out, singly, inputs...);
}

/// Each branch makes its own source, so that scalar calls work out only the constants that they read.
template <class MakeSource, class Out, class N, class U, class D>
DATAWALL_INLINE void evaluate_all(MakeSource make_source, Span<Out> out, N params, U unique, D tokens) {
  if (out.length <= decltype(make_source())::longest_singly[sizeof(Out) == 4]) {
    evaluate_singly(make_source(), out, 0, out.length, params, unique, tokens);
  } else {
    evaluate_many(make_source(), out, params, unique, tokens);
  }
}

DATAWALL_END_DETAIL
