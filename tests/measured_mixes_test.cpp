// Advice on the share of a scarce source, scored on the public mixes. It prints the figures of the manual.
#include <datawall/shares.hpp>
#include <map>
#include <set>

#include "support/checks.hpp"
#include "support/fit_to_mixes.hpp"

namespace {

using namespace dw::presets;
using Rows = std::vector<dw::ShareObservation>;
using Laws = std::vector<dw::BoundedLaw>;

/// Runs that differ only in their share, from the shortest such curve to the longest. Seeds are averaged.
std::vector<Rows> curves_of(const Rows& runs) {
  std::map<std::array<double, 3>, std::map<double, std::pair<double, double>>> sums;
  for (const auto& run : runs) {
    auto& [sum, count] = sums[{run.tokens, run.params, run.unique_tokens}][run.share];
    sum += run.loss, ++count;
  }
  std::vector<Rows> curves;
  for (const auto& [run, shares] : sums) {
    Rows& curve = curves.emplace_back();
    for (const auto& [share, losses] : shares)
      curve.push_back({run[1], run[2], run[0], share, losses.first / losses.second});
  }
  return curves;
}

struct Regret {
  double mean = 0, worst = 0;
};

/// On each curve it takes the measured share that has the least worst regret under `loss(law, run)`.
template <class Each, class Loss>
Regret regret_of(const std::string& name, const std::vector<Rows>& curves, const Each& laws, Loss loss) {
  Regret regret;
  double share = 0;
  for (const Rows& curve : curves) {
    std::vector<double> worst(curve.size());
    for (const auto& law : laws) {
      double least = dw::unlimited;
      for (const auto& run : curve) least = std::min(least, loss(law, run));
      for (std::size_t i = 0; i < curve.size(); ++i)
        worst[i] = std::max(worst[i], loss(law, curve[i]) - least);
    }
    const auto& chosen = *(curve.begin() + (std::min_element(worst.begin(), worst.end()) - worst.begin()));
    double lost = 0;
    for (const auto& run : curve) lost = std::max(lost, chosen.loss - run.loss);
    regret = {regret.mean + lost / static_cast<double>(curves.size()), std::max(regret.worst, lost)};
    share = chosen.share;
  }
  WARN(name << ", " << curves.size() << " curves: mean regret " << regret.mean << ", worst " << regret.worst
            << ", last share " << share);
  return regret;
}

Regret by_mix_loss(const std::string& name, const std::vector<Rows>& curves, const Laws& laws) {
  return regret_of(name, curves, laws, [](const dw::BoundedLaw& law, const dw::ShareObservation& run) {
    return support::MixFit{law}.loss(run);
  });
}

Regret by_share_law(const std::string& name, const std::vector<Rows>& curves, const dw::ShareLaw& only) {
  return regret_of(name, curves, std::array{only},
                   [](const dw::ShareLaw& law, const dw::ShareObservation& run) {
                     return dw::loss(law, dw::ShareRun{run.params, run.unique_tokens, run.tokens, run.share});
                   });
}

/// The mean regret of best_mix itself, by straight lines between the shares that were run. A share beyond
/// them counts as the nearest, so it is a lower bound.
double by_best_mix(const std::string& name, const std::vector<Rows>& curves, const Laws& laws) {
  double mean = 0;
  for (const Rows& curve : curves) {
    const std::array sources{dw::Source{curve[0].unique_tokens}.with_importance(1),
                             dw::Source{1e15, support::MixFit{}.worth}};
    const double share = std::clamp(dw::best_mix(laws, curve[0].params, sources, curve[0].tokens).weights[0],
                                    curve.front().share, curve.back().share);
    const auto above =
        std::find_if(curve.begin() + 1, curve.end(), [&](auto run) { return run.share >= share; });
    const auto below = above - 1;
    const double got =
        below->loss + (above->loss - below->loss) * (share - below->share) / (above->share - below->share);
    double lost = 0;
    for (const auto& run : curve) lost = std::max(lost, got - run.loss);
    mean += lost / static_cast<double>(curves.size());
  }
  WARN(name << ", best_mix over all shares: mean regret " << mean);
  return mean;
}

}  // namespace

TEST_CASE("bounded_small is the fit of the Wikipedia mixes") {
  const Rows runs = testing::public_runs("mix_wikipedia.csv").share_observations();
  const support::MixFit fit = support::fit_to_mixes(runs);
  WARN("mean error " << fit.mean_error << "\n" << dw::definition(fit.law));
  for (std::size_t i = 0; i < 11; ++i)
    CHECK_NEAR(dw::detail::constants_of(bounded_small)[i].value, dw::detail::constants_of(fit.law)[i].value,
               1e-4);
  CHECK_NEAR(dw::preset_evidence(bounded_small).flops, dw::evidence_of(runs).flops, 1e-3);
}

