// The answer that both commands give to a question, whether the laws are presets or come from pilots.
#pragma once

#include <functional>

#include "advisor.hpp"
#include "answer.hpp"

namespace commands {

/// A loss and its 90% interval. The library's Interval would bring the fitter into the planner's build.
struct Forecast {
  double low, estimate, high;
};

/// The laws to plan with, and what stands behind them.
struct Knowledge {
  std::shared_ptr<const Advisor> laws;
  std::vector<std::string> presets;  ///< the laws' names, or none if they come from the user's runs
  dw::Evidence evidence;
  std::function<Forecast(const dw::Run&)> forecast{};  ///< only from the user's runs
};

/// A run that was chosen or given, with its model and its mix if the question has them.
struct Choice {
  dw::Run run;
  double flops = 0;  ///< inference included
  std::optional<dw::Transformer> model{};
  std::optional<Mix> mix{};
  std::int64_t tokens_per_step = 0;  ///< 0 if the run was not cut into steps

  double epochs() const { return run.tokens / run.unique_tokens; }
};

struct Advice {
  Answer answer;
  Choice choice;
};

inline Json json_of(const dw::Run& run) {
  return Json::object({{"params", run.params},
                       {"unique_tokens", run.unique_tokens},
                       {"tokens", run.tokens},
                       {"epochs", run.tokens / run.unique_tokens}});
}

void describe_forecast(Answer& answer, const Forecast& loss);

/// Says how far a run lies outside the measured ones, and warns where that is below them.
void describe_extrapolation(Answer& answer, const dw::Extrapolation& beyond);

std::shared_ptr<const Advisor> advisor_of(std::vector<dw::BoundedLaw> laws, double unit = 1);

/// Plans a run or, given --tokens, checks one.
Advice advise(const Question& question, const Knowledge& knowledge);

/// Writes the model's file if one was asked for, and prints the answer in the form that was.
void deliver(const Question& question, const Advice& advice);

}  // namespace commands
