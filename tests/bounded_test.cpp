// The bounded law: its presets, its scores on runs that the fit has not seen, and the reach of its evidence.
#include <datawall/fit.hpp>
#include <datawall/presets.hpp>
#include <set>

#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace {

using namespace dw::presets;
using Observations = std::vector<dw::Observation>;

Observations runs_of(const std::string& name) { return testing::public_runs(name).observations(); }

const auto fitter = [](const Observations& known) { return dw::fit_bounded(known); };

std::vector<double> all_corpora(const Observations& runs) {
  std::set<double> corpora;
  for (const dw::Observation& row : runs) corpora.insert(row.run.unique_tokens);
  return {corpora.begin(), corpora.end()};
}

void check_same(const dw::Evidence& stated, const Observations& runs) {
  const dw::Evidence found = dw::evidence_of(runs);
  for (const auto field :
       {&dw::Evidence::params, &dw::Evidence::unique_tokens, &dw::Evidence::repeated_unique_tokens,
        &dw::Evidence::epochs, &dw::Evidence::flops})
    CHECK(std::abs(stated.*field - found.*field) <= 5e-4 * (found.*field));
}

}  // namespace

TEST_CASE("each bounded preset is the fit of its public runs", "[search]") {
  const auto check = [](const dw::BoundedLaw& preset, const Observations& runs, double objective) {
    const auto fit = dw::fit_bounded(dw::averaged(runs));
    CHECK(fit.converged);
    CHECK(fit.unidentified.empty());
    CHECK_NEAR(fit.objective, objective, 1e-7);  // from a separate fitter, confirmed by SciPy
    for (std::size_t i = 0; i < 11; ++i)
      CHECK_NEAR(dw::detail::point_of(preset)[i], dw::detail::point_of(fit.law)[i], 1e-5);
  };
  check(bounded_c4, runs_of("c4_all.csv"), 0.0043776079);
  check(bounded_dolma, runs_of("dolma.csv"), 0.0024557521);
}

TEST_CASE("the bounded law predicts held-out C4 runs", "[search]") {
  const Observations runs = runs_of("c4_all.csv");
  const dw::Score score = dw::score_on_corpora(runs, fitter, dw::main_corpora(runs));
  CHECK(score.mean_error < 0.15);
  CHECK(score.mean_regret < 0.015);
  CHECK(score.worst_regret < 0.2);
  CHECK(dw::score_on_large_models(runs, fitter, 2e9).mean_error < 0.2);

  // SLDBench's split
  Observations known = runs_of("c4_paper_fit.csv");
  const auto is_small = [](const dw::Observation& row) {
    return row.run.params < 4.2e9 && row.run.tokens < 6e11;
  };
  const auto first_large = std::stable_partition(known.begin(), known.end(), is_small);
  const dw::BoundedLaw law = fitter({known.begin(), first_large}).law;
  std::vector<double> predicted;
  std::vector<double> observed;
  for (auto row = first_large; row != known.end(); ++row)
    predicted.push_back(dw::loss(law, row->run)), observed.push_back(row->loss);
  CHECK(observed.size() == 21);
  CHECK(dw::r_squared(predicted, observed) > 0.992);
}

TEST_CASE("the recipes are safe on each Dolma corpus, with that corpus left out of their fit", "[search]") {
  const Observations runs = runs_of("dolma.csv");
  const auto both = [](const Observations& known) { return std::array{bounded_c4, fitter(known).law}; };
  CHECK(dw::score_on_corpora(runs, both, all_corpora(runs)).worst_regret < 0.3);
  CHECK(dw::score_on_corpora(
            runs, [](const Observations&) { return bounded_c4; }, all_corpora(runs))
            .worst_regret > 2);
}

TEST_CASE("the presets advise a sane ratio on fresh data, and are bounded") {
  testing::Random random(41);
  for (const dw::BoundedLaw& law : recipes) {
    for (const double flops : {5.8e23, 3.8e25}) {
      const dw::Run run = dw::plan(law, dw::Budget{flops, dw::unlimited}.with_min_tokens_per_param(0)).run;
      CHECK(run.tokens > 12 * run.params);
      CHECK(run.tokens < 80 * run.params);
    }
    CHECK(law.E + law.M < 14);
    for (int i = 0; i < 2000; ++i) {
      const double loss = dw::loss(law, random.run(100, 1e-50, 1e50));
      CHECK(loss >= law.E * (1 - 1e-14));
      CHECK(loss <= law.E + law.M);
    }
  }
}

TEST_CASE("each preset's evidence is the range of its public runs") {
  check_same(dw::preset_evidence(bounded_c4), runs_of("c4_all.csv"));
  check_same(dw::preset_evidence(bounded_dolma), runs_of("dolma.csv"));
  check_same(dw::preset_evidence(muennighoff), runs_of("c4_paper_fit.csv"));
  check_same(dw::preset_evidence(besiroglu), runs_of("chinchilla.csv"));
}

TEST_CASE("extrapolation is the factor beyond the measured runs") {
  constexpr std::array runs{dw::Observation{{1e8, 1e9, 8e9}, 3}, dw::Observation{{4e8, 1e11, 4e9}, 3}};
  constexpr dw::Extrapolation beyond = dw::extrapolation(dw::evidence_of(runs), dw::Run{1.2e9, 5e9, 8e10});
  CHECK_TWICE(beyond.params == 3);
  CHECK_TWICE(beyond.corpus == 5);
  CHECK_TWICE(beyond.epochs == 2);
  CHECK_TWICE(near(beyond.flops, 60, 1e-15));
  CHECK(dw::to_string(beyond) ==
        "beyond the measured runs by 3.0× in size, 5.0× in corpus, 2.0× in epochs, 60× in compute");
  CHECK_TWICE(dw::extrapolation(dw::evidence_of(runs), dw::Run{1e8, dw::unlimited, 8e9}).corpus == 2);
  CHECK(dw::to_string(dw::extrapolation(bounded_c4, runs[0].run)) == "not beyond the measured runs");
  CHECK_TWICE(dw::extrapolation(bounded_dolma, dw::Run{6e9, 1e9, 1e9}).params == 10);
  const auto fit = dw::fit_from(runs, hoffmann, dw::FitOptions{}.hold(hoffmann));
  CHECK(dw::extrapolation(fit, dw::Run{8e8, 1e9, 1e9}).params == 2);
}

TEST_CASE("a pull holds a constant that the runs cannot tell, and yields to runs that can") {
  Observations runs;
  for (const double tokens : {1e9, 3e9, 1e10, 3e10, 1e11, 3e11})
    runs.push_back({{1e9, tokens, tokens}, dw::loss(hoffmann, dw::Run{1e9, tokens, tokens})});
  const auto fit = dw::fit_chinchilla(
      runs, dw::FitOptions{}.pull("A", 500, 1).pull("alpha", 0.3, 0.2).pull("beta", 0.5, 10));
  CHECK(near(fit.law.A, 500, 1e-4));
  CHECK(near(fit.law.alpha, 0.3, 1e-4));
  CHECK(near(fit.law.beta, hoffmann.beta, 0.01));
  CHECK_REFUSED(dw::fit_chinchilla(runs, dw::FitOptions{}.pull("A", 500, 0)),
                "a pull needs a centre and a width");
}
