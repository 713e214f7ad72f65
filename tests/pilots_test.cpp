#include <datawall/pilots.hpp>

#include "support/checks.hpp"
#include "support/own_laws.hpp"
#include "support/pilots.hpp"

namespace {

using testing::measured;
using testing::Observations;
using Indices = std::vector<std::size_t>;
using dw::presets::bounded_c4;
using dw::presets::bounded_dolma;
using dw::presets::lovelace_c4;

/// Four sizes, at 1, 8 and 64 epochs of two corpora in turn.
std::vector<dw::Run> sweep(double small = 2e8, double large = 1e9) {
  std::vector<dw::Run> runs;
  for (const double params : {3e7, 1e8, 3e8, 1e9}) {
    for (const double epochs : {1, 8, 64}) {
      const double unique = runs.size() % 2 == 0 ? small : large;
      runs.push_back({params, unique, unique * epochs});
    }
  }
  return runs;
}

/// Nearly 20 tokens a parameter.
std::vector<dw::Run> ladder() {
  std::vector<dw::Run> runs;
  for (int i = 0; i < 10; ++i) {
    const double params = 3e7 * std::pow(1.6, i);
    runs.push_back({params, dw::unlimited, params * (19.5 + i % 3 * 0.5)});
  }
  return runs;
}

bool within_twice(double got, double wanted) { return got > wanted / 2 && got < wanted * 2; }

}  // namespace

TEST_CASE("a sweep of two corpora does not lead to endless epochs") {
  testing::Random random(1);
  for (int i = 0; i < 10; ++i) {
    const auto known = dw::calibrate(measured(lovelace_c4, sweep(), random));
    CHECK(known.converged);
    CHECK(known.outliers.empty());
    CHECK(known.basis.ratio > 0.5);
    CHECK(known.basis.repetition > 0.5);
    CHECK(dw::loss(lovelace_c4, dw::safe_plan(known, dw::Budget{1e22, 1e9}).run) < 3.05);
  }
}

TEST_CASE("a ladder at one ratio leaves the ratio to the presets, and free fits say so") {
  testing::Random random(2);
  constexpr dw::Budget budget{1e23, 1e14};
  for (int i = 0; i < 5; ++i) {
    const Observations runs = measured(dw::presets::besiroglu, ladder(), random);
    const auto known = dw::calibrate(runs);
    CHECK(known.basis.scaling > 0.5);
    CHECK(known.basis.ratio < 0.2);
    CHECK(known.basis.repetition == 0);
    CHECK(within_twice(dw::safe_plan(known, budget).run.params,
                       dw::plan(dw::presets::besiroglu, budget).run.params));
    const auto fit = dw::fit_chinchilla(runs);
    CHECK(fit.one_ratio);
    CHECK(!fit.unidentified.empty());
    CHECK(dw::to_string(fit).find("one ratio") != std::string::npos);
  }
  CHECK(!dw::fit_chinchilla(measured(dw::presets::besiroglu, sweep(), random)).one_ratio);
}

TEST_CASE("doubt about harm does not lower a forecast") {
  testing::Random random(4);
  const auto known = dw::calibrate(measured(dw::presets::besiroglu, ladder(), random));
  for (const double epochs : {16, 64, 256}) {
    const dw::Run run{3e9, 1e9, epochs * 1e9};
    const dw::Interval fresh = dw::forecast(known, run.with_unique_tokens(dw::unlimited));
    const dw::Interval repeated = dw::forecast(known, run);
    CHECK(repeated.low >= fresh.low);  // repeats can do no better than fresh tokens
    CHECK(repeated.high > fresh.high);
  }
}

