// The report on mixed runs: the best share, its forecast, and the proxy runs to measure next.
#pragma once

#include "parts.hpp"

namespace reports {

inline std::string percent(double share) {
  std::ostringstream out;
  out << std::setprecision(share < 0.995 ? 2 : 3) << 100 * share << '%';
  return out.str();
}

/// At 20 tokens a parameter, unless told.
inline dw::ShareRun target_of(const Request& request) {
  const double product = request.budget.flops / 6;
  const double params =
      request.params.value_or(request.tokens ? product / *request.tokens : std::sqrt(product / 20));
  return {params, request.budget.unique_tokens, product / params};
}

inline void show_share_limits(const Request& request, const dw::ShareCalibration& known,
                              const dw::ShareRun& run) {
  if (!request.params && !request.tokens)
    std::cout << "The size is a guess of 20 tokens a parameter: set it with --params or --tokens.\n";
  std::cout << "It is " << dw::extrapolation(known, run) << ".\n";
  const dw::ShareRun more = run.with_share(std::min(run.share * 1.01, 1.0));
  if (dw::loss(known.law, more) < dw::loss(known.law, run) - 1e-9)
    std::cout << "It is held at that many epochs: more would be a guess.\n";
  if (known.evidence.epochs < 2 && run.share * run.tokens > 2 * run.unique_tokens)
    std::cout << "No run sees the source twice, so the cost of repeating it rests on the presets.\n";
  if (run.share < 0.01)
    std::cout << "The law is untested at shares under 1%: trust the pilots below more than this share.\n";
  show_misses(known.noise);
}

inline void report_share(const Request& request, const support::Runs& runs) {
  if (request.fits || request.pictures)
    throw std::invalid_argument("--fits and --pictures are for a file without a share column");
  const dw::ShareCalibration known = dw::calibrate_share(runs.share_observations());
  const std::string notes = notes_on(runs, known);
  dw::ShareRun run = target_of(request);
  run.share = dw::best_share(known, run.params, run.unique_tokens, run.tokens);
  const dw::ShareRange range = dw::near_best_shares(known, run.params, run.unique_tokens, run.tokens);
  const dw::Interval loss = dw::forecast(known, run);
  const double harm = dw::overfitting(known.law, run);
  dw::Plan plan;
  plan.run = {run.params, run.unique_tokens, run.tokens};
  plan.epochs = run.share * run.tokens / run.unique_tokens;
  plan.loss = loss.estimate;
  plan.flops = request.budget.flops;
  if (request.json) {
    std::cerr << notes;
    std::cout << std::setprecision(17) << R"({"share": )" << run.share << R"(, "near_best": {"low": )"
              << range.min_share << R"(, "high": )" << range.max_share << R"(}, "worth": )" << known.law.worth
              << R"(, "overfitting": )" << harm << ", ";
    end_json(plan, known.runs.size(), loss);
    return;
  }
  std::cout << "Best share: " << percent(run.share) << ". From " << percent(range.min_share) << " to "
            << percent(range.max_share) << " the loss is within " << dw::default_tolerance
            << " of the best.\n"
            << "Train " << run << ".\n";
  show_forecast(loss);
  const auto [least, most] = std::minmax_element(
      known.laws.begin(), known.laws.end(), [](const auto& a, const auto& b) { return a.worth < b.worth; });
  std::cout << "Of that, " << nats(harm) << " comes of overfitting.\nA token of the other data is worth "
            << percent(known.law.worth) << " of a fresh one of the source, and plausibly "
            << percent(least->worth) << " to " << percent(most->worth) << ".\n";
  show_share_limits(request, known, run);

  const auto count = static_cast<double>(request.pilots);
  const double shrink =
      std::clamp(std::sqrt(count * plan.flops / pilot_flops(request, runs, plan)), 1.0, 1e9);
  std::cout << "\nNext pilots, on a random part of the source, for "
            << dw::format_count(count * plan.flops / shrink / shrink) << " FLOPs in all (--pilot-flops):\n";
  for (const dw::ShareRun& proxy :
       dw::proxy_runs(known, run.params, run.unique_tokens, run.tokens, shrink, request.pilots))
    std::cout << "  " << proxy << '\n';
  std::cout << '\n' << notes;
}

}  // namespace reports
