// Assertions that the tests share.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <stdexcept>
#include <string>

#include "public_runs.hpp"
#include "support/runs.hpp"

namespace datawall {}
namespace dw = datawall;

namespace testing {

constexpr bool near(double got, double expected, double relative = 1e-15) {
  const double error = got > expected ? got - expected : expected - got;
  return error <= relative * (expected < 0 ? -expected : expected);
}

/// Hides a value from the compiler, so that what uses it happens at run time.
template <class T>
T at_run_time(const T& value) {
  const T* volatile pointer = &value;
  return *pointer;
}

/// A file of public runs. Without their folder it skips the test, so call it outside CHECK and REQUIRE.
inline support::Runs public_runs(const std::string& name) {
  const auto path = public_runs_path(name);
  if (!path) SKIP("set DATAWALL_RUNS to the folder of public runs");
  return support::read_runs(*path);
}

}  // namespace testing

using testing::near;

/// A condition that must hold in constant evaluation and at run time.
#define CHECK_TWICE(...)      \
  static_assert(__VA_ARGS__); \
  CHECK((__VA_ARGS__))

#define CHECK_NEAR(got, expected, relative)              \
  do {                                                   \
    const double actual = static_cast<double>(got);      \
    const double wanted = static_cast<double>(expected); \
    CAPTURE(actual, wanted, actual / wanted - 1);        \
    CHECK(near(actual, wanted, relative));               \
  } while (false)

#define CHECK_REFUSED(expression, text)                                  \
  CHECK_THROWS_MATCHES(static_cast<void>(expression), std::domain_error, \
                       Catch::Matchers::MessageMatches(Catch::Matchers::ContainsSubstring(text)))
