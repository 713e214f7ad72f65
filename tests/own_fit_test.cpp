// Fits of a law of the user's own, with their uncertainty and scores.
#include <datawall/fit.hpp>
#include <datawall/presets.hpp>

#include "support/checks.hpp"
#include "support/own_laws.hpp"
#include "support/paths.hpp"
#include "support/random.hpp"

namespace {

using own::fading;
using own::harm;
using Observations = std::vector<dw::Observation>;

/// Sixty runs, each off by up to a share `noise`.
template <class Law>
Observations simulated(const Law& law, double noise = 0) {
  testing::Random random(12);
  Observations runs;
  for (const double params : {2e7, 8e7, 3e8, 1.2e9}) {
    for (const double unique : {2e8, 1e9, 5e9}) {
      for (const double epochs : {0.5, 2.0, 4.0, 12.0, 32.0}) {
        const double loss = own::typed_loss(law, params, unique, epochs * unique);
        runs.push_back({{params, unique, epochs * unique}, loss * random.uniform(1 - noise, 1 + noise)});
      }
    }
  }
  return runs;
}

template <class Law>
std::vector<double> values_of(Law law) {
  std::vector<double> values;
  law.constants([&](const char*, double value, double, double) { values.push_back(value); });
  return values;
}

template <class Law>
double objective_of(const Law& law, const Observations& runs) {
  long double sum = 0;
  for (const auto& [run, loss] : runs) {
    const long double miss =
        std::abs(std::log(own::exact_loss(law, run.params, run.unique_tokens, run.tokens) / loss));
    sum += miss <= 1e-3 ? miss * miss / 2 : 1e-3 * (miss - 0.5e-3);
  }
  return static_cast<double>(sum);
}

template <class Law>
void check_recovered(const dw::Fit<Law>& fit, const Law& truth) {
  CHECK(fit.converged);
  CHECK(fit.unidentified.empty());
  CHECK(fit.objective < 1e-14);
  const std::vector<double> expected = values_of(truth);
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK_NEAR(values_of(fit.law)[i], expected[i], 1e-5);
}

}  // namespace

TEST_CASE("exact runs give back an own law, with no starting guess", "[search]") {
  check_recovered(dw::fit_law<own::Joint<>>(simulated(own::joint)), own::joint);
  check_recovered(dw::fit_law<own::Fading<>>(simulated(fading)), fading);
  check_recovered(dw::fit_law<own::Harm<>>(simulated(harm)), harm);
}

TEST_CASE("a fit of an own law ends at a minimum of the published objective, on every path") {
  const Observations runs = simulated(harm, 0.01);
  testing::on_every_path([&](const char* path) {
    CAPTURE(path);
    const auto fit = dw::fit_from(runs, own::Harm<>{1.5, 400, 3000, 0.3, 0.4, 3e-3});
    CHECK_NEAR(fit.objective, objective_of(fit.law, runs), 1e-10);
    CHECK(fit.converged);
    CHECK(fit.objective < objective_of(harm, runs));
    CHECK(fit.r_squared > 0.99);
    for (const double factor : {0.9999, 1.0001}) {
      own::Harm<> moved = fit.law;
      moved.constants([&](const char* name, double& value, double, double) {
        CAPTURE(name, factor);
        const double kept = std::exchange(value, value * factor);
        CHECK(objective_of(moved, runs) > fit.objective);
        value = kept;
      });
    }
  });
}

TEST_CASE("a formula too long to record is still fitted") {
  check_recovered(dw::fit_from(simulated(own::lengthy), own::Lengthy<>{300, 2e8, 0.27}), own::lengthy);
}

