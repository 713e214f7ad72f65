#include "annealing_set.hpp"

#include "support/report_errors.hpp"

int main() { return support::report_errors(annealing_set); }
