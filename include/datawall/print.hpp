// Laws, runs, plans and mixes as people read them.
#pragma once

#include "mix/text.hpp"
#include "plan/text.hpp"
