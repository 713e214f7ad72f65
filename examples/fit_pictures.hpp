// Gnuplot scripts that draw a calibration as SVG: the runs, the forecasts and the plan.
#pragma once

#include <fstream>

#include "commands/pictures/by_compute.hpp"
#include "commands/pictures/by_epochs.hpp"

namespace pictures {

/// Writes PREFIX-epochs and PREFIX-compute, each as a script (.gp) and then as its picture (.svg).
template <class Law>
void save(const std::string& prefix, const dw::Calibration<Law>& known, const Measured& measured,
          const dw::Budget& budget, const dw::Run& planned) {
  const auto write = [](const std::string& path, const std::string& text) {
    if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
      throw std::runtime_error("cannot write " + path);
  };
  const std::map<std::string, std::string> scripts{
      {prefix + "-epochs", loss_by_epochs(known, measured)},
      {prefix + "-compute", loss_by_compute(known, measured, budget, planned)}};
  for (const auto& named : scripts) write(named.first + ".gp", named.second);
  for (const auto& named : scripts) write(named.first + ".svg", gnuplot::drawn(named.second));
}

}  // namespace pictures