TEST_CASE("the third recipe cuts the regret of a share, and costs nothing on C4 and Dolma", "[backtest]") {
  const auto curves = curves_of(testing::public_runs("mix_wikipedia.csv").share_observations());
  const Laws two{bounded_c4, bounded_dolma};
  const Laws three(recipes.begin(), recipes.end());
  CHECK(by_mix_loss("Wikipedia, two recipes", curves, two).mean > 0.2);
  const Regret regret = by_mix_loss("Wikipedia, three recipes, in sample", curves, three);
  CHECK(regret.mean < 0.0785);
  CHECK(regret.worst < 0.235);

  for (const char* file : {"c4_all.csv", "dolma.csv"}) {
    const auto runs = testing::public_runs(file).observations();
    std::set<double> corpora;
    for (const dw::Observation& row : runs) corpora.insert(row.run.unique_tokens);
    const auto score = [&](const Laws& laws) {
      return dw::score_on_corpora(
          runs, [&](const auto& /*known*/) { return laws; },
          std::vector<double>(corpora.begin(), corpora.end()));
    };
    const dw::Score before = score(two);
    const dw::Score after = score(three);
    WARN(file << ": mean regret " << before.mean_regret << " to " << after.mean_regret << ", worst "
              << before.worst_regret << " to " << after.worst_regret);
    CHECK(after.mean_regret <= before.mean_regret + 5e-4);
    CHECK(after.worst_regret <= before.worst_regret + 5e-4);
  }
}

TEST_CASE("left to choose any share, the hedge repeats a small source more than bounded_small does",
          "[backtest]") {
  for (const std::string file : {"mix_wikipedia.csv", "mix_code.csv"}) {
    const auto curves = curves_of(testing::public_runs(file).share_observations());
    const double three = by_best_mix(file + ", three recipes", curves, {recipes.begin(), recipes.end()});
    CHECK(three < by_best_mix(file + ", two recipes", curves, {bounded_c4, bounded_dolma}));
    CHECK(by_best_mix(file + ", bounded_small", curves, {bounded_small}) < three);
  }
}

TEST_CASE("the share law against the mix's loss, with nothing fitted and with the small runs",
          "[search][backtest]") {
  for (const bool is_code : {false, true}) {
    const std::string file = is_code ? "mix_code.csv" : "mix_wikipedia.csv";
    const Rows runs = testing::public_runs(file).share_observations();
    const std::vector<Rows> curves = curves_of(runs);
    const dw::ShareLaw other = is_code ? share_wikipedia : share_code;
    const Laws three(recipes.begin(), recipes.end());
    const Laws unseen(three.begin(), three.end() - (is_code ? 0 : 1));  // bounded_small saw Wikipedia
    const double of_presets = by_mix_loss(file + ", recipes that have not seen it", curves, unseen).mean;
    CHECK(of_presets <= by_share_law(file + ", the other share preset", curves, other).mean);
    if (is_code)
      CHECK(of_presets < by_mix_loss(file + ", two recipes", curves, {three[0], three[1]}).mean / 2);

    Rows small;
    std::copy_if(runs.begin(), runs.end(), std::back_inserter(small),
                 [](auto run) { return run.tokens < 1e9; });
    const std::vector<Rows> largest{curves.back()};
    by_mix_loss(file + ", recipes that have not seen it", largest, unseen);
    by_share_law(file + ", the other share preset", largest, other);
    const double fitted =
        by_share_law(file + ", share law fitted", largest, dw::calibrate_share(small, {other}).law).mean;
    CHECK(fitted < dw::default_tolerance);
    CHECK(fitted <
          by_mix_loss(file + ", mix's loss fitted", largest, {support::fit_to_mixes(small).law}).mean);
  }
}

TEST_CASE("plans over sources take a calibration as they take its laws, in its unit") {
  auto known = dw::calibrate(std::vector<dw::Observation>{});
  const std::vector<dw::Source> sources{{2e10}, {5e9, 0.8}, dw::Source{1e9}.with_importance(0.2)};
  const dw::Budget budget{1e22};
  const auto plan = dw::safe_plan(known.laws, budget, sources);
  const auto mix = dw::best_mix(known.laws, 1e9, sources, 5e10);
  CHECK(dw::safe_plan(known, budget, sources).mix.tokens == plan.mix.tokens);
  known.unit = 0.25;
  for (dw::BoundedLaw& law : known.laws) law.E /= 4, law.M /= 4;
  const auto in_unit = dw::safe_plan(known, budget, sources);
  CHECK_NEAR(in_unit.run.params, plan.run.params, 0.02);
  CHECK_NEAR(in_unit.mix.epochs[2], plan.mix.epochs[2], 0.02);
  CHECK_NEAR(in_unit.loss, plan.loss / 4, 1e-3);
  CHECK(in_unit.loss == dw::loss(known, in_unit.run.params, in_unit.mix));
  CHECK_NEAR(dw::best_mix(known, 1e9, sources, 5e10).epochs[2], mix.epochs[2], 0.02);
}
