#include "advice.hpp"

#include <iostream>

#include "check.hpp"
#include "explain.hpp"
#include "model_file.hpp"

namespace commands {

std::shared_ptr<const Advisor> advisor_of(std::vector<dw::BoundedLaw> laws, double unit) {
  return std::make_shared<AdvisorOf<dw::BoundedLaw>>(std::move(laws), unit);
}

void describe_forecast(Answer& answer, const Forecast& loss) {
  answer.record("forecast",
                Json::object({{"low", loss.low}, {"estimate", loss.estimate}, {"high", loss.high}}));
  answer.say(Topic::loss, "Forecast loss: " + with_decimals(loss.estimate, 3) + ", and 90% likely from " +
                              with_decimals(loss.low, 3) + " to " + with_decimals(loss.high, 3) + ".");
}

void describe_extrapolation(Answer& answer, const dw::Extrapolation& beyond) {
  answer.record("extrapolation", Json::object({{"params", beyond.params},
                                               {"corpus", beyond.corpus},
                                               {"epochs", beyond.epochs},
                                               {"flops", beyond.flops},
                                               {"params_below", beyond.params_below},
                                               {"corpus_below", beyond.corpus_below}}));
  std::string outside;
  const auto add = [&](double factor, const char* how) {
    if (factor >= 1.05) outside += (outside.empty() ? "" : ", ") + dw::format_epochs(factor) + "× " + how;
  };
  add(beyond.params, beyond.params_below ? "below in parameters" : "above in parameters");
  add(beyond.corpus, beyond.corpus_below ? "below in unique tokens" : "above in unique tokens");
  add(beyond.epochs, "above in epochs");
  add(beyond.flops, "above in compute");
  answer.say(Topic::evidence, outside.empty() ? "This run is within the range of the measured runs."
                                              : "Outside the measured runs: " + outside + ".");
  if (beyond.params_below && beyond.params > 1.5)
    answer.warn("The model is below the measured runs in size, so the laws are guessing.");
  if (beyond.corpus_below && beyond.corpus > 1.5) {
    answer.warn(
        "The repeated corpus is below the measured runs in size, so it may overfit sooner.\n"
        "Watch the validation loss, and stop when it rises.");
  }
}

Advice advise(const Question& question, const Knowledge& knowledge) {
  Subject subject{question, knowledge};
  Question& asked = subject.question;  // with what was left open filled in
  for (dw::Source& source : asked.sources)
    source.max_epochs = std::min(source.max_epochs, asked.budget.max_epochs);
  const auto choose_step = [&] {
    if (asked.family && asked.launch.tokens_per_step == 0)
      asked.launch = asked.launch.with_tokens_per_step(usual_step(subject.laws, asked));
  };
  Advice advice;
  Answer& answer = advice.answer;
  Choice& choice = advice.choice;
  for (const std::string& warning : question.warnings) answer.warn(warning);

  if (question.tokens) {
    choice = given_run(subject.laws, asked);
    answer.headline = (choice.mix ? "Train " : "This run has ") + summary_of(asked, choice) + ".";
    describe(answer, subject, choice);
    check_limits(answer, asked, choice);
    if (!choice.mix) {
      if (asked.budget.flops == 0) asked.budget.flops = choice.flops;
      choose_step();
      check(answer, subject, choice);
    }
  } else {
    dw::Budget& budget = asked.budget;
    if (question.params) budget = with_size(budget, *question.params);
    if (asked.family && budget.min_params == budget.max_params)
      budget = with_size(budget, dw::law_params(shape_of_size(subject.laws, asked, budget.max_params)));
    choose_step();
    choice = choose(subject.laws, asked);
    answer.headline = "Train " + summary_of(asked, choice) + ".";
    describe(answer, subject, choice);
    explain(answer, subject, choice);
  }
  return advice;
}

void deliver(const Question& question, const Advice& advice) {
  if (question.file_to_write) {
#ifdef DATAWALL_READS_MODELS
    if (question.model_file)
      write_model_like(*question.file_to_write, *advice.choice.model, *question.model_file);
#endif
    if (!question.model_file) write_model(*question.file_to_write, *advice.choice.model);
  }
  std::cout << advice.answer.in_form(question.json);
}

}  // namespace commands
