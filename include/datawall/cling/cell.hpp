// Cling optimises nothing unasked, and then a whole cell, with the user's code in it. The optimiser of 0.9
// crashes on some copies of structs, so there DATAWALL_OPTIMISED hands it our code as a cell of its own.
#pragma once

#if defined(__CLING__) && __clang_major__ == 9
#include <cling/Interpreter/Interpreter.h>
// A cell is compiled only when something in it runs, hence the call at its end.
#define DATAWALL_OPTIMISED(name, ...)                                                       \
  const auto name = ::cling::runtime::gCling->declare(                                      \
      "#pragma cling optimize(2)\nDATAWALL_BEGIN_DETAIL " #__VA_ARGS__ " const auto " #name \
      "_at_once = active_set(); DATAWALL_END_DETAIL");
#elif defined(__CLING__)
#pragma cling optimize(2)
#define DATAWALL_OPTIMISED(name, ...) __VA_ARGS__
#endif
