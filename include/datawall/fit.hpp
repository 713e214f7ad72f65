// Constants from measured runs: fits, their uncertainty, and which law to trust.
#pragma once

#include "fit/report.hpp"
#include "pilots.hpp"
#include "shares.hpp"
