add_subdirectory(io)

file(GLOB sources CONFIGURE_DEPENDS analysis/*.cpp distance/*.cpp index/*.cpp shard/*.cpp)
add_executable(search_test ${sources})
target_link_libraries(search_test PRIVATE rankcover_search GTest::gtest_main)
add_test(NAME search_test COMMAND search_test)
set_tests_properties(search_test PROPERTIES TIMEOUT 900 ENVIRONMENT "OMP_NUM_THREADS=2;OMP_WAIT_POLICY=passive")

file(GLOB sources CONFIGURE_DEPENDS coordinator/*.cpp)
add_executable(coordinator_test ${sources})
target_link_libraries(coordinator_test PRIVATE rankcover_coordinator rankcover_transport GTest::gtest)

file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
add_executable(library_test ${sources})
target_include_directories(library_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(library_test PRIVATE rankcover::mpi GTest::gmock OpenMP::OpenMP_CXX)
add_executable(graph_on_part library/program/graph_on_part.cpp)
target_link_libraries(graph_on_part PRIVATE rankcover::mpi)

# Open MPI does not free all that it allocates.
set(mpi_environment OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
function(add_rank_test target ranks)
  add_test(NAME ${target}.np${ranks} COMMAND ${MPIEXEC_EXECUTABLE} --oversubscribe -n ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  # A missed collective hangs instead of failing.
  set_tests_properties(${target}.np${ranks} PROPERTIES TIMEOUT 300 PROCESSORS ${ranks} ENVIRONMENT "${mpi_environment}")
endfunction()
foreach(ranks 1 2 5)
  add_rank_test(coordinator_test ${ranks})
endforeach()
add_rank_test(library_test 1)
add_rank_test(library_test 5 --gtest_filter=Together.*)

# The tests' own code is mostly assertions, which are slow to optimise and gain nothing from it.
foreach(target io_test search_test coordinator_test library_test)
  target_compile_options(${target} PRIVATE -Og)
  rankcover_join_folders(${target})
endforeach()
