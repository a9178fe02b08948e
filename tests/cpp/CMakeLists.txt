add_library(cseval_oracles STATIC plain_maps.cpp plain_png.cpp)
target_link_libraries(cseval_oracles PUBLIC cseval)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(cseval_tests harness.cpp scenes.cpp ${test_sources})
target_link_libraries(cseval_tests PRIVATE cseval_oracles)
add_test(NAME cseval_tests COMMAND cseval_tests)

# Built on request, by Clang with -fsanitize=fuzzer-no-link in CMAKE_CXX_FLAGS.
add_executable(fuzz_png EXCLUDE_FROM_ALL fuzz_png.cpp)
target_link_libraries(fuzz_png PRIVATE cseval_oracles)
target_link_options(fuzz_png PRIVATE -fsanitize=fuzzer)
