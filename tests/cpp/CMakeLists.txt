# Debian has it as doctest-dev. doctest::Contains needs this version.
find_package(doctest 2.4.9 REQUIRED)

# The slow, obvious implementations with which the tests and the fuzzer compare the library.
add_library(cseval_oracles STATIC plain_maps.cpp plain_png.cpp)
target_link_libraries(cseval_oracles PUBLIC cseval)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(cseval_tests main.cpp scenes.cpp ${test_sources})
target_link_libraries(cseval_tests PRIVATE cseval_oracles doctest::doctest)
add_test(NAME cseval_tests COMMAND cseval_tests)

# The fuzzer is built only on request. It needs Clang, with -fsanitize=fuzzer-no-link in
# CMAKE_CXX_FLAGS.
add_executable(fuzz_png EXCLUDE_FROM_ALL fuzz_png.cpp)
target_link_libraries(fuzz_png PRIVATE cseval_oracles)
target_link_options(fuzz_png PRIVATE -fsanitize=fuzzer)
