// What a command prints: labelled sentences, or one JSON object with the same facts.
#pragma once

#include <array>
#include <cstdio>

#include "json.hpp"

namespace commands {

/// The paragraphs, in the order in which they are printed.
enum class Topic { model, steps, mix, compute, loss, limit, leeway, others, evidence, file, change, pilots };

class Answer {
 public:
  std::string headline;
  std::string appendix;  ///< printed last, as it is

  /// Adds lines to a paragraph. Whoever says a number also records it.
  void say(Topic topic, const std::string& lines) {
    std::string& paragraph = paragraphs_[static_cast<std::size_t>(topic)];
    paragraph += paragraph.empty() ? lines : '\n' + lines;
  }
  void record(const std::string& key, const Json& value) { facts_.set(key, value); }

  /// A reason to doubt the answer, and a step to take. Both forms of the answer have them in words.
  void warn(const std::string& lines) { warnings_.push_back(lines); }
  void suggest(const std::string& lines) { suggestions_.push_back(lines); }

  std::string in_form(bool as_json) const { return as_json ? json() : text(); }

 private:
  std::string text() const {
    std::string out = headline + "\n\n";
    for (std::size_t i = 0; i < labels.size(); ++i) out += labelled(labels[i], paragraphs_[i]);
    if (!warnings_.empty() || !suggestions_.empty()) out += '\n';
    for (const std::string& warning : warnings_) out += labelled("Warning", warning);
    for (const std::string& suggestion : suggestions_) out += labelled("Next", suggestion);
    return out + appendix;
  }

  std::string json() const {
    return Json(facts_).set("warnings", listed(warnings_)).set("advice", listed(suggestions_)).text() + '\n';
  }

  static constexpr std::size_t margin = 10;
  static constexpr std::array<const char*, 12> labels{"Model",    "Steps", "Mix",    "Compute",
                                                      "Loss",     "Limit", "Leeway", "Others",
                                                      "Evidence", "File",  "Change", "Pilots"};

  static std::string labelled(std::string out, const std::string& lines) {
    if (lines.empty()) return "";
    out.resize(margin, ' ');
    for (const char c : lines) out.append(1, c).append(c == '\n' ? margin : 0, ' ');
    return out + '\n';
  }

  static Json listed(const std::vector<std::string>& paragraphs) {
    Json list = Json::array();
    for (std::string paragraph : paragraphs) {
      for (char& c : paragraph) c = c == '\n' ? ' ' : c;
      list.push(paragraph);
    }
    return list;
  }

  std::array<std::string, labels.size()> paragraphs_;
  std::vector<std::string> warnings_, suggestions_;
  Json facts_ = Json::object();
};

inline std::string with_decimals(double value, int decimals) {
  char digits[400];
  std::snprintf(digits, sizeof digits, "%.*f", decimals, value);
  return digits;
}

/// "57%", "4.5%", "0.10%". Only the whole is "100%".
inline std::string percent(double share) {
  if (share >= 0.995 && share < 1) return "over 99%";
  if (share > 0 && share < 5e-5) return "under 0.01%";
  return with_decimals(100 * share, share >= 0.0995 || share <= 0 ? 0 : share >= 0.00995 ? 1 : 2) + '%';
}

/// The least and the most that the laws say of a loss, or of a change in it.
struct Spread {
  double least = HUGE_VAL, most = -HUGE_VAL;

  void add(double value) { least = std::fmin(least, value), most = std::fmax(most, value); }

  Json json() const { return Json::object({{"low", least}, {"high", most}}); }

  /// For values of 0 or more: "0.05 to 0.08", "up to 0.08", "less than 0.01".
  std::string text() const {
    const std::string low = with_decimals(least, 2), high = with_decimals(most, 2);
    if (most < 0.005) return "less than 0.01";
    return least < 0.005 ? "up to " + high : low == high ? high : low + " to " + high;
  }

  /// "for a loss 0.05 to 0.08 higher"
  std::string as_change() const {
    const Spread gain{-most, -least};
    if (most < 0.005 && gain.most < 0.005) return "for about the same loss";
    if (gain.most < 0.005) return "for a loss " + text() + " higher";
    if (most < 0.005) return "for a loss " + gain.text() + " lower";
    return "for a loss from " + with_decimals(gain.most, 2) + " lower to " + with_decimals(most, 2) +
           " higher";
  }
};

}  // namespace commands
