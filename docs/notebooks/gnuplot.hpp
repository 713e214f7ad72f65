// Shows a gnuplot script's SVG in a xeus-cling notebook.
#pragma once

#include <xcpp/xdisplay.hpp>

#include "../../examples/support/gnuplot.hpp"

inline void show(const std::string& script) {
  nl::json bundle = nl::json::object();
  bundle["image/svg+xml"] = gnuplot::drawn(script);
  xeus::get_interpreter().display_data(bundle, nl::json::object(), nl::json::object());
}