TEST_CASE("a loss that is too low to be real is set aside") {
  testing::Random random(5);
  for (const auto& design : {sweep(4e9, 16e9), ladder()}) {
    for (std::size_t i = 0; i < design.size(); ++i) {
      CAPTURE(design.size(), i);
      Observations runs = measured(lovelace_c4, design, random);
      runs[i].loss = i % 2 == 0 ? 0.001 : 0.4;
      const auto known = dw::calibrate(runs);
      CHECK(known.outliers == Indices{i});
      runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(i));
      CHECK(dw::definition(known.law) == dw::definition(dw::calibrate(runs).law));
    }
  }
}

TEST_CASE("a diverged run is set aside, wherever it is") {
  testing::Random random(3);
  constexpr dw::Budget budget{1e22, 25e9};
  for (const auto& design : {sweep(4e9, 16e9), ladder()}) {
    for (std::size_t i = 0; i < design.size(); ++i) {
      for (const double loss : {7.0, 10.8}) {
        CAPTURE(design.size(), i, loss);
        Observations runs = measured(lovelace_c4, design, random);
        runs[i].loss = loss;
        const auto known = dw::calibrate(runs);
        CHECK(known.outliers == Indices{i});
        CHECK(known.runs.size() == runs.size() - 1);
        CHECK(
            within_twice(dw::safe_plan(known, budget).run.params, dw::plan(lovelace_c4, budget).run.params));
      }
    }
  }
  Observations runs = measured(lovelace_c4, sweep(1e9, 4e9), random);
  runs[11].loss = 10.8;
  CHECK(dw::fit_overfit(runs).outliers == Indices{11});
  runs[3].loss = 9;
  CHECK(dw::calibrate(runs).outliers == Indices{3, 11});
}

TEST_CASE("healthy runs are kept, however many larger ones diverged", "[search]") {
  testing::Random random(10);
  for (int trial = 0; trial < 200; ++trial) {
    const auto count = static_cast<std::size_t>(random.uniform(2, 9));
    const auto healthy = static_cast<std::size_t>(random.uniform(1, static_cast<double>(count)));
    std::vector<dw::Run> design;
    for (double params = random.scale(5e7, 2e8); design.size() < count; params *= random.uniform(1.4, 3))
      design.push_back({params, dw::unlimited, 20 * params});
    Observations runs = trial % 2 == 0 ? measured(dw::presets::besiroglu, design, random)
                                       : measured(bounded_dolma, design, random);
    const bool is_stuck = random.chance(0.3);  // at the loss of a uniform guess
    Indices diverged;
    for (std::size_t i = healthy; i < count; ++i) {
      runs[i].loss = is_stuck ? 10.8 : random.uniform(1.6 * runs[0].loss, 11);
      diverged.push_back(i);
    }
    CAPTURE(trial, runs[0].loss, runs.back().loss);
    CHECK(dw::calibrate(runs).outliers == diverged);
  }
}

TEST_CASE("a mistyped loss in the smallest run is not blamed on the others") {
  testing::Random random(11);
  for (std::size_t count = 3; count <= 10; ++count) {
    for (const double factor : {0.001, 0.1, 0.35}) {
      if (factor > 0.2 && count < 6) continue;  // a few runs at three times its loss may well have diverged
      std::vector<dw::Run> design = ladder();
      design.resize(count);
      Observations runs = measured(dw::presets::besiroglu, design, random);
      runs[0].loss *= factor;
      CAPTURE(count, factor);
      CHECK(dw::calibrate(runs).outliers == Indices{0});
    }
  }
}

