#include <datawall/fit.hpp>
#include <datawall/presets.hpp>

#include "support/checks.hpp"
#include "support/oracle.hpp"
#include "support/paths.hpp"
#include "support/random.hpp"

namespace {

using dw::Constant;
using Observations = std::vector<dw::Observation>;
using Names = std::vector<std::string>;
constexpr auto paper = dw::presets::muennighoff;
constexpr auto lovelace = dw::presets::lovelace_c4;
constexpr dw::Chinchilla base = paper.chinchilla;

Observations runs_of(const std::string& name) { return testing::public_runs(name).observations(); }

template <class Law>
double objective(const Law& law, const Observations& runs) {
  oracle::Wide sum = 0;
  for (const auto& [run, loss] : runs) {
    const oracle::Wide r =
        std::abs(std::log(oracle::loss(law, run.params, run.unique_tokens, run.tokens) / loss));
    sum += r <= 1e-3L ? r * r / 2 : 1e-3L * (r - 0.5e-3L);
  }
  return static_cast<double>(sum);
}

/// `published` is the lowest that a many-start SciPy search found, rounded to the digits given.
template <class Law>
void check_reaches(const dw::Fit<Law>& fit, const Observations& runs, double published,
                   double last_digit = 1e-10) {
  CHECK(fit.converged);
  CHECK_NEAR(fit.objective, objective(fit.law, runs), 1e-11);
  CHECK(fit.objective <= published + last_digit / 2);
}

template <class Law>
Observations simulated(const Law& law, testing::Random& random, int count, double noise) {
  Observations runs;
  for (int i = 0; i < count; ++i) {
    const double unique = random.scale(1e8, 1e11);
    const bool repeats = !std::is_same_v<Law, dw::Chinchilla> && random.chance(0.75);
    const dw::Run run{random.scale(1e7, 1e10), unique, repeats ? unique * random.scale(1, 100) : unique};
    const double error = noise * (random.uniform(-1, 1) + random.uniform(-1, 1) + random.uniform(-1, 1));
    runs.push_back({run, static_cast<double>(oracle::loss(law, run.params, run.unique_tokens, run.tokens)) *
                             std::exp(error)});
  }
  return runs;
}

}  // namespace

TEST_CASE("the Chinchilla fit of Besiroglu et al., with their standard errors") {
  const Observations runs = runs_of("chinchilla.csv");
  const auto fit = dw::fit_chinchilla(runs);
  check_reaches(fit, runs, 0.001018274017, 1e-12);
  CHECK(near(fit.law.alpha, 0.34731, 1e-4));
  CHECK(near(fit.law.beta, 0.36717, 1e-4));
  CHECK(near(fit.law.E, 1.81722, 1e-5));
  CHECK(fit.unidentified.empty());
  const auto resampled = dw::bootstrap(runs, fit, 400);
  CHECK_NEAR(dw::interval(resampled, Constant::alpha).standard_error, 0.015, 0.15);
  CHECK_NEAR(dw::interval(resampled, Constant::beta).standard_error, 0.021, 0.15);
  CHECK_NEAR(dw::interval(resampled, Constant::E).standard_error, 0.026, 0.15);
}

TEST_CASE("the decay fits of the paper's runs", "[search]") {
  const Observations runs = runs_of("c4_paper_fit.csv");
  const auto held = dw::FitOptions{}.hold(base);
  const auto fixed = dw::fit_decay(
      runs, held.hold(Constant::data_decay, paper.data_decay).hold(Constant::param_decay, paper.param_decay));
  CHECK(near(fixed.objective, 0.015825935258, 1e-10));
  CHECK(near(fixed.r_squared, 0.7722046085, 1e-10));

  const auto both = dw::fit_decay(runs, base);
  check_reaches(both, runs, 0.0158046625);
  for (const double rival : {47.0, 160.7, 15.37}) {
    CHECK(std::any_of(both.rivals.begin(), both.rivals.end(),
                      [&](const auto& r) { return near(r.law.data_decay, rival, 1e-3); }));
  }
  const auto local = dw::fit_from(runs, paper, held);
  CHECK(near(local.law.data_decay, 15.37, 4e-4));
  CHECK(near(local.law.param_decay, 5.315, 1e-4));
  check_reaches(dw::fit_decay(runs, held.hold(Constant::param_decay, dw::no_decay)), runs, 0.016922351, 1e-9);

  const auto all = dw::fit_decay(runs);
  check_reaches(all, runs, 0.0065658956);
  CHECK(all.unidentified == Names{"param_decay"});
  CHECK(all.law.param_decay == dw::no_decay);
}

