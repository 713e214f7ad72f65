// For a file of mixed runs: the best share of the scarce source, its forecast, and the pilots to run next.
#pragma once

#include <datawall/shares.hpp>

#include "measured.hpp"

namespace commands {
namespace shares {

inline void refuse_other_options(const Question& question) {
  const dw::Budget& limits = question.budget;
  const dw::Budget none;
  if (question.params && question.tokens && limits.flops > 0)
    throw std::invalid_argument("give two of FLOPS, --params and --tokens: the third follows from them");
  if (!question.params && limits.flops == 0)
    throw std::invalid_argument("give FLOPS or --params as well as --tokens");
  if (question.names_model || question.file_to_write || !question.sources.empty() ||
      limits.max_params != none.max_params || limits.min_params != none.min_params ||
      limits.inference_tokens != none.inference_tokens ||
      limits.min_tokens_per_param != none.min_tokens_per_param || question.launch.tokens_per_step > 0 ||
      devices_a_replica(question.launch) > 1) {
    throw std::invalid_argument(
        "a file with a share column gives the share for one run, so it takes no model, --source or limit but "
        "--max-epochs: fix the run with --params or --tokens");
  }
}

/// At 20 tokens a parameter, unless told.
inline dw::ShareRun target_of(const Question& question) {
  const double product = question.budget.flops / 6;
  const double params =
      question.params.value_or(question.tokens ? product / *question.tokens : std::sqrt(product / 20));
  return {params, question.budget.unique_tokens, question.tokens.value_or(product / params)};
}

inline Json json_of(const dw::ShareRun& run) {
  return Json::object({{"params", run.params},
                       {"unique_tokens", run.unique_tokens},
                       {"tokens", run.tokens},
                       {"share", run.share},
                       {"epochs", run.share * run.tokens / run.unique_tokens}});
}

inline void describe_worth(Answer& answer, const dw::ShareCalibration& known) {
  Spread worth;
  for (const dw::ShareLaw& law : known.laws) worth.add(law.worth);
  answer.record("worth", known.law.worth);
  answer.record("worth_range", worth.json());
  answer.say(Topic::mix, "A token of the other data is worth " + percent(known.law.worth) +
                             " of a fresh one of the source, and plausibly " + percent(worth.least) + " to " +
                             percent(worth.most) + ".");
}

inline void warn_of_limits(Answer& answer, const Question& question, const dw::ShareCalibration& known,
                           const dw::ShareRun& run) {
  if (!question.params && !question.tokens)
    answer.warn("The size is a guess of 20 tokens a parameter: set it with --params or --tokens.");
  if (dw::loss(known.law, run.with_share(std::min(run.share * 1.01, 1.0))) < dw::loss(known.law, run) - 1e-9)
    answer.warn(
        "The share is held down by a limit on epochs: --max-epochs, or the most that your runs can speak "
        "for.");
  if (known.evidence.epochs < 2 && run.share * run.tokens > 2 * run.unique_tokens)
    answer.warn(
        "None of your runs sees the source twice, so the cost of repeating it comes from public runs.");
  if (run.share < 0.01)
    answer.warn("The law is untested at shares under 1%: trust the pilots more than this share.");
}

inline void list_pilots(Answer& answer, const FitRequest& request, const dw::ShareCalibration& known,
                        const dw::ShareRun& run) {
  const double flops = dw::training_flops(run.params, run.tokens);
  const double allowed = pilot_flops(request, flops);
  const auto wanted = static_cast<double>(request.pilots);
  // Like other pilots, these keep at least 50M parameters and 250M tokens.
  const double most_shrink = std::clamp(std::min(run.params / 5e7, run.tokens / 2.5e8), 1.0, 1e9);
  const double shrink = std::clamp(std::sqrt(wanted * flops / allowed), 1.0, most_shrink);
  const double each = flops / shrink / shrink;
  const double count = std::min(std::floor(allowed / each + 1e-9), wanted);
  if (count < 1)
    throw std::invalid_argument("--pilot-flops pays for no pilot: one costs " + dw::format_count(each));
  std::vector<std::string> lines;
  Json list = Json::array();
  for (const dw::ShareRun& proxy :
       dw::proxy_runs(known, run.params, run.unique_tokens, run.tokens, shrink, static_cast<long>(count))) {
    lines.push_back(dw::to_string(proxy));
    list.push(json_of(proxy));
  }
  describe_pilots(answer, request, lines, list, count * each);
  answer.suggest("Train each pilot on a random part of the source, of the size that it names.");
}

}  // namespace shares

inline Answer advise_share(const FitRequest& request) {
  using namespace shares;
  const Question& question = request.question;
  const support::Runs& runs = request.runs;
  refuse_other_options(question);
  const dw::ShareCalibration known = dw::calibrate_share(runs.share_observations());
  const std::string notes = notes_on(runs, known, [&](std::size_t i) {
    return dw::ShareRun{runs.params[i], runs.unique_tokens[i], runs.tokens[i], runs.share[i]};
  });
  if (!(question.budget.max_epochs > 0)) throw std::invalid_argument("--max-epochs must be above 0");
  dw::ShareRun run = target_of(question);
  const double most = question.budget.max_epochs * (run.unique_tokens / run.tokens);
  run.share = std::min(dw::best_share(known, run.params, run.unique_tokens, run.tokens), most);

  Answer answer;
  answer.headline = "Best share: " + percent(run.share) + ".\nTrain " + dw::to_string(run) + ".";
  const Forecast loss = forecast_of(known, run);
  const double overfitting = dw::overfitting(known.law, run);
  answer.record("share", run.share);
  answer.record("overfitting", overfitting);
  answer.record("plan", shares::json_of(run)
                            .set("loss", loss.estimate)
                            .set("overfitting", overfitting)
                            .set("flops", dw::training_flops(run.params, run.tokens)));
  describe_forecast(answer, loss);
  answer.say(Topic::loss,
             "Overfitting to the repeated source accounts for " + with_decimals(overfitting, 3) + " of it.");

  const double within = question.tolerance.value_or(0.01 * known.unit);
  const dw::ShareRange range = dw::near_best_shares(known, run.params, run.unique_tokens, run.tokens, within);
  answer.record("near_best", Spread{range.min_share, range.max_share}.json().set("tolerance", within));
  answer.say(Topic::leeway, "From " + percent(range.min_share) + " to " + percent(range.max_share) +
                                " the loss is within " + dw::format_count(within) + " of the best.");
  describe_worth(answer, known);
  describe_extrapolation(answer, dw::extrapolation(known, run));
  describe_runs(answer, request, known, notes);
  warn_of_limits(answer, question, known, run);
  shares::list_pilots(answer, request, known, run);
  return answer;
}

}  // namespace commands