TEST_CASE("forecasts hold for text with a low floor, and for tiny pilots", "[search]") {
  testing::Random random(12);
  for (const double least_floor : {0.3, 0.7}) {
    for (const double smallest : {1e6, 1e7}) {
      std::vector<dw::Run> design;
      for (const double size : {1, 3, 10, 30}) {
        for (const double ratio : {5, 20, 80})
          design.push_back({size * smallest, dw::unlimited, size * smallest * ratio});
      }
      int covered = 0;
      int narrow = 0;
      for (int trial = 0; trial < 100; ++trial) {
        const double alpha = random.uniform(0.28, 0.4);
        const double scale = random.scale(0.1, 0.5);
        const dw::Chinchilla truth{random.uniform(least_floor, 2 * least_floor),
                                   scale * 0.8 * std::pow(1e8, alpha), scale * 0.7 * std::pow(2e9, alpha),
                                   alpha, alpha};
        const double params = smallest * random.scale(100, 1000);
        const dw::Run run{params, dw::unlimited, 20 * params};
        const dw::Interval range = dw::forecast(dw::calibrate(measured(truth, design, random)), run);
        covered += range.low <= dw::loss(truth, run) && dw::loss(truth, run) <= range.high ? 1 : 0;
        narrow += range.high < 1.5 * range.low ? 1 : 0;
      }
      WARN("floor from " << least_floor << ", pilots from " << smallest << ": covered " << covered
                         << ", narrow " << narrow);
      CHECK(covered >= 85);  // a true 90% gives that 24 times in 25
      CHECK(narrow >= 85);
    }
  }
}

TEST_CASE("a safe plan's loss lies within its forecast", "[search]") {
  testing::Random random(13);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<dw::Run> design = trial % 2 == 0 ? sweep() : ladder();
    design.resize(static_cast<std::size_t>(random.uniform(0, 11)));
    const auto known = dw::calibrate(measured(random.bounded_law(), design, random));
    const dw::Plan plan = dw::safe_plan(known, dw::Budget{random.scale(1e19, 1e24), random.scale(1e8, 1e13)});
    const dw::Interval range = dw::forecast(known, plan.run);
    CHECK(range.low <= plan.loss);
    CHECK(plan.loss <= range.high);
  }
}

TEST_CASE("runs that really overfit are kept") {
  testing::Random random(4);
  dw::BoundedLaw harsh = bounded_dolma;
  harsh.harm *= 3, harsh.data_decay /= 2;
  for (const auto& truth : {bounded_c4, bounded_dolma, harsh}) {
    CHECK(dw::calibrate(measured(truth, sweep(), random)).outliers.empty());
    std::vector<dw::Run> one_repeats = ladder();
    one_repeats.push_back({3e8, 2e8, 64 * 2e8});
    CHECK(dw::calibrate(measured(truth, one_repeats, random)).outliers.empty());
  }
}

TEST_CASE("one run, one size or none is enough to calibrate") {
  constexpr dw::Budget budget{1e22, 25e9};
  const dw::Run run{1e8, 2e9, 2e9};
  const Observations one{{run, 3.6}};
  const Observations one_size{{run, 3.6}, {{1e8, 8e9, 8e9}, 3.3}, {{1e8, 3e10, 3e10}, 3.15}};
  for (const Observations& runs : {Observations{}, one, one_size}) {
    const auto known = dw::calibrate(runs);
    const dw::Plan plan = dw::safe_plan(known, budget);
    CAPTURE(runs.size(), plan);
    CHECK(within_twice(plan.run.params, 7e9));
    CHECK(within_twice(plan.epochs, 5));
    CHECK(known.converged);
    CHECK(known.outliers.empty());
    CHECK(known.basis.repetition == 0);
  }
  const auto known = dw::calibrate(one);
  CHECK_NEAR(dw::loss(known.law, run), 3.6, 1e-3);
  CHECK(known.basis.scaling < 0.2);
  CHECK(known.basis.ratio < 0.2);
}