TEST_CASE("the fits of all C4 runs", "[search]") {
  const Observations runs = runs_of("c4_all.csv");
  check_reaches(dw::fit_overfit(runs), runs, 0.0111211777);
  const auto runaway = dw::fit_decay(runs, base);
  CHECK(runaway.unidentified == Names{"data_decay", "param_decay"});
  CHECK(dw::plan(runaway.law, dw::Budget{1e20, 1e9}).loss > base.E);

  Observations few = dw::averaged(runs);
  CHECK(few.size() == 230);
  few.erase(std::remove_if(few.begin(), few.end(),
                           [](const auto& row) { return row.run.tokens > 64 * row.run.unique_tokens; }),
            few.end());
  const auto p = dw::fit_overfit(few, dw::FitOptions{}
                                          .hold(lovelace.chinchilla)
                                          .hold(Constant::delta, 1)
                                          .hold(Constant::kappa, 1)
                                          .hold(Constant::gamma, 1));
  check_reaches(p, few, 0.0058654588);
  CHECK_NEAR(p.law.P, 0.0028576, 1e-4);
}

TEST_CASE("regret on the public runs", "[search]") {
  const Observations runs = runs_of("c4_all.csv");
  const auto score = [&](auto fitter) { return dw::score_on_corpora(runs, fitter, dw::main_corpora(runs)); };
  const auto is = [](const dw::Score& s, double mean, double worst) {
    return s.decisions == 164 && std::abs(s.mean_regret - mean) < 5e-4 && near(s.worst_regret, worst, 3e-3);
  };
  CHECK(is(score([](const Observations&) { return base; }), 0.750, 7.16));
  CHECK(is(score([](const Observations&) { return paper; }), 0.462, 7.30));
  CHECK(is(score([](const Observations&) { return lovelace; }), 0.036, 0.168));
  CHECK(is(score([](const Observations& known) { return dw::fit_overfit(known); }), 0.027, 0.747));
}

TEST_CASE("R squared is the share of the spread that is explained") {
  const std::array observed{1.0, 2.0, 3.0, 6.0};  // squares about the mean add up to 14
  CHECK(dw::r_squared(observed, observed) == 1.0);
  CHECK(dw::r_squared(std::array{2, 2, 4, 4}, observed) == 1 - 6.0 / 14);
  CHECK(dw::r_squared(std::array{6, 3, 2, 1}, observed) == 1 - 52.0 / 14);
  CHECK(!dw::r_squared(std::array{1, 2, 3}, std::array{0.1, 0.1, 0.1}));
  const std::vector<double> level(1000000, 0.1);
  CHECK(!dw::r_squared(level, level));
  CHECK(!dw::r_squared(std::vector<double>{}, std::vector<double>{}));
  CHECK_REFUSED(dw::r_squared(std::array{1, 2}, observed), "2 predicted losses, but 4 observed");
  CHECK_REFUSED(dw::r_squared(std::array{1, -2, 3, 4}, observed), "not -2 (at index 1)");
  CHECK_REFUSED(dw::r_squared(observed, std::array{1, 2, 0, 4}), "not 0 (at index 2)");
}

TEST_CASE("held-out error is the mean miss on the runs left out") {
  testing::Random random(10);
  Observations runs = simulated(base, random, 50, 0);
  for (auto& row : runs) row.loss += row.run.params >= 2e9 ? 0.25 : 0;
  CHECK_NEAR(dw::score_on_large_models(
                 runs, [](const Observations& known) { return dw::fit_chinchilla(known); }, 2e9)
                 .mean_error,
             0.25, 1e-8);
}

