cmake_minimum_required(VERSION 3.22)
project(rankcover VERSION 0.1.0 DESCRIPTION "Nearest-neighbour graphs and indexes, sharded over MPI" LANGUAGES C CXX)

include(CMakeDependentOption)
option(RANKCOVER_MPI "Build rankcover::mpi" ON)
cmake_dependent_option(RANKCOVER_PROGRAM "Build the command line" ${PROJECT_IS_TOP_LEVEL} RANKCOVER_MPI OFF)
option(RANKCOVER_INSTALL "Make rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(RANKCOVER_TESTS "Build the tests" OFF)
option(RANKCOVER_UNITY "Compile each folder as one unit" ON)
option(RANKCOVER_WERROR "Treat compiler warnings as errors" OFF)
option(RANKCOVER_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The program, the shared libraries and the Python module are all linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# A parent project that names no build type still gets a quick search.
add_compile_options($<$<CONFIG:>:-O3>)
# A fused multiply-add rounds differently, and reported distances must not depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow)
if(RANKCOVER_WERROR)
  add_compile_options(-Werror)
endif()
if(RANKCOVER_SANITIZE)
  # The checks left out are slow to compile, and a crash or the address sanitizer shows most of what they would.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS iostreams)
find_package(HDF5 REQUIRED COMPONENTS C)
# Debian's CMake package for libzip insists on its command-line tools, so the libraries are found by name.
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# A folder's sources compile as one unit, which parses the standard headers once and takes a third of the time.
# Highway's kernels include themselves, and the principal axes are slow enough to deserve their own core.
function(rankcover_join_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${RANKCOVER_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/kernels/[a-z_]+.cpp$|/principal_axes.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

# A library of every source file under the given folders. Subfolders named mpi are libraries of their own.
function(rankcover_library name type)
  add_library(${name} ${type})
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "^${folder}/mpi/")
    target_sources(${name} PRIVATE ${sources})
  endforeach()
  if(type STREQUAL SHARED)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  else()
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  endif()
  rankcover_join_folders(${name})
endfunction()

rankcover_library(rankcover_core STATIC src/core)
target_link_libraries(rankcover_core PUBLIC fmt::fmt OpenMP::OpenMP_CXX)

rankcover_library(rankcover_io STATIC src/io)
target_link_libraries(rankcover_io PUBLIC rankcover_core PRIVATE Boost::iostreams ${ZIP_LIBRARY} ${ZSTD_LIBRARY}
                                                                 HDF5::HDF5)

rankcover_library(rankcover_search STATIC src/distance src/index src/analysis shard)
target_link_libraries(rankcover_search PUBLIC rankcover_core PRIVATE hwy::hwy hwy::hwy_contrib Eigen3::Eigen
                                                                     PkgConfig::xxhash cereal::cereal)
# The kernels keep vectors in arrays, which SVE's have no size for; every SVE processor also has NEON.
target_compile_definitions(rankcover_search PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# Highway's NEON target names the crypto extension, and g++ will not inline its vectors into a std::array without it.
# No kernel uses its instructions.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_options(rankcover_search PRIVATE -march=armv8-a+crypto)
endif()

# Otherwise g++ copies every accumulator twice in each step of the byte kernels.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_property(SOURCE src/distance/kernels/byte_tiles.cpp PROPERTY COMPILE_OPTIONS -fno-tree-coalesce-vars)
endif()

rankcover_library(rankcover_coordinator STATIC coordinator)
target_link_libraries(rankcover_coordinator PUBLIC rankcover_search rankcover_io
                                            PRIVATE cereal::cereal nlohmann_json::nlohmann_json PkgConfig::xxhash)

include(cmake/libraries.cmake)
if(RANKCOVER_PROGRAM)
  include(cmake/program.cmake)
endif()
if(SKBUILD)
  include(cmake/python.cmake)
elseif(RANKCOVER_INSTALL)
  include(cmake/install.cmake)
endif()

if(RANKCOVER_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  add_subdirectory(tests)
endif()
