// What a fit is given: measured runs, and which constants may move.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "../core/ranges.hpp"
#include "../law.hpp"

namespace datawall {

struct Observation {
  Run run{};
  double loss{};
};

/// The usual constants, as names that the compiler checks.
enum class Constant { E, A, B, alpha, beta, data_decay, param_decay, P, delta, kappa, gamma };

/// A constant's name as its law lists it, from text or from a Constant.
struct ConstantName {
  std::string text;

  DATAWALL_MEMBER ConstantName(std::string name) : text(std::move(name)) {}
  DATAWALL_MEMBER ConstantName(const char* name) : text(name != nullptr ? name : "") {}
  DATAWALL_MEMBER ConstantName(Constant constant) {
    constexpr const char* names[] = {"E",           "A", "B",     "alpha", "beta", "data_decay",
                                     "param_decay", "P", "delta", "kappa", "gamma"};
    text = names[static_cast<std::size_t>(constant) % std::size(names)];
  }
};

/// Each function returns a changed copy: FitOptions{}.hold("E", 1.69).tie_exponents().
struct FitOptions {
  struct Held {
    std::string name;
    double value;
  };
  struct Pull {
    std::string name;
    double centre, width;
  };
  std::vector<Held> held{};   ///< the last of a name counts
  bool tied = false;          ///< beta = alpha
  std::vector<Pull> pulls{};  ///< likewise the last

  DATAWALL_NODISCARD DATAWALL_MEMBER FitOptions hold(const ConstantName& constant, double value) const {
    FitOptions copy = *this;
    copy.held.push_back({constant.text, value});
    return copy;
  }

  /// Every constant of a law, such as the Chinchilla part of the one that is fitted.
  template <class Law = Chinchilla>
  DATAWALL_NODISCARD DATAWALL_MEMBER FitOptions hold(const Law& part) const {
    FitOptions copy = *this;
    for (const auto& constant : detail::constants_of(detail::as_law(part)))
      copy.held.push_back({constant.name, constant.value});
    return copy;
  }

  /// A belief that the constant's logarithm is within about `width` of the centre's. One width off costs as
  /// much as missing one run by 0.5%, so a few runs that disagree outweigh it. An `unlimited` width is no
  /// belief.
  DATAWALL_NODISCARD DATAWALL_MEMBER FitOptions pull(const ConstantName& constant, double centre,
                                                     double width) const {
    FitOptions copy = *this;
    copy.pulls.push_back({constant.text, centre, width});
    return copy;
  }

  DATAWALL_NODISCARD DATAWALL_MEMBER FitOptions tie_exponents() const {
    FitOptions copy = *this;
    copy.tied = true;
    return copy;
  }
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// The place of a constant in its law's list, or the list's size.
template <class List>
std::size_t place_of(const List& list, const std::string& name) {
  std::size_t i = 0;
  while (i < list.size() && name != list[i].name) ++i;
  return i;
}

template <class List>
std::size_t checked_place(const List& list, const std::string& name) {
  const std::size_t i = place_of(list, name);
  if (i == list.size()) bad_input(" is not one of this law's constants", no_index, 0, 0, 0, name.c_str());
  return i;
}

inline double checked_observed(double loss, std::size_t index) {
  require_at(index, is_count(loss), "an observed loss must be finite and above 0, not {}", loss);
  return loss;
}

/// What a law is fitted on, and what it gives a loss for.
template <class Law>
using RowOf = std::conditional_t<std::is_same_v<Law, ShareLaw>, ShareObservation, Observation>;
template <class Law>
using RunOf = decltype(run_of(RowOf<Law>{}));

inline double& corpus_of(Observation& row) { return row.run.unique_tokens; }
inline double& corpus_of(ShareObservation& row) { return row.unique_tokens; }

/// A copy, with infinite unique tokens made `unlimited`.
template <class Row = Observation, class Observations>
std::vector<Row> checked_observations(const Observations& given) {
  std::vector<Row> rows(span_of(given).begin(), span_of(given).end());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    corpus_of(rows[i]) = checked(run_of(rows[i]), i).unique_tokens;
    checked_observed(rows[i].loss, i);
  }
  return rows;
}

/// The arguments of a formula. Unique tokens beyond the run's length do not count.
inline std::array<double, 3> inputs_of(const Run& run) {
  return {run.params, lesser(run.unique_tokens, run.tokens), run.tokens};
}
inline std::array<double, 4> inputs_of(const ShareRun& run) {
  return {run.params, lesser(run.unique_tokens, run.tokens), run.tokens, run.share};
}

/// For each run, ln(the law's loss / the run's).
template <class Law, class Rows>
std::vector<double> residuals_of(const Law& law, const Rows& rows) {
  std::vector<double> residuals(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) residuals[i] = ln(loss(law, run_of(rows[i])) / rows[i].loss);
  return residuals;
}

/// By the corpus seen first. Runs that a law cannot tell apart are neighbours.
template <class Row>
bool is_before(const Row& a, const Row& b) {
  const auto x = inputs_of(run_of(a)), y = inputs_of(run_of(b));
  return std::tuple(x[1], x, a.loss, run_of(a).unique_tokens) <
         std::tuple(y[1], y, b.loss, run_of(b).unique_tokens);
}

/// In an order of their own, so that no result depends on the caller's.
template <class Row>
std::vector<Row> sorted(std::vector<Row> rows) {
  std::sort(rows.begin(), rows.end(), is_before<Row>);
  return rows;
}

DATAWALL_END_DETAIL
