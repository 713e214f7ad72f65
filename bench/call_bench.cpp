#include "calls.hpp"
#include "questions.hpp"

void bench::enter_call_races() {
  each_call([](const std::string& name, auto call) {
    enter_question("Call: " + name, "datawall", thousand_between(1, 1000, 4), call);
  });
}
