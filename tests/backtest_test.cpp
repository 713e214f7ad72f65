// The figures of docs/validation.md. `unit_tests '[backtest]'` prints them.
#include "support/checks.hpp"
#include "support/pilots.hpp"

namespace {

using dw::presets::bounded_c4;
using dw::presets::bounded_dolma;
using testing::measured;
using testing::Observations;
constexpr std::array both{bounded_c4, bounded_dolma};  // the default anchors

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(std::lround(share * static_cast<double>(values.size() - 1)))];
}

Observations dozen_of(Observations& runs, testing::Random& random) {
  for (std::size_t i = 0; i < 12; ++i)
    std::swap(runs[i],
              runs[i + static_cast<std::size_t>(random.uniform(0, static_cast<double>(runs.size() - i)))]);
  return {runs.begin(), runs.begin() + 12};
}

struct Backtest {
  double median, high, covered, width;
};

/// Twelve random runs of at most `flops` and a loss under 6, tested on all the runs of ten times that or
/// more.
template <class Anchors>
Backtest backtest(const std::string& file, double flops, const Anchors& anchors, double unit = 1) {
  Observations cheap;
  Observations costly;
  for (const auto& [run, loss] : testing::public_runs(file).observations()) {
    if (dw::training_flops(run) <= flops && loss < 6) cheap.push_back({run, loss * unit});
    if (dw::training_flops(run) >= 10 * flops) costly.push_back({run, loss * unit});
  }
  testing::Random random(21);
  std::vector<double> errors;
  std::vector<double> widths;
  double covered = 0;
  std::size_t set_aside = 0;
  for (int draw = 0; draw < 100; ++draw) {
    const auto known = dw::calibrate(dozen_of(cheap, random), anchors);
    CHECK(known.converged);
    set_aside += known.outliers.size();
    double error = 0;
    for (const auto& [run, loss] : costly) {
      const dw::Interval range = dw::forecast(known, run);
      error += std::abs(range.estimate - loss) / unit / static_cast<double>(costly.size());
      covered += range.low <= loss && loss <= range.high ? 1 : 0;
      widths.push_back((range.high - range.low) / unit);
    }
    errors.push_back(error);
  }
  const Backtest result{quantile(errors, 0.5), quantile(errors, 0.9),
                        covered / static_cast<double>(widths.size()), quantile(widths, 0.5)};
  WARN(file << " times " << unit << ", " << costly.size() << " runs: error " << result.median << ", "
            << result.high << "; covered " << result.covered << " at width " << result.width << "; set aside "
            << set_aside);
  CHECK(set_aside <= 6);  // of 1,200
  return result;
}

/// Three sizes a factor of 2 apart, at 1, 4, 16 and 64 epochs of one corpus, scaled to cost `flops`. At 4
/// epochs the middle size has 20 tokens a parameter.
std::vector<dw::Run> plain_grid(double flops) {
  const double middle = std::sqrt(flops / (6 * 3.5 * 85 * 5));
  std::vector<dw::Run> runs;
  for (const double size : {0.5, 1.0, 2.0}) {
    for (const double epochs : {1, 4, 16, 64})
      runs.push_back({size * middle, 5 * middle, 5 * middle * epochs});
  }
  return runs;
}

}  // namespace

TEST_CASE("a dozen cheap public runs forecast the costly ones", "[search][backtest]") {
  const Backtest dolma = backtest("dolma.csv", 1e18, bounded_c4);
  const Backtest chinchilla = backtest("chinchilla.csv", 3e19, both);
  const Backtest c4 = backtest("c4_all.csv", 3e19, bounded_dolma);
  CHECK(dolma.median < 0.25);
  CHECK(dolma.high < 0.35);
  CHECK(chinchilla.median < 0.03);
  CHECK(chinchilla.high < 0.05);
  // On each set, the 90% forecast holds nearly that often, and not by being far wider than its errors need.
  for (const Backtest& each : {dolma, chinchilla, c4}) {
    CHECK(each.covered > 0.85);
    CHECK(each.width < 5 * each.high);
  }
}

