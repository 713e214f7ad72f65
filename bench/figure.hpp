// A figure as the tables show it.
#pragma once

#include <iomanip>
#include <sstream>
#include <string>

namespace bench {

inline std::string text_of(double number) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(number < 10 ? 2 : (number < 100 ? 1 : 0)) << number;
  return text.str();
}

}  // namespace bench
