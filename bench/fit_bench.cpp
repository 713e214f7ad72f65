#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <datawall/fit.hpp>
#include <iostream>

#include "cases.hpp"
#include "race.hpp"
#include "support/public_runs.hpp"
#include "support/runs.hpp"

namespace bench {
namespace {

using Observations = std::vector<dw::Observation>;

/// peers/scipy_fit.py as a child process, so that it is timed in the same run without its start-up.
class Scipy {
 public:
  Scipy(const char* python, const Observations& runs) {
    int down[2];
    int up[2];
    if (pipe(down) != 0 || pipe(up) != 0) throw std::runtime_error("cannot make a pipe");
    if (fork() == 0) {
      dup2(down[0], STDIN_FILENO);
      dup2(up[1], STDOUT_FILENO);
      close(down[1]);
      execl(python, python, "bench/peers/scipy_fit.py", nullptr);
      _exit(1);
    }
    close(up[1]);
    to_ = fdopen(down[1], "w");
    from_ = fdopen(up[0], "r");
    for (const auto& [run, loss] : runs)
      std::fprintf(to_, "%.17g %.17g %.17g ", run.params, run.tokens, loss);
    std::fputs("\n", to_);
    if (fit() > 0.00102) throw std::runtime_error("SciPy did not reach the minimum");
  }

  double fit() {
    std::fputs("\n", to_);
    std::fflush(to_);
    double objective = 0;
    if (std::fscanf(from_, "%lf", &objective) != 1) throw std::runtime_error("SciPy gave no answer");
    return objective;
  }

