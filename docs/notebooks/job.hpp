// What the cells of walkthrough.ipynb hand on. Cling cannot define a name twice, so they assign to these.
#pragma once

#include <datawall/datawall.hpp>
#include <iostream>

#include "../../examples/fit_pictures.hpp"
#include "gnuplot.hpp"

namespace dw = datawall;

inline struct {
  dw::Cluster cluster;
  dw::Budget budget;
  double pilot_flops = 0;
  std::vector<dw::Run> pilots;
  pictures::Measured measured;
  dw::Calibration<> known;
  dw::Plan plan;
  dw::Config config;
} job;
