// All of datawall.
#pragma once

#ifdef __CLING__  // Outside system headers, it checks each pointer that is followed with a system call.
#pragma clang system_header
#endif

#include "batch.hpp"
#include "cling/optimised.hpp"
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