TEST_CASE("a calibration is the same in any order, and alike in any unit") {
  testing::Random random(5);
  Observations runs = measured(bounded_dolma, sweep(), random);
  runs[0].loss = 30;
  const auto first = dw::calibrate(runs);
  std::reverse(runs.begin(), runs.end());
  const auto second = dw::calibrate(runs);
  CHECK(first.outliers == Indices{0});
  CHECK(second.outliers == Indices{11});
  for (std::size_t i = 0; i < first.laws.size(); ++i)
    CHECK(dw::definition(first.laws[i]) == dw::definition(second.laws[i]));
  const dw::Run large{3e9, 3e10, 6e10};
  for (const double unit : {0.01, 0.3, 0.8, 1.2, 1 / std::log(2.0), 1000.0}) {
    Observations scaled = runs;
    for (auto& row : scaled) row.loss *= unit;
    const auto known = dw::calibrate(scaled);
    CAPTURE(unit);
    CHECK(known.outliers == Indices{11});
    CHECK_NEAR(known.unit, unit, 0.25);
    CHECK_NEAR(dw::loss(known.law, large) / unit, dw::loss(bounded_dolma, large), 0.05);
  }
}

TEST_CASE("with many runs, a calibration reaches the free fit") {
  testing::Random random(6);
  const dw::BoundedLaw truth{1.2, 7, 0.1, 0.3, 0.28, 2, 0.2, 40, 0.8, 0.8, 1.6};
  std::vector<dw::Run> design(4000);
  for (dw::Run& run : design) {
    const double unique = random.scale(1e8, 1e11);
    run = {random.scale(1e7, 1e10), unique, unique * random.scale(1, 100)};
  }
  const Observations runs = measured(truth, design, random);
  const auto known = dw::calibrate(runs);
  const auto free = dw::fit_from(runs, truth);
  CHECK(known.outliers.empty());
  CHECK_NEAR(known.noise, 0.005, 0.1);
  for (std::size_t i = 0; i < 20; ++i)
    CHECK_NEAR(dw::loss(known.law, design[i]), dw::loss(free.law, design[i]), 1e-3);
}

TEST_CASE("any law can be calibrated from an anchor") {
  testing::Random random(7);
  const dw::Run large{3e9, 3e10, 6e10};
  const own::Fading<> truth{1.7, 600, 1800, 0.36, 0.36, 0.02};
  Observations runs = measured(truth, sweep(), random);
  for (auto& row : runs) row.loss *= 10;
  const auto known = dw::calibrate(runs, own::fading);
  const dw::Interval range = dw::forecast(known, large);
  CHECK(range.low < 10 * dw::loss(truth, large));
  CHECK(10 * dw::loss(truth, large) < range.high);
  CHECK(range.high < 1.2 * range.low);
  CHECK(dw::next_pilots(known, dw::Budget{1e22, 25e9}, 1e19, 3).size() == 3);
  const auto held =
      dw::calibrate(measured(lovelace_c4, ladder(), random), dw::presets::muennighoff_data_only);
  CHECK(held.law.param_decay == dw::no_decay);
}

TEST_CASE("a forecast widens with its level and with distance") {
  testing::Random random(8);
  const auto known = dw::calibrate(measured(bounded_c4, ladder(), random));
  const auto width = [&](double params, double epochs, double level = 0.9) {
    const dw::Interval range = dw::forecast(known, {params, 20 * params / epochs, 20 * params}, level);
    return range.high / range.low;
  };
  CHECK(width(1e9, 1, 0.5) < width(1e9, 1));
  CHECK(width(1e9, 1) < width(1e11, 1));
  CHECK(width(1e9, 1) < width(1e9, 30));
}

TEST_CASE("with no runs, the evidence is that of the anchors") {
  using namespace dw::presets;
  CHECK(dw::calibrate(Observations{}, bounded_dolma).evidence.params == 6e8);
  CHECK(dw::calibrate(Observations{}, std::array{bounded_dolma, bounded_c4}).evidence.params == 8.67e9);
  dw::BoundedLaw own = bounded_c4;
  own.E = 2;
  const auto known = dw::calibrate(Observations{}, own);
  const dw::Run run{1e9, 1e10, 2e10};
  CHECK(known.evidence.flops == 0);
  CHECK_REFUSED(dw::extrapolation(known, run), "evidence");
  CHECK(dw::forecast(known, run).high > dw::loss(own, run));
}

