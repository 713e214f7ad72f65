#include "scarce_language.hpp"

#include "support/report_errors.hpp"

int main() { return support::report_errors(scarce_language); }
