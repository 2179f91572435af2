# find_package(rankcover) gives rankcover::rankcover. With COMPONENTS mpi, it gives rankcover::mpi too.

include(${CMAKE_CURRENT_LIST_DIR}/serial.cmake)

foreach(rankcover_component IN LISTS rankcover_FIND_COMPONENTS)
  if(rankcover_component STREQUAL "mpi" AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/mpi.cmake)
    find_package(MPI QUIET COMPONENTS CXX)
    if(MPI_CXX_FOUND)
      include(${CMAKE_CURRENT_LIST_DIR}/mpi.cmake)
      set(rankcover_mpi_FOUND TRUE)
    endif()
  endif()
  if(rankcover_FIND_REQUIRED_${rankcover_component} AND NOT rankcover_${rankcover_component}_FOUND)
    set(rankcover_FOUND FALSE)
    set(rankcover_NOT_FOUND_MESSAGE
        "No component ${rankcover_component}. There is only mpi, which needs MPI here and in rankcover's build.")
  endif()
endforeach()