TEST_CASE("pilots are large enough to train, and keep to their budget, the corpus and the limits") {
  testing::Random random(14);
  const auto known = dw::calibrate({});
  constexpr double least = 6 * 5e7 * 2.5e8;
  for (int trial = 0; trial < 30; ++trial) {
    const auto budget = dw::Budget{random.scale(1e20, 1e24), random.scale(3e8, 1e13)}
                            .with_max_epochs(random.scale(1, 100))
                            .with_max_params(random.scale(1e8, 1e11));
    const double flops = trial == 0 ? least : random.scale(least, trial % 2 == 0 ? 20 * least : 1e23);
    const double count = std::floor(random.uniform(1, 13));
    const std::vector<dw::Run> pilots = dw::next_pilots(known, budget, flops, std::lround(count));
    CAPTURE(trial, flops, count);
    double cost = 0;
    for (const dw::Run& run : pilots) {
      cost += dw::training_flops(run);
      CHECK((run.params >= 5e7 && run.params <= budget.max_params));
      CHECK((run.tokens >= 2.5e8 && run.tokens <= budget.max_epochs * run.unique_tokens));
      CHECK(run.unique_tokens <= budget.unique_tokens);
    }
    CHECK(static_cast<double>(pilots.size()) == std::min(count, std::floor(flops / least)));
    CHECK(cost <= flops);
  }
  CHECK_REFUSED(dw::next_pilots(known, dw::Budget{1e22, 1e9}, 7e16, 4), "pays for no pilot");
}

TEST_CASE("a pilot need not be larger than the run that it is for") {
  const auto known = dw::calibrate({});
  const dw::Budget budget{1e16, 1e9};
  const dw::Run planned = dw::plan(known.law, budget).run;
  REQUIRE(planned.params < 5e7);
  const dw::Run pilot = dw::next_pilots(known, budget, 1e16, 1).at(0);
  CHECK(pilot.params > 0.99 * planned.params);
  CHECK(dw::training_flops(pilot) <= 1e16);
}

TEST_CASE("bad input to a calibration is refused") {
  const dw::Run run{1e8, 1e9, 1e9};
  const Observations one{{run, 4}};
  const auto known = dw::calibrate(one);
  CHECK_REFUSED(dw::calibrate(Observations{{run, 4}, {run, -1}}), "not -1 (at index 1)");
  CHECK_REFUSED(dw::calibrate(one, std::vector<dw::BoundedLaw>{}), "at least one law");
  dw::BoundedLaw flat = bounded_c4;
  flat.M = 0;
  CHECK_REFUSED(dw::calibrate(one, flat), "M must be");
  CHECK_REFUSED(dw::forecast(known, run, 90), "level must be");
  CHECK_REFUSED(dw::forecast(known, dw::Run{}), "params must be");
  CHECK_REFUSED(dw::forecast(dw::Calibration<>{}, run), "is empty");
  CHECK_REFUSED(dw::next_pilots(known, dw::Budget{1e22, 1e9}, 1e19, 0), "count must be");
  CHECK_REFUSED(dw::next_pilots(known, dw::Budget{1e22, 1e9}, -1, 4), "pilot_flops must be");
}

TEST_CASE("an interval on a limit says so") {
  testing::Random random(9);
  const Observations runs = measured(dw::presets::besiroglu, sweep(), random);
  const auto resampled = dw::bootstrap(runs, dw::fit_chinchilla(runs), 20);
  const dw::Interval size = dw::interval(resampled, [](const dw::Chinchilla& law) {
    return dw::plan(law, dw::Budget{1e22, 1e12}.with_max_params(1e8)).run.params;
  });
  CHECK(size.pinned);
  CHECK(dw::to_string(size).find("limit") != std::string::npos);
  CHECK(!dw::interval(resampled, "alpha").pinned);
}
