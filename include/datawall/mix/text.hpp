// Mixes as people read them.
#pragma once

#include "../mix.hpp"
#include "../plan/text.hpp"

DATAWALL_BEGIN_DETAIL

/// "; sources a and b are over their caps", or nothing if no source `is_one`.
template <class Test>
std::string remark(const Rows& rows, Test is_one, const char* singular, const char* plural) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    if (is_one(i)) names.push_back(rows[i + 1][0]);
  }
  if (names.empty()) return "";
  std::string text = names.size() == 1 ? "; source " : "; sources ";
  for (std::size_t i = 0; i < names.size(); ++i)
    text += (i == 0 ? "" : i + 1 < names.size() ? ", " : " and ") + names[i];
  return text + (names.size() == 1 ? singular : plural);
}

/// `overfitting` may be null.
template <class Values>
std::string mix_text(const Mix<Values>& mix, const std::vector<std::string>& names,
                     const Values* overfitting) {
  require(names.empty() || names.size() == mix.tokens.size(), "the lengths differ: {} sources, but {} names",
          static_cast<double>(mix.tokens.size()), static_cast<double>(names.size()));
  Rows rows(mix.tokens.size() + 1);
  const auto column = [&](const char* title, auto text_of) {
    rows[0].emplace_back(title);
    for (std::size_t i = 0; i < mix.tokens.size(); ++i) rows[i + 1].push_back(text_of(i));
  };
  const auto percent = [](double share) {
    return fixed(100 * share, share > 0 && share < 0.00995 ? 2 : 1) + "%";
  };
  column("Source", [&](std::size_t i) { return names.empty() ? std::to_string(i) : names[i]; });
  column("Weight", [&](std::size_t i) { return percent(mix.weights[i]); });
  if (mix.phase_weights != mix.weights)
    column("Last phase", [&](std::size_t i) { return percent(mix.phase_weights[i]); });
  column("Tokens", [&](std::size_t i) { return format_count(mix.tokens[i]); });
  column("Epochs", [&](std::size_t i) { return fixed(mix.epochs[i], 2); });
  column("Effective", [&](std::size_t i) { return format_count(mix.effective[i]); });
  column("Marginal", [&](std::size_t i) { return fixed(mix.marginal_value[i], 2); });
  if (overfitting) column("Overfitting", [&](std::size_t i) { return fixed((*overfitting)[i], 3); });
  const auto is_over = [&](std::size_t i) { return mix.epochs_over_cap[i] > 0; };
  const auto is_unused = [&](std::size_t i) { return mix.total_tokens > 0 && is_zero(mix.tokens[i]); };
  return table(rows) + format_count(mix.total_tokens) + " tokens count as " +
         format_count(mix.effective_tokens) +
         (mix.total_tokens > 0 ? " (" + percent(mix.effective_tokens / mix.total_tokens) + ")" : "") +
         remark(rows, is_over, " is over its cap", " are over their caps") +
         remark(rows, is_unused, " is unused", " are unused");
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// A table with a row for each source, by name if there are names and else by index.
template <class Values>
DATAWALL_NODISCARD std::string to_string(const Mix<Values>& mix, const std::vector<std::string>& names = {}) {
  return detail::mix_text<Values>(mix, names, nullptr);
}

/// The same under a law or a range of them, with each source's overfitting.
template <class Laws, class N, class Values>
DATAWALL_NODISCARD std::string to_string(const Laws& laws, N params, const Mix<Values>& mix,
                                         const std::vector<std::string>& names = {}) {
  const Values nats = overfitting(laws, params, mix);
  Mix<Values> shown = detail::mix_of<decltype(mix.sources), Values>(
      mix.sources, {mix.tokens, mix.total_tokens}, detail::unseen(mix.sources),
      detail::least_decay(detail::checked_laws(laws)));
  shown.weights = mix.weights, shown.phase_weights = mix.phase_weights;
  return detail::mix_text(shown, names, &nats);
}

/// It leads with the epochs of the most repeated source, which the plan's own epochs hide.
template <class Values>
DATAWALL_NODISCARD std::string to_string(const MixPlan<Values>& plan,
                                         const std::vector<std::string>& names = {}) {
  const std::string table = to_string(plan.mix, names);
  const std::size_t most = plan.mix.most_repeated;
  Plan lead = plan;
  lead.run.unique_tokens = plan.run.tokens / plan.mix.epochs[most];
  const std::string name = names.empty() ? "source " + std::to_string(most) : names[most];
  return to_string(lead).insert(to_string(lead.run).size(), " of " + name) + "\n" + table;
}

DATAWALL_END