TEST_CASE("forecasts hold in other units and from other budgets", "[.coverage][backtest]") {
  for (const double unit : {0.3, 1.15, 1 / std::log(2.0)})
    CHECK(backtest("chinchilla.csv", 3e19, both, unit).covered > 0.8);
  CHECK(backtest("dolma.csv", 1e18, bounded_c4, 0.3).covered > 0.8);
  CHECK(backtest("dolma.csv", 3e18, bounded_c4).covered > 0.8);
  CHECK(backtest("c4_all.csv", 1e20, bounded_dolma).covered > 0.8);
  // The presets saw these runs, so this shows only that the default is not too wide. For normal errors, a 90%
  // interval is 4.1 times as wide as their mean.
  for (const Backtest& each : {backtest("dolma.csv", 1e18, both), backtest("c4_all.csv", 3e19, both)})
    CHECK(each.width < 3 * each.high);
}

// The best of these runs on 1.5B unique tokens has 1.1B parameters, and those up to 3.9B come within 0.1
// nats.
TEST_CASE("no dozen of the C4 runs leads to a giant model", "[.coverage][backtest]") {
  const Observations all = testing::public_runs("c4_all.csv").observations();
  testing::Random random(24);
  for (const double most_flops : {3e19, 1e20, dw::unlimited}) {
    Observations pool;
    std::copy_if(all.begin(), all.end(), std::back_inserter(pool), [&](const dw::Observation& row) {
      return dw::training_flops(row.run) <= most_flops && row.loss < 6;
    });
    std::vector<double> sizes, ratios;
    for (int draw = 0; draw < 500; ++draw) {
      const dw::Run run = dw::safe_plan(dw::calibrate(dozen_of(pool, random)), dw::Budget{1e22, 1.5e9}).run;
      sizes.push_back(run.params), ratios.push_back(run.tokens / run.params);
    }
    WARN("up to " << most_flops << " FLOPs: sizes " << quantile(sizes, 0) << ", " << quantile(sizes, 0.5)
                  << ", " << quantile(sizes, 0.99) << ", " << quantile(sizes, 1)
                  << "; least tokens a parameter " << quantile(ratios, 0));
    CHECK(quantile(sizes, 1) < 6e9);
    CHECK(quantile(ratios, 0) > 2);
  }
}

TEST_CASE("the safe run under the recipes, beside a law fitted on the same recipe", "[search][backtest]") {
  using dw::presets::bounded_small;
  const auto regret = [](const char* name, const Observations& runs, auto fitter) {
    const dw::Score score = dw::score_on_corpora(runs, fitter, dw::main_corpora(runs));
    WARN(name << ": " << score);
    return score;
  };
  const auto recipes = [](const Observations&) { return dw::presets::recipes; };
  const auto fitted = [](const Observations& known) { return dw::fit_bounded(known); };
  const Observations c4 = testing::public_runs("c4_all.csv").observations();
  const Observations dolma = testing::public_runs("dolma.csv").observations();
  CHECK(regret("C4, fitted", c4, fitted).mean_regret < 0.01);
  const auto paper = [](const Observations&) { return dw::presets::muennighoff; };
  CHECK(regret("Dolma, fitted", dolma, fitted).mean_regret <
        regret("Dolma, the paper's law", dolma, paper).mean_regret);
  CHECK(regret("C4, recipes", c4, recipes).worst_regret < 0.25);
  CHECK(regret("Dolma, recipes", dolma, recipes).worst_regret < 0.25);
  // The presets saw those runs. Here the scored recipe's law is fitted without the scored corpus.
  const auto refitted = [](const dw::BoundedLaw& other) {
    return [other](const Observations& known) {
      return std::array{dw::fit_bounded(known).law, other, bounded_small};
    };
  };
  CHECK(regret("C4, recipes refitted", c4, refitted(bounded_dolma)).worst_regret < 0.25);
  CHECK(regret("Dolma, recipes refitted", dolma, refitted(bounded_c4)).worst_regret < 0.25);
}

