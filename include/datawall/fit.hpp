// Constants from measured runs: fits, their uncertainty, and which law to trust.
#pragma once

#include "fit/bootstrap.hpp"
#include "fit/comparison.hpp"
#include "fit/fitting.hpp"
#include "fit/r_squared.hpp"
#include "fit/report.hpp"
#include "pilots.hpp"
#include "shares.hpp"
