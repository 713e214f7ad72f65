// What to train, from the command line: see planner --help. It needs only a compiler:
//   c++ -std=c++17 -Iinclude examples/planner.cpp -o planner
#include "commands/planner.hpp"

#include "support/report_errors.hpp"

#ifndef DATAWALL_COMMANDS_LIBRARY  // which CMake builds once, for both commands
#include "commands/advice.cpp"     // NOLINT(bugprone-suspicious-include)
#include "commands/question.cpp"   // NOLINT(bugprone-suspicious-include)
#endif

int main(int argc, char** argv) {
  return support::report_errors([&] { commands::planner(commands::arguments_of(argc, argv)); });
}
