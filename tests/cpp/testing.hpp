// doctest, as every test file includes it.
//
// Most tests loop over thousands of cases. They use REQUIRE, which ends the test at the first
// failure, and INFO, which says what case that was.
#pragma once

// Each assertion becomes one function call, which compiles much faster than the default form.
#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS
#include <doctest/doctest.h>

#include <stdexcept>

// Requires that `call` throws std::invalid_argument with a message that contains `reason`.
#define REQUIRE_REFUSED(call, reason)                                                              \
  REQUIRE_THROWS_WITH_AS(static_cast<void>(call), doctest::Contains(reason), std::invalid_argument)
