# The public libraries: rankcover::rankcover, and rankcover::mpi, which adds a team of ranks to it.

rankcover_library(rankcover_calls OBJECT library)
target_include_directories(rankcover_calls PUBLIC include)
target_link_libraries(rankcover_calls PUBLIC rankcover_coordinator)

function(rankcover_publish target name file)
  add_library(rankcover::${name} ALIAS ${target})
  # Until 1.0, any minor version may change the interface.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${file} VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
endfunction()

add_library(rankcover_serial SHARED)
rankcover_publish(rankcover_serial rankcover rankcover)
target_include_directories(rankcover_serial INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(rankcover_serial INTERFACE cxx_std_20)
target_link_libraries(rankcover_serial PRIVATE rankcover_calls)

if(RANKCOVER_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  find_package(Boost CONFIG REQUIRED COMPONENTS mpi serialization)

  rankcover_library(rankcover_transport STATIC coordinator/mpi)
  target_link_libraries(rankcover_transport PUBLIC rankcover_core MPI::MPI_CXX PRIVATE Boost::mpi Boost::serialization)

  rankcover_library(rankcover_mpi SHARED library/mpi)
  rankcover_publish(rankcover_mpi mpi rankcover_mpi)
  target_link_libraries(rankcover_mpi PUBLIC rankcover_serial MPI::MPI_CXX PRIVATE rankcover_transport)
endif()
