// A measured run. A reader of files needs nothing else of the library.
#pragma once

#include "../core/run.hpp"

namespace datawall {

struct Observation {
  Run run{};
  double loss{};
};

}  // namespace datawall
