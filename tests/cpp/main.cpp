// Runs the tests once on each vector back end that the processor has. It takes doctest's options,
// such as --test-suite=threads, --test-case="*checksum*" and --help.
#define DOCTEST_CONFIG_IMPLEMENT
#include "testing.hpp"

#include "simd/simd.hpp"

#include <cstdlib>
#include <iostream>

namespace {

// doctest reports success when a filter matches no test, so a misspelt filter would go unnoticed.
// Only a listener can learn whether any test ran.
struct StartListener : doctest::IReporter {
  static inline bool any_test_started = false;

  explicit StartListener(const doctest::ContextOptions & /*options*/) {}
  void test_case_start(const doctest::TestCaseData & /*test*/) override { any_test_started = true; }

  void report_query(const doctest::QueryData & /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats & /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData & /*test*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats & /*stats*/) override {}
  void test_case_exception(const doctest::TestCaseException & /*exception*/) override {}
  void test_case_skipped(const doctest::TestCaseData & /*test*/) override {}
  void subcase_start(const doctest::SubcaseSignature & /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData & /*assertion*/) override {}
  void log_message(const doctest::MessageData & /*message*/) override {}
};

} // namespace

int main(int argc, char **argv) {
  namespace simd = cseval::simd;
  doctest::registerReporter<StartListener>("start", /*priority=*/0, /*isReporter=*/false);
  doctest::Context context(argc, argv);
  if (context.shouldExit()) { // A query such as --help needs only one answer.
    return context.run();
  }
  bool all_passed = true;
  for (const auto *backend = simd::available(); *backend != nullptr; ++backend) {
    simd::select((*backend)->name);
    // .ci/run looks for this line. It is flushed so that a sanitizer's report comes after it.
    std::cout << "back end: " << simd::active().name << '\n' << std::flush;
    all_passed = context.run() == EXIT_SUCCESS && all_passed;
    if (!StartListener::any_test_started) {
      std::cerr << "No test matches the filter; --list-test-cases shows their names.\n";
      return EXIT_FAILURE;
    }
  }
  return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
