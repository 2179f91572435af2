find_package(Boost REQUIRED COMPONENTS iostreams)
# Debian's CMake package for libzip insists on its command-line tools, so the libraries are found by name.
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)

rankcover_library(rankcover_io ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rankcover_io PUBLIC rankcover_core PRIVATE Boost::iostreams ${ZIP_LIBRARY} ${ZSTD_LIBRARY}
                                                                 HDF5::HDF5)
