// All of datawall.
#pragma once

#include "batch.hpp"
#include "cling.hpp"
#include "configure.hpp"
#include "fit.hpp"
#include "law.hpp"
#include "mix.hpp"
#include "plan.hpp"
#include "presets.hpp"
#include "print.hpp"
#include "print_config.hpp"
#include "repetition.hpp"
#include "transformer.hpp"
