// What to train, from a CSV file of your own runs: see examples/run fit_runs --help.
#include "commands/fit_runs.hpp"

#include "support/report_errors.hpp"

int main(int argc, char** argv) {
  return support::report_errors([&] { commands::fit_runs(commands::arguments_of(argc, argv)); });
}
