find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(io_test ${sources} fuzz/targets.cpp)
target_link_libraries(io_test PRIVATE rankcover_io Boost::iostreams GTest::gmock GTest::gtest_main rapidcheck ${ZSTD_LIBRARY})

# GCC 12 sees a false overlap inside the gzip compressor of Boost.
target_compile_options(io_test PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

option(RANKCOVER_FUZZ "Build the fuzzer, which needs clang; see fuzz/run" OFF)
if(RANKCOVER_FUZZ)
  add_executable(io_fuzzer fuzz/main.cpp fuzz/targets.cpp)
  target_link_libraries(io_fuzzer PRIVATE rankcover_io ${ZSTD_LIBRARY} -fsanitize=fuzzer)
endif()

add_test(NAME io_test COMMAND io_test)
set_tests_properties(io_test PROPERTIES TIMEOUT 120 ENVIRONMENT "RC_PARAMS=seed=1;OMP_NUM_THREADS=2")