TEST_CASE("no finished public run is taken as diverged", "[backtest]") {
  const Observations dolma = testing::public_runs("dolma.csv").observations();
  const Observations c4 = testing::public_runs("c4_all.csv").observations();
  const Observations chinchilla = testing::public_runs("chinchilla.csv").observations();
  CHECK(dw::calibrate(dolma, bounded_c4).outliers.empty());
  CHECK(dw::calibrate(c4, bounded_dolma).outliers.empty());
  CHECK(dw::calibrate(chinchilla).outliers.empty());
}

TEST_CASE("chosen pilots leave the likeliest law half the regret of a plain grid", "[.coverage][backtest]") {
  testing::Random random(22);
  double all_chosen = 0;
  double all_grid = 0;
  for (const dw::Budget& budget :
       {dw::Budget{1e21, 1e9}, dw::Budget{1e22, 25e9}, dw::Budget{1e23, 1e11}, dw::Budget{1e22, 1e12}}) {
    constexpr int trials = 100;
    const double flops = budget.flops / 100;
    const std::vector<dw::Run> designs[] = {dw::next_pilots(dw::calibrate({}), budget, flops, 12),
                                            plain_grid(flops)};
    double safe[2] = {};
    double likeliest[2] = {};
    for (int trial = 0; trial < trials; ++trial) {
      const dw::BoundedLaw truth = random.bounded_law();
      const double best = dw::plan(truth, budget).loss;
      for (std::size_t i = 0; i < 2; ++i) {
        const auto known = dw::calibrate(measured(truth, designs[i], random, 0.01));
        safe[i] += (dw::loss(truth, dw::safe_plan(known, budget, 0).run) - best) / trials;
        likeliest[i] += (dw::loss(truth, dw::plan(known.law, budget).run) - best) / trials;
      }
    }
    WARN(budget.flops << " FLOPs, " << budget.unique_tokens << " tokens: safe plan " << safe[0] << " against "
                      << safe[1] << "; likeliest " << likeliest[0] << " against " << likeliest[1]);
    CHECK(safe[0] < safe[1]);  // the safe plan also pays for its caution, whichever pilots it has
    all_chosen += likeliest[0], all_grid += likeliest[1];
  }
  CHECK(all_chosen < all_grid / 2);
}

TEST_CASE("a free fit's 90% intervals hold with 12 runs", "[.coverage][backtest]") {
  static constexpr int trials = 400;
  constexpr dw::Budget budget{1e21, 5e9};
  testing::Random random(23);
  const auto check = [&](const auto& truth) {
    using Law = std::decay_t<decltype(truth)>;
    const auto params = [&](const Law& law) { return dw::plan(law, budget).run.params; };
    const auto loss = [&](const Law& law) { return dw::plan(law, budget).loss; };
    const auto covers = [](const dw::Interval& range, double value) {
      return range.low <= value && value <= range.high ? 1.0 / trials : 0;
    };
    double covered[3] = {};
    for (int trial = 0; trial < trials; ++trial) {
      std::vector<dw::Run> design(12);
      for (dw::Run& run : design) {
        const double unique = random.scale(1e8, 1e11);
        run = {random.scale(1e7, 1e10), unique, random.chance(0.75) ? unique * random.scale(1, 100) : unique};
      }
      const Observations runs = measured(truth, design, random, 0.01);
      const auto resampled = dw::bootstrap(runs, dw::fit_law<Law>(runs), 200);
      covered[0] += covers(dw::interval(resampled, "alpha"), dw::presets::muennighoff.chinchilla.alpha);
      covered[1] += covers(dw::interval(resampled, params), params(truth));
      covered[2] += covers(dw::interval(resampled, loss), loss(truth));
    }
    WARN("covered: alpha " << covered[0] << ", plan's size " << covered[1] << ", plan's loss " << covered[2]);
    for (const double share : covered) CHECK(share >= 0.87);
  };
  check(dw::presets::muennighoff.chinchilla);
  check(dw::presets::muennighoff);
  check(dw::OverfitLaw{dw::presets::muennighoff.chinchilla, 0.003});
}
