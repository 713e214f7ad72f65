// Several data sources in one run. It is constexpr over std::array, and the same code serves std::vector.
// docs/mixes.md says which parts were checked against measured mixes, and which are assumptions.
#pragma once

#include "mix/loss.hpp"
#include "mix/plans.hpp"
#include "mix/sources.hpp"
#include "mix/weights.hpp"
