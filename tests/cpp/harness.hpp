// The least that a test suite needs. Every test runs once on each vector back end.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace cseval::test {

bool enlist(const char *name, void (*body)()) noexcept;

// Names the case in hand, to be shown if a check fails.
void in_case(const char *meaning, std::initializer_list<std::size_t> numbers);

// Ends the test unless `holds`.
void check(bool holds, const char *condition, const char *file, int line);

template <class Call> bool refuses(const char *reason, const Call &call) {
  try {
    static_cast<void>(call());
  } catch (const std::invalid_argument &error) {
    return std::string(error.what()).find(reason) != std::string::npos;
  }
  return false;
}

} // namespace cseval::test

#define TEST(name)                                                                                 \
  void name();                                                                                     \
  [[maybe_unused]] const bool name##_is_listed = enlist(#name, name);                              \
  void name()

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