 private:
  std::FILE *to_, *from_;
};

void enter_against_scipy(const char* python, const Observations& runs) {
  const auto scipy = [python, runs]() -> Work {
    static Scipy process(python, runs);
    return [] { process.fit(); };
  };
  enter("Fit: `fit_chinchilla`", "datawall", 1,
        [runs]() -> Work { return [runs] { benchmark::DoNotOptimize(dw::fit_chinchilla(runs)); }; });
  enter("Fit: `fit_chinchilla`", "SciPy", 1, scipy);
  enter("Fit: A bootstrap resample", "datawall", 200, [runs]() -> Work {
    return
        [runs, fit = dw::fit_chinchilla(runs)] { benchmark::DoNotOptimize(dw::bootstrap(runs, fit, 200)); };
  });
  enter("Fit: A bootstrap resample", "SciPy", 1, scipy);
}

/// Ceres does the core of `calibrate`: a pulled fit from each preset, and a refit with another centre and
/// other noise for each plausible law. It is spared the search for the unit and for diverged runs.
dw::BoundedLaw calibrate_by_ceres(peers::Arrays<double> runs, std::size_t laws) {
  const auto widths_by_constant = dw::detail::widths_of(dw::presets::bounded_c4);
  const double* const widths = widths_by_constant.data();
  peers::Pulled best{{}, dw::unlimited};
  const std::array anchors{dw::presets::bounded_c4, dw::presets::bounded_dolma};
  for (const dw::BoundedLaw& anchor : anchors) {
    const peers::Pulled found = peers::ceres_pulled(anchor, anchor, widths, runs, 1e-8);
    if (found.objective < best.objective) best = found;
  }
  testing::Random random(7);
  const auto normal = [&] { return random.uniform(-1, 1) + random.uniform(-1, 1) + random.uniform(-1, 1); };
  std::vector<double> losses(runs.size);
  for (std::size_t k = 1; k < laws; ++k) {
    dw::BoundedLaw centre = anchors[k % anchors.size()];
    const double* width = widths;
    centre.constants(
        [&](const char*, double& value, double, double) { value *= std::exp(*width++ * normal()); });
    for (std::size_t i = 0; i < runs.size; ++i) losses[i] = runs.out[i] * std::exp(0.006 * normal());
    benchmark::DoNotOptimize(peers::ceres_pulled(
        best.law, centre, widths, {runs.params, runs.unique, runs.tokens, losses.data(), runs.size}, 1e-4));
  }
  return best.law;
}

void enter_calibration(std::size_t count) {
  const auto at = arrays<double>(count);
  testing::Random random(6);
  Observations runs(count);
  std::vector<double> losses(count);
  for (std::size_t i = 0; i < count; ++i) {
    const dw::Run run{at.params[i], at.unique[i], at.tokens[i]};
    losses[i] = dw::loss(dw::BoundedLaw{1.75, 9.4, 0.05, 0.15, 0.37, 0.9, 0.6, 100, 0.2, 1, 1.1}, run) *
                random.uniform(0.99, 1.01);
    runs[i] = {run, losses[i]};
  }
  const std::string race = "Pilots: `calibrate` / " + std::to_string(count) + " runs";
  enter(race, "datawall", 1,
        [runs]() -> Work { return [runs] { benchmark::DoNotOptimize(dw::calibrate(runs)); }; });
  enter(race, "Ceres", 1, [=]() -> Work {
    const auto known = dw::calibrate(runs);
    auto ceres = [at, copy = losses, laws = known.laws.size()]() mutable {
      return calibrate_by_ceres({at.params, at.unique, at.tokens, copy.data(), at.size}, laws);
    };
    const dw::BoundedLaw theirs = ceres();
    for (const dw::Observation& row : runs) {
      if (std::abs(dw::loss(theirs, row.run) / dw::loss(known.law, row.run) - 1) > 0.005)
        throw std::logic_error("contenders disagree");
    }
    return [ceres]() mutable { benchmark::DoNotOptimize(ceres()); };
  });
}

void enter_pilots(long count) {
  enter("Pilots: `next_pilots` / " + std::to_string(count) + " pilots", "datawall", 1, [count]() -> Work {
    return [count, known = dw::calibrate({})] {
      benchmark::DoNotOptimize(dw::next_pilots(known, dw::Budget{1e23, 1e11}, 1e21, count));
    };
  });
}

template <class Law, class Fitter>
void enter_growth(const std::string& name, const Law& law, Fitter fitter) {
  for (const std::size_t count : {1000U, 10'000U, 100'000U}) {
    enter("Growth of a fit, a run: `" + name + "` / " + std::to_string(count) + " runs", "datawall", count,
          [=]() -> Work {
            const auto at = arrays<double>(count);
            testing::Random random(3);
            Observations runs(count);
            for (std::size_t i = 0; i < count; ++i) {
              const dw::Run run{at.params[i], at.unique[i], at.tokens[i]};
              runs[i] = {run, dw::loss(law, run) * random.uniform(0.99, 1.01)};
            }
            return [=] { benchmark::DoNotOptimize(fitter(runs)); };
          });
  }
}

void enter_shares(std::size_t count) {
  enter("Growth of a fit, a run: `calibrate_share` / " + std::to_string(count) + " runs", "datawall", count,
        [count]() -> Work {
          const auto at = arrays<double>(count);
          testing::Random random(8);
          std::vector<dw::ShareObservation> runs(count);
          for (std::size_t i = 0; i < count; ++i) {
            const dw::ShareRun run{at.params[i], at.unique[i], at.tokens[i], random.uniform(0.05, 1)};
            runs[i] = {run.params, run.unique_tokens, run.tokens, run.share,
                       dw::loss(dw::presets::share_code, run) * random.uniform(0.99, 1.01)};
          }
          return [runs] { benchmark::DoNotOptimize(dw::calibrate_share(runs)); };
        });
}

}  // namespace

void enter_fit_races() {
  const char* python = std::getenv("DATAWALL_PYTHON");
  const auto path = testing::public_runs_path("chinchilla.csv");
  if (python != nullptr && path) {
    enter_against_scipy(python, support::read_runs(*path).observations());
  } else {
    std::cerr << "Skipping the races against SciPy, which need DATAWALL_PYTHON and DATAWALL_RUNS\n";
  }
  enter_growth("fit_chinchilla", paper.chinchilla,
               [](const Observations& runs) { return dw::fit_chinchilla(runs); });
  enter_growth("fit_decay", paper, [](const Observations& runs) { return dw::fit_decay(runs); });
  enter_growth("fit_overfit", lovelace, [](const Observations& runs) { return dw::fit_overfit(runs); });
  enter_growth("calibrate", dw::presets::bounded_dolma,
               [](const Observations& runs) { return dw::calibrate(runs); });
  for (const std::size_t count : {1000U, 10'000U, 100'000U}) enter_shares(count);
  for (const std::size_t count : {12U, 200U}) enter_calibration(count);
  for (const long count : {4, 100}) enter_pilots(count);
}

}  // namespace bench
