// Usage: cseval_tests [PART_OF_A_NAME]
#include "harness.hpp"

#include "simd/simd.hpp"

#include <cstdio>
#include <cstring>
#include <vector>

namespace cseval::test {
namespace {

struct Test {
  const char *name;
  void (*body)();
};

std::vector<Test> &tests() {
  static std::vector<Test> listed;
  return listed;
}

struct Case {
  const char *meaning = "none";
  std::vector<std::size_t> numbers;
};
Case current_case;

bool passes(const Test &test) {
  current_case = {};
  try {
    test.body();
    return true;
  } catch (const std::exception &error) {
    std::printf("FAILED %s: %s\n  case (%s):", test.name, error.what(), current_case.meaning);
    for (const std::size_t number : current_case.numbers) {
      std::printf(" %zu", number);
    }
    std::puts("");
    return false;
  }
}

int run_tests(const char *name_part) {
  int passed = 0;
  int failed = 0;
  for (const auto *backend = simd::available(); *backend != nullptr; ++backend) {
    simd::select((*backend)->name);
    std::printf("back end: %s\n", simd::active().name);
    std::fflush(stdout); // a sanitizer's report should follow this line
    for (const Test &test : tests()) {
      if (std::strstr(test.name, name_part) != nullptr) {
        ++(passes(test) ? passed : failed);
      }
    }
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return passed > 0 && failed == 0 ? 0 : 1;
}

} // namespace

bool enlist(const char *name, void (*body)()) noexcept {
  tests().push_back({name, body});
  return true;
}

void in_case(const char *meaning, std::initializer_list<std::size_t> numbers) {
  current_case.meaning = meaning;
  current_case.numbers = numbers;
}

void check(bool holds, const char *condition, const char *file, int line) {
  if (!holds) {
    throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + condition);
  }
}

} // namespace cseval::test

int main(int argc, char **argv) { return cseval::test::run_tests(argc > 1 ? argv[1] : ""); }
