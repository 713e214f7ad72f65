// Laws, runs and plans as people read them.
#pragma once

#include "../core/text.hpp"
#include "../plan.hpp"

DATAWALL_BEGIN_DETAIL

inline std::string constant_text(double value) {
  return is_unlimited(value) ? "no_decay" : significant(value, 6);
}

/// A law, or one of the library's types that has a to_string. It gets operator<<, and shows in a notebook.
template <class T, class = void>
inline constexpr bool is_printable = is_law<T>;
template <class T>
inline constexpr bool
    is_printable<T, decltype(is_of_datawall(std::declval<T>()), void(to_string(std::declval<T>())))> = true;

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// Declared after is_printable, which therefore finds it only for this library's types.
template <class T>
void is_of_datawall(const T& value);

/// Three digits and a suffix: 7.03B, 237B, 1.4T. From 1e15 on, as for FLOPs, it is like 3.03e20.
DATAWALL_NODISCARD inline std::string format_count(double count) {
  if (detail::is_unlimited(count)) return "unlimited";
  const double size = detail::magnitude(count);
  const std::pair<double, const char*> suffixes[] = {{1e12, "T"}, {1e9, "B"}, {1e6, "M"}, {1e3, "K"}};
  for (const auto& suffix : suffixes) {
    if (size >= 0.9995 * suffix.first && size < 0.9995e15)
      return detail::significant(count / suffix.first, 3) + suffix.second;
  }
  return detail::significant(count, 3);
}

/// 0.64, 9.5, 55.9, 120. A run just past its data never shows as one epoch.
DATAWALL_NODISCARD inline std::string format_epochs(double epochs) {
  if (epochs >= 99.95) return format_count(epochs);
  const std::string text = detail::significant(epochs, epochs < 9.95 ? 2 : 3);
  return text == "1" && epochs > 1 ? detail::significant(detail::greater(epochs, 1.01), 3) : text;
}

/// "E 1.69, A 406.4, B 410.7, alpha 0.34, beta 0.28"
template <class Law, class = std::enable_if_t<detail::is_law<Law>>>
DATAWALL_NODISCARD std::string to_string(const Law& law) {
  std::string text;
  for (const auto& constant : detail::constants_of(law)) {
    text +=
        (text.empty() ? "" : ", ") + std::string(constant.name) + " " + detail::constant_text(constant.value);
  }
  return text;
}

/// "7.03B parameters, 237B tokens, 9.5 epochs"
template <class T>
DATAWALL_NODISCARD std::string to_string(const BasicRun<T>& run) {
  const double tokens = detail::widened(run.tokens);
  const double unique = detail::widened(run.unique_tokens);
  std::string sizes =
      format_count(detail::widened(run.params)) + " parameters, " + format_count(tokens) + " tokens";
  if (!detail::is_count(unique)) return sizes;
  const std::string count = format_epochs(tokens / unique);
  return sizes + ", " + count + (count == "1" ? " epoch" : " epochs");
}

DATAWALL_NODISCARD inline std::string to_string(const Plan& plan) {
  return to_string(plan.run) + ": loss " + detail::fixed(plan.loss, 3) + " for " + format_count(plan.flops) +
         " FLOPs" +
         (plan.unspent_flops > 0 ? ", leaving " + format_count(plan.unspent_flops) + " unspent" : "");
}

DATAWALL_NODISCARD inline std::string to_string(const std::optional<Plan>& plan) {
  return plan ? to_string(*plan) : "out of reach";
}

/// "5.9B to 11B parameters, 4.1 to 6.8 epochs"
DATAWALL_NODISCARD inline std::string to_string(const NearBest& range) {
  return format_count(range.min_params) + " to " + format_count(range.max_params) + " parameters, " +
         format_epochs(range.min_epochs) + " to " + format_epochs(range.max_epochs) + " epochs";
}

/// "beyond the measured runs by 12× in size, 33× in compute". A factor under 1.05 is left out.
DATAWALL_NODISCARD inline std::string to_string(const Extrapolation& beyond) {
  const std::pair<double, const char*> factors[] = {
      {beyond.params, beyond.params_below ? "size (too small)" : "size"},
      {beyond.corpus, beyond.corpus_below ? "corpus (too small)" : "corpus"},
      {beyond.epochs, "epochs"},
      {beyond.flops, "compute"}};
  std::string text;
  for (const auto& [factor, name] : factors) {
    if (factor >= 1.05)
      text += (text.empty() ? "" : ", ") + detail::fixed(factor, factor < 9.95 ? 1 : 0) + "× in " + name;
  }
  return text.empty() ? "not beyond the measured runs" : "beyond the measured runs by " + text;
}

DATAWALL_NODISCARD inline std::string to_string(Regime regime) {
  constexpr const char* names[] = {"fresh", "nearly free", "diminishing", "poor", "exhausted"};
  return names[static_cast<int>(regime)];
}

DATAWALL_NODISCARD inline std::string to_string(const NextFlop& next) {
  constexpr const char* names[] = {"more epochs", "a bigger model", "fresh data"};
  return std::string(names[static_cast<int>(next.best)]) + " is best; loss off per FLOP: more epochs " +
         detail::significant(next.more_epochs, 3) + ", a bigger model " +
         detail::significant(next.more_params, 3) + ", fresh data " + detail::significant(next.fresh_data, 3);
}

template <class T, class = std::enable_if_t<detail::is_printable<T>>>
std::ostream& operator<<(std::ostream& out, const T& value) {
  return out << to_string(value);
}

DATAWALL_END

// A law of your own is not in the library's namespace, where << would look.
using datawall::operator<<;  // NOLINT(misc-unused-using-decls)

#ifdef __CLING__
namespace cling {
template <class T, std::enable_if_t<datawall::detail::is_printable<T>, int> = 0>
std::string printValue(const T* value) {
  using datawall::to_string;
  return to_string(*value);
}
}  // namespace cling
#endif
