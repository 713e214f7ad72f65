// Fits as people read them, and as code.
#pragma once

#include "../print.hpp"
#include "bootstrap.hpp"
#include "comparison.hpp"

DATAWALL_BEGIN_DETAIL

/// Seventeen digits give back the same double.
inline std::string literal(double value) {
  return is_unlimited(value) ? "datawall::no_decay" : formatted(value, 16, std::ios_base::scientific);
}

/// A user's law as code names it, without the scopes that code cannot spell.
template <class Law>
std::string type_name() {
#if defined(__GNUC__) || defined(__clang__)
  const std::string signature = __PRETTY_FUNCTION__;
  std::string name = signature.substr(signature.find("Law = ") + 6);
#else
  const std::string signature = __FUNCSIG__;
  std::string name = signature.substr(signature.find(' ', signature.find("type_name<")) + 1);
#endif
  name.erase((std::min)(name.find_first_of("<;]"), name.size()));
  const std::size_t unspellable =
      (std::max)({name.find_last_of(")}") + 1, name.rfind("__cling") + 1, name.rfind("_GLOBAL__N") + 1});
  return (unspellable == 0 ? name : name.substr(name.find("::", unspellable) + 2)) + "<double>";
}

template <class Law>
std::string definition_of(const Hooks<Law>& hooks, const std::string& name) {
  constexpr std::size_t size = size_of<Law>;
  constexpr std::size_t nested = Hooks<Law>::nested;
  static_assert(sizeof(Law) == size * sizeof(double),
                "datawall: a definition needs every field of the law to be in its constants(each)");
  const auto fields = DATAWALL_BIT_CAST(Point<size>, hooks.law);
  std::string text = "constexpr " + (Hooks<Law>::name[0] != 0 ? Hooks<Law>::name : type_name<Law>()) + " " +
                     name + (nested == 0 ? "{\n    " : "{\n    {");
  for (std::size_t i = 0; i < size; ++i) {
    const bool breaks = nested == 0 ? i % 3 == 0 : i == 3;
    text += (i == 0 ? "" : i == nested ? "},\n    " : breaks ? ",\n     " : ", ") + literal(fields[i]);
  }
  return text + "};";
}

inline std::string label_of(const std::string& name, const std::vector<std::string>& unidentified,
                            const FitOptions& options) {
  if (place_of(options.held, name) < options.held.size()) return name + " (held)";
  return std::count(unidentified.begin(), unidentified.end(), name) > 0 ? name + " (not identified)" : name;
}

/// To a table with a row for each constant, between the titles and the objective.
inline void add_column(Rows& rows, const double* constants, double objective) {
  rows[0].push_back(rows[0].size() == 1 ? "Fit" : "Rival " + std::to_string(rows[0].size() - 1));
  for (std::size_t i = 1; i + 1 < rows.size(); ++i) rows[i].push_back(constant_text(constants[i - 1]));
  rows.back().push_back(significant(objective, 7));
}

inline std::string summary_of(std::size_t runs, double r_squared, bool converged) {
  return std::to_string(runs) + " runs, R² " + fixed(r_squared, 4) +
         (converged ? ", converged" : ", NOT converged");
}

inline std::string doubts_of(bool has_rivals, bool one_ratio, const std::vector<std::size_t>& outliers) {
  std::string notes =
      has_rivals ? ". The rivals fit nearly as well: these runs do not settle the constants." : "";
  if (one_ratio)
    notes += "\nThe runs have nearly one ratio of tokens to parameters, so they cannot tell the best ratio.";
  for (std::size_t i = 0; i < outliers.size() && i < 10; ++i)
    notes += (i == 0 ? "\nOutliers, by index from 0: " : ", ") + std::to_string(outliers[i]);
  return outliers.size() > 10 ? notes + " and " + std::to_string(outliers.size() - 10) + " more" : notes;
}

template <class Law>
inline constexpr bool is_printable<Fit<Law>> = true;
template <class Law>
inline constexpr bool is_printable<Bootstrap<Law>> = true;
template <>
inline constexpr bool is_printable<Interval> = true;
template <>
inline constexpr bool is_printable<Score> = true;

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// A constexpr definition to paste into a config. It gives back the same doubles.
template <class Law>
DATAWALL_NODISCARD std::string definition(const Law& law, const std::string& name = "law") {
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  detail::require(
      name.find_first_of(letters) == 0 && name.find_first_not_of(letters + "0123456789") == std::string::npos,
      "a definition's name must be a C++ identifier");
  return detail::definition_of(detail::checked_law(law), name);
}

/// A table of the constants, with a column for each rival.
template <class Law>
DATAWALL_NODISCARD std::string to_string(const Fit<Law>& fit) {
  detail::Rows rows{{"Constant"}};
  for (const auto& constant : detail::constants_of(fit.law))
    rows.push_back({detail::label_of(constant.name, fit.unidentified, fit.options)});
  rows.push_back({"objective"});
  detail::add_column(rows, detail::point_of(fit.law).data(), fit.objective);
  for (const Rival<Law>& rival : fit.rivals)
    detail::add_column(rows, detail::point_of(rival.law).data(), rival.objective);
  return detail::table(rows) + detail::summary_of(fit.residuals.size(), fit.r_squared, fit.converged) +
         detail::doubts_of(!fit.rivals.empty(), fit.one_ratio, fit.outliers);
}

/// "5.79B (4.1B to 8.3B)"
DATAWALL_NODISCARD inline std::string to_string(const Interval& range) {
  const auto text = [](double value) {
    return detail::magnitude(value) < 10 ? detail::significant(value, 4) : format_count(value);
  };
  if (range.pinned) return text(range.estimate) + " (held there or on a limit, not measured)";
  return text(range.estimate) + " (" + text(range.low) + " to " + text(range.high) + ")";
}

/// A table of the constants with their 90% intervals.
template <class Law>
DATAWALL_NODISCARD std::string to_string(const Bootstrap<Law>& resampled) {
  detail::Rows rows{{"Constant", "Fit", "90% from", "to", "Standard error"}};
  for (const auto& constant : detail::constants_of(resampled.law)) {
    const Interval range = interval(resampled, constant.name);
    rows.push_back({constant.name, detail::constant_text(range.estimate), detail::constant_text(range.low),
                    detail::constant_text(range.high),
                    detail::is_unlimited(range.standard_error)
                        ? "unlimited"
                        : detail::significant(range.standard_error, range.standard_error < 100 ? 3 : 6)});
  }
  return detail::table(rows) + std::to_string(resampled.laws.size()) + " resamples";
}

DATAWALL_NODISCARD inline std::string to_string(const Score& score) {
  return "error " + detail::fixed(score.mean_error, 3) + " over " + std::to_string(score.runs) +
         " runs; regret " + detail::fixed(score.mean_regret, 3) + ", at worst " +
         detail::fixed(score.worst_regret, 3) + ", over " + std::to_string(score.decisions) + " decisions";
}

DATAWALL_END