TEST_CASE("constants are held by name") {
  const Observations runs = simulated(fading);
  const auto wrong = dw::fit_from(runs, fading, dw::FitOptions{}.hold("k", 0.02).hold("E", 1.7));
  CHECK(wrong.law.k == 0.02);
  CHECK(wrong.law.E == 1.7);
  CHECK(wrong.objective > 1e-6);
  CHECK_THAT(dw::to_string(wrong), Catch::Matchers::ContainsSubstring("k (held)"));
  check_recovered(dw::fit_law<own::Fading<>>(runs, dw::FitOptions{}.hold("k", 0.015)), fading);
  CHECK(dw::fit_from(runs, dw::presets::besiroglu, dw::FitOptions{}.hold("E", 1.7)).law.E == 1.7);
  CHECK_REFUSED(dw::fit_from(runs, fading, dw::FitOptions{}.hold("P", 1)), "is not one of this law's");
  CHECK_REFUSED(dw::fit_from(runs, fading, dw::FitOptions{}.hold("k", std::nan(""))), "k must be finite");
}

TEST_CASE("runs that cannot determine an own law are named or refused") {
  Observations runs = simulated(fading);
  for (auto& [run, loss] : runs) {
    run.unique_tokens = run.tokens;
    loss = own::typed_loss(fading, run.params, run.tokens, run.tokens);
  }
  CHECK(dw::fit_from(runs, fading).unidentified == std::vector<std::string>{"k"});
  runs.resize(5);
  CHECK_REFUSED(dw::fit_law<own::Fading<>>(runs), "too few model sizes");
}

TEST_CASE("an own law has intervals for its constants and its plans") {
  const Observations runs = simulated(harm, 0.005);
  const auto resampled = dw::bootstrap(runs, dw::fit_from(runs, harm), 60);
  const dw::Interval named = dw::interval(resampled, "P", 0.99);
  CHECK(named.low < harm.P);
  CHECK(harm.P < named.high);
  CHECK(named.high < 1.5 * named.low);
  CHECK(named.high == dw::interval(
                          resampled, [](const own::Harm<>& law) { return law.P; }, 0.99)
                          .high);
  const auto epochs = [](const own::Harm<>& law) { return dw::plan(law, dw::Budget{1e21, 1e9}).epochs; };
  const dw::Interval planned = dw::interval(resampled, epochs);
  CHECK(planned.low < planned.high);
  CHECK(near(planned.estimate, epochs(harm), 0.1));
  CHECK_THAT(dw::to_string(resampled), Catch::Matchers::ContainsSubstring("\nP "));
  CHECK_REFUSED(dw::interval(resampled, "k"), "is not one of this law's");
}

TEST_CASE("a bootstrap takes the fitted runs in any order, and no others") {
  Observations runs = simulated(harm, 0.005);
  const auto fit = dw::fit_from(runs, harm);
  const double first = dw::bootstrap(runs, fit, 2).laws[0].P;
  std::reverse(runs.begin(), runs.end());
  CHECK(dw::bootstrap(runs, fit, 2).laws[0].P == first);
  const auto check_refused = [&](auto change) {
    Observations others = runs;
    change(others);
    CHECK_REFUSED(dw::bootstrap(others, fit, 2), "not the runs that were fitted");
  };
  check_refused([](Observations& rows) { rows[7].loss *= 1.0001; });
  check_refused([](Observations& rows) { rows[7].run.params *= 2; });
  check_refused([](Observations& rows) { std::swap(rows[7].loss, rows[8].loss); });
}

TEST_CASE("the scores take an own law or its fit, and favour the true shape") {
  const Observations runs = simulated(harm);
  const std::vector<double> corpora = dw::main_corpora(runs);
  const auto right = [](const Observations& known) { return dw::fit_from(known, harm); };
  const dw::Score score = dw::score_on_corpora(runs, right, corpora);
  CHECK(score.runs == 60);
  CHECK(score.mean_error < 1e-6);
  CHECK(score.worst_regret == 0);
  CHECK(dw::score_on_large_models(runs, right, 1e9).mean_error < 1e-6);
  const dw::Score wrong = dw::score_on_corpora(
      runs, [](const Observations&) { return fading; }, corpora);
  CHECK(wrong.mean_error > 0.01);
  CHECK(wrong.worst_regret > 0.1);
}
