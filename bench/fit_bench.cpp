#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <datawall/fit.hpp>
#include <fstream>
#include <iostream>

#include "cases.hpp"
#include "race.hpp"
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

}  // namespace

void enter_fit_races() {
  const char* python = std::getenv("DATAWALL_PYTHON");
  const std::string path = DATAWALL_RUNS_DIR "/chinchilla.csv";
  if (python != nullptr && std::ifstream(path)) {
    enter_against_scipy(python, support::read_runs(path).observations());
  } else {
    std::cerr << "Skipping the races against SciPy, which need DATAWALL_PYTHON and " << path << '\n';
  }
  enter_growth("fit_chinchilla", paper.chinchilla,
               [](const Observations& runs) { return dw::fit_chinchilla(runs); });
  enter_growth("fit_decay", paper, [](const Observations& runs) { return dw::fit_decay(runs); });
  enter_growth("fit_overfit", lovelace, [](const Observations& runs) { return dw::fit_overfit(runs); });
}

}  // namespace bench
