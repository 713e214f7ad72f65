// The public training runs are not in this repository. The environment variable DATAWALL_RUNS names their
// folder.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace testing {

/// Nothing if no folder was named. A folder that lacks the file is a mistake, which reading it reports.
inline std::optional<std::string> public_runs_path(const std::string& name) {
  const char* folder = std::getenv("DATAWALL_RUNS");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder + ("/" + name);
}

}  // namespace testing