TEST_CASE("30 runs of unlike laws, in any unit, need no starting guess", "[search]") {
  testing::Random random(11);
  for (int i = 0; i < 12; ++i) {
    const double unit = random.scale(0.01, 1000);
    const double alpha = random.uniform(0.2, 0.7);
    const double beta = random.uniform(0.2, 0.7);
    const dw::Chinchilla truth{random.uniform(0.5, 2.5) * unit,
                               random.scale(0.2, 2) * std::pow(3e8, alpha) * unit,
                               random.scale(0.2, 2) * std::pow(5e9, beta) * unit, alpha, beta};
    const auto check = [&](const auto& law, auto fit) {
      CAPTURE(i);
      CHECK(fit(simulated(law, random, 30, 0)).objective < 1e-20);
      const Observations noisy = simulated(law, random, 30, 0.01);
      const double found = fit(noisy).objective;
      CHECK(found < objective(law, noisy));
      CHECK(found <= dw::fit_from(noisy, law).objective * (1 + 1e-7));
    };
    check(truth, [](const Observations& runs) { return dw::fit_chinchilla(runs); });
    if (i % 4 != 0) continue;
    check(dw::DecayLaw{truth, 15, 5}, [](const Observations& runs) { return dw::fit_decay(runs); });
    check(dw::OverfitLaw{truth, 0.003 * unit, 0.7, 0.9, 0.95},
          [](const Observations& runs) { return dw::fit_overfit(runs); });
  }
}

TEST_CASE("a fit is the same in any order, and on every path") {
  testing::Random random(12);
  Observations runs = simulated(lovelace, random, 70, 0.005);
  const auto first = dw::fit_overfit(runs);
  std::reverse(runs.begin(), runs.end());
  const auto second = dw::fit_overfit(runs);
  CHECK(dw::definition(first.law) == dw::definition(second.law));
  CHECK(first.residuals.front() == second.residuals.back());
  const dw::Run& run = runs[0].run;
  CHECK_NEAR(std::exp(second.residuals[0]),
             oracle::loss(second.law, run.params, run.unique_tokens, run.tokens) / runs[0].loss, 1e-14);
  testing::on_every_path(
      [&](const char*) { CHECK_NEAR(dw::fit_from(runs, lovelace).objective, first.objective, 1e-9); });
}

TEST_CASE("many runs are searched through a part of them") {
  testing::Random random(13);
  const auto fit = dw::fit_chinchilla(simulated(base, random, 5000, 0.01));
  CHECK(fit.converged);
  CHECK(near(fit.law.alpha, base.alpha, 0.02));
  CHECK(near(fit.law.E, base.E, 0.01));
}

TEST_CASE("constants can be held and tied") {
  testing::Random random(14);
  const Observations runs = simulated(base, random, 40, 0.01);
  const auto tied = dw::fit_chinchilla(runs, dw::FitOptions{}.tie_exponents());
  CHECK(tied.law.alpha == tied.law.beta);
  CHECK(tied.objective < objective(base, runs));
  CHECK(tied.objective > dw::fit_chinchilla(runs).objective);
  const auto held = dw::fit_chinchilla(
      runs, dw::FitOptions{}.tie_exponents().hold(Constant::beta, 0.3).hold(Constant::E, 0));
  CHECK(held.law.alpha == 0.3);
  CHECK(held.law.beta == 0.3);
  CHECK(held.law.E == 0);
  CHECK(held.unidentified.empty());
  CHECK_REFUSED(dw::fit_chinchilla(runs, dw::FitOptions{}.hold(Constant::P, 1)), "not one of this law's");
  CHECK_REFUSED(dw::fit_chinchilla(runs, dw::FitOptions{}.hold(Constant::A, -1)), "A must be");
  CHECK_REFUSED(dw::fit_chinchilla(runs, dw::FitOptions{}.hold(dw::presets::hoffmann).tie_exponents()),
                "tied");
}

