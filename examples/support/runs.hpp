// Training runs from a CSV file. The examples, tests and benchmarks all read through this.
#pragma once

#include <datawall/fit/problem.hpp>
#include <istream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace support {

struct Runs {
  std::vector<double> params, unique_tokens, tokens, loss;
  bool has_unique_tokens = true;      ///< Without that column or one of epochs, every run is one epoch.
  std::vector<std::string> labels{};  ///< For each run, "line 7", or "line 7 (its name)".
  std::string notes{};          ///< Whole lines to print: the columns used, then doubts and skipped rows.
  std::vector<double> share{};  ///< From 0 to 1, if the runs are mixes of a scarce source. Else it is empty.
  bool like_perplexities = false;  ///< Most of `loss` is too high for nats, and `notes` says so.

  std::vector<datawall::Observation> observations() const {
    if (!share.empty()) throw std::runtime_error("these runs have a share column, which only fit_runs takes");
    std::vector<datawall::Observation> rows(loss.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i] = {{params[i], unique_tokens[i], tokens[i]}, loss[i]};
    return rows;
  }

  std::vector<datawall::ShareObservation> share_observations() const {
    std::vector<datawall::ShareObservation> rows(loss.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i] = {params[i], unique_tokens[i], tokens[i], share.empty() ? 1 : share[i], loss[i]};
    return rows;
  }
};

/// The titles of columns, such as {"loss", "my/metric"}. The keys are params, unique_tokens, tokens, loss,
/// epochs, share, state, name and step. An empty title leaves an optional column out.
using Columns = std::map<std::string, std::string>;

/// Removes each `--column loss=TITLE` from a command line. Throws std::invalid_argument for a malformed one.
Columns take_column_options(std::vector<std::string>& arguments);

/// Reads the format of docs/files.md. Throws std::runtime_error with the line and the cause.
Runs read_runs(std::istream& text, const Columns& columns = {});
Runs read_runs(const std::string& path, const Columns& columns = {});

}  // namespace support
