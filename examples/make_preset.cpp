// Makes a bounded preset from a CSV file of runs: bounded_c4 from c4_all.csv, bounded_dolma from dolma.csv,
// and bounded_small from mix_wikipedia.csv.
#include <datawall/fit.hpp>

#include "support/fit_to_mixes.hpp"
#include "support/report_errors.hpp"
#include "support/runs.hpp"

namespace {

namespace dw = datawall;

void print_preset(const dw::BoundedLaw& law, const dw::Evidence& most) {
  std::cout << "\nThe runs reach " << dw::format_count(most.params) << " parameters, "
            << dw::format_count(most.unique_tokens) << " unique tokens ("
            << dw::format_count(most.repeated_unique_tokens) << " repeated), "
            << dw::format_epochs(most.epochs) << " epochs and " << dw::format_count(most.flops) << " FLOPs.\n"
            << dw::definition(law) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors([&] {
    if (argc != 2) throw std::invalid_argument("usage: make_preset RUNS.csv");
    const support::Runs runs = support::read_runs(argv[1]);
    if (runs.share.empty()) {
      const auto fit = dw::fit_bounded(dw::averaged(runs.observations()));
      std::cout << fit;
      print_preset(fit.law, fit.evidence);
    } else {
      const auto mixes = runs.share_observations();
      const support::MixFit fit = support::fit_to_mixes(mixes);
      std::cout << "With the other text at a worth of " << fit.worth << ", the mean error is "
                << fit.mean_error << " nats.";
      print_preset(fit.law, dw::evidence_of(mixes));
    }
  });
}