TEST_CASE("what the runs cannot tell is named") {
  testing::Random random(15);
  const Observations good = simulated(lovelace, random, 40, 0.005);
  const auto changed = [&](auto change) {
    Observations runs = good;
    for (auto& row : runs) {
      change(row.run);
      row.loss = dw::loss(lovelace, row.run);
    }
    return runs;
  };
  CHECK_REFUSED(dw::fit_chinchilla(Observations{}), "too few runs");
  CHECK_REFUSED(dw::fit_chinchilla(Observations(good.begin(), good.begin() + 5)),
                "need at least 6 different runs, not 5");
  CHECK_REFUSED(dw::fit_chinchilla(changed([](dw::Run& run) { run.params = 1e9; })),
                "too few model sizes: the runs have 1");
  CHECK_REFUSED(dw::fit_chinchilla(changed([](dw::Run& run) { run.tokens = 1e9; })), "too few token counts");
  CHECK_REFUSED(dw::fit_chinchilla(changed([](dw::Run& run) { run.tokens = 20 * run.params; })),
                "20 tokens per parameter");
  CHECK_REFUSED(dw::fit_decay(changed([](dw::Run& run) { run.unique_tokens = run.tokens; })),
                "no run repeats");
  Observations bad = good;
  bad[17].loss = 0;
  CHECK_REFUSED(dw::fit_overfit(bad), "observed loss must be finite and above 0, not 0 (at index 17)");

  CHECK(dw::fit_overfit(changed([](dw::Run& run) { run.unique_tokens = 1e9; })).unidentified ==
        Names{"gamma"});
  const auto harmless = dw::fit_overfit(simulated(dw::OverfitLaw{base, 0}, random, 40, 0));
  CHECK(harmless.law.P == 0);
  CHECK(harmless.unidentified == Names{"P", "delta", "kappa", "gamma"});
}

TEST_CASE("a definition gives back the same doubles") {
  CHECK(dw::definition(dw::DecayLaw{{0.1, 2, 3, 0.5, 0.25}, 1. / 3, dw::no_decay}, "mine") ==
        "constexpr datawall::DecayLaw mine{\n"
        "    {1.0000000000000001e-01, 2.0000000000000000e+00, 3.0000000000000000e+00,\n"
        "     5.0000000000000000e-01, 2.5000000000000000e-01},\n"
        "    3.3333333333333331e-01, datawall::no_decay};");
  STATIC_CHECK(1.0000000000000001e-01 == 0.1);
  STATIC_CHECK(3.3333333333333331e-01 == 1. / 3);
  CHECK_REFUSED(dw::definition(base, "x; int y"), "identifier");
}

TEST_CASE("a bootstrap follows its seed") {
  testing::Random random(16);
  const Observations runs = simulated(base, random, 40, 0.01);
  const auto fit = dw::fit_chinchilla(runs);
  const auto text = [&](std::uint64_t seed) { return dw::to_string(dw::bootstrap(runs, fit, 20, seed)); };
  CHECK(text(1) == text(1));
  CHECK(text(1) != text(2));
  CHECK_REFUSED(dw::bootstrap(runs, fit, -5), "resamples must be");
}

TEST_CASE("90% intervals cover the truth about 90% of the time", "[.coverage]") {
  static constexpr int trials = 400;
  constexpr dw::Budget budget{1e21, 5e9};
  testing::Random random(17);
  const auto check = [&](const auto& truth, auto fitter) {
    const auto params = [&](const auto& law) { return dw::plan(law, budget).run.params; };
    const auto loss = [&](const auto& law) { return dw::plan(law, budget).loss; };
    double covered[3] = {};
    for (int i = 0; i < trials; ++i) {
      const Observations runs = simulated(truth, random, 100, 0.01);
      const auto resampled = dw::bootstrap(runs, fitter(runs), 200, static_cast<std::uint64_t>(i));
      const auto covers = [](const dw::Interval& range, double value) {
        return range.low <= value && value <= range.high ? 1.0 / trials : 0;
      };
      covered[0] += covers(dw::interval(resampled, Constant::alpha), base.alpha);
      covered[1] += covers(dw::interval(resampled, params), params(truth));
      covered[2] += covers(dw::interval(resampled, loss), loss(truth));
    }
    WARN("covered: alpha " << covered[0] << ", plan's size " << covered[1] << ", plan's loss " << covered[2]);
    for (const double share : covered) {
      CHECK(share > 0.85);
      CHECK(share < 0.95);
    }
  };
  check(base, [](const Observations& runs) { return dw::fit_chinchilla(runs); });
  check(paper, [](const Observations& runs) { return dw::fit_decay(runs); });
  check(dw::OverfitLaw{base, 0.003}, [](const Observations& runs) { return dw::fit_overfit(runs); });
}
