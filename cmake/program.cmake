# The command line, and the benchmarks' own programs.

find_package(CLI11 CONFIG REQUIRED)

rankcover_library(rankcover_options STATIC launch/options)
target_link_libraries(rankcover_options PRIVATE rankcover_coordinator CLI11::CLI11)
target_compile_definitions(rankcover_options PRIVATE RANKCOVER_VERSION="${PROJECT_VERSION}")
# Parsing arguments needs no speed, and optimising it is the slowest part of the build.
target_compile_options(rankcover_options PRIVATE -O0)

file(GLOB launch_sources CONFIGURE_DEPENDS launch/*.cpp)
add_executable(rankcover ${launch_sources})
rankcover_join_folders(rankcover)
target_link_libraries(rankcover PRIVATE rankcover_options rankcover_coordinator rankcover_transport
                                        nlohmann_json::nlohmann_json)

file(GLOB simulator_sources CONFIGURE_DEPENDS bench/cluster/*.cpp)
add_executable(simulate_ranks EXCLUDE_FROM_ALL ${simulator_sources})
rankcover_join_folders(simulate_ranks)
target_link_libraries(simulate_ranks PRIVATE rankcover_coordinator)

add_executable(time_library EXCLUDE_FROM_ALL bench/library/time_library.cpp)
target_link_libraries(time_library PRIVATE rankcover::rankcover)
