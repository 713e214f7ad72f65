// Fits as people read them, and as code.
#pragma once

#include "../print.hpp"
#include "bootstrap.hpp"

DATAWALL_BEGIN_DETAIL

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

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// A constexpr definition to paste into a config. It gives back the same doubles.
template <class Given, class Law = detail::LawOf<Given>>
DATAWALL_NODISCARD std::string definition(const Given& law, const std::string& name = "law") {
  using namespace detail;
  static_assert(sizeof(Law) == size_of<Law> * sizeof(double),
                "datawall: a definition needs every field of the law to be in its constants(each)");
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  require(
      name.find_first_of(letters) == 0 && name.find_first_not_of(letters + "0123456789") == std::string::npos,
      "a definition's name must be a C++ identifier");
  constexpr std::size_t nested = Hooks<Law>::nested;
  const Law valid = checked_law(law).law;
  Point<size_of<Law>> fields;  // cling 0.9 and nvcc each get a bit cast of some laws wrong
  std::copy_n(reinterpret_cast<const char*>(&valid), sizeof valid, reinterpret_cast<char*>(fields.data()));
  std::string text = "constexpr " + (Hooks<Law>::name[0] != 0 ? Hooks<Law>::name : type_name<Law>()) + " " +
                     name + (nested == 0 ? "{\n    " : "{\n    {");
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const bool breaks = nested == 0 ? i % 3 == 0 : i == 3;
    text += i == 0 ? "" : i == nested ? "},\n    " : breaks ? ",\n     " : ", ";
    text +=
        is_unlimited(fields[i]) ? "datawall::no_decay" : formatted(fields[i], 16, std::ios_base::scientific);
  }
  return text + "};";
}

/// A table of the constants, with a column for each rival.
template <class Law>
DATAWALL_NODISCARD std::string to_string(const Fit<Law>& fit) {
  detail::Rows rows{{"Constant", "Fit"}};
  for (std::size_t i = 1; i <= fit.rivals.size(); ++i) rows[0].push_back("Rival " + std::to_string(i));
  for (std::size_t i = 0; i < detail::size_of<Law>; ++i) {
    std::string name = detail::constants_of(fit.law)[i].name;
    const bool is_held = detail::place_of(fit.options.held, name) < fit.options.held.size();
    if (std::count(fit.unidentified.begin(), fit.unidentified.end(), name) > 0) name += " (not identified)";
    if (is_held) name += " (held)";
    rows.push_back({name, detail::constant_text(detail::point_of(fit.law)[i])});
    for (const Rival<Law>& rival : fit.rivals)
      rows.back().push_back(detail::constant_text(detail::point_of(rival.law)[i]));
  }
  rows.push_back({"objective", detail::significant(fit.objective, 7)});
  for (const Rival<Law>& rival : fit.rivals) rows.back().push_back(detail::significant(rival.objective, 7));
  std::string notes;
  if (!fit.rivals.empty())
    notes += ". The rivals fit nearly as well: these runs do not settle the constants.";
  if (fit.one_ratio)
    notes += "\nThe runs have nearly one ratio of tokens to parameters, so they cannot tell the best ratio.";
  for (std::size_t i = 0; i < fit.outliers.size() && i < 10; ++i)
    notes += (i == 0 ? "\nOutliers, by index from 0: " : ", ") + std::to_string(fit.outliers[i]);
  if (fit.outliers.size() > 10) notes += " and " + std::to_string(fit.outliers.size() - 10) + " more";
  return detail::table(rows) + std::to_string(fit.residuals.size()) + " runs, R² " +
         detail::fixed(fit.r_squared, 4) + (fit.converged ? ", converged" : ", NOT converged") + notes;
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
