// How well the paper's law predicts the losses in a CSV file of runs.
#include <datawall/batch.hpp>
#include <datawall/fit.hpp>
#include <datawall/presets.hpp>
#include <iomanip>

#include "support/report_errors.hpp"
#include "support/runs.hpp"

int main(int argc, char** argv) {
  return support::report_errors([&] {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    const support::Columns columns = support::take_column_options(arguments);
    if (arguments.size() != 1)
      throw std::invalid_argument("usage: score_runs RUNS.csv [--column loss=TITLE]");
    const support::Runs runs = support::read_runs(arguments[0], columns);
    std::cerr << runs.notes;
    std::vector<datawall::Run> trained;
    for (const datawall::Observation& row : runs.observations()) trained.push_back(row.run);
    std::vector<double> predicted(runs.loss.size());
    datawall::batch::loss(datawall::presets::muennighoff, trained, predicted);

    const std::optional<double> explained = datawall::r_squared(predicted, runs.loss);
    if (!explained) throw std::domain_error("R² needs runs with different losses");
    std::cout << predicted.size() << " runs" << (runs.has_unique_tokens ? "" : " of one epoch each")
              << ", scored by the muennighoff law: R² " << std::fixed << std::setprecision(7) << *explained
              << '\n';
  });
}
