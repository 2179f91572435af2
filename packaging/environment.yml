# All that a build needs, for a machine without root. See docs/install.md.
name: rankcover
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - make
  - pkg-config
  - openmpi
  - libboost-devel
  - libboost-mpi
  - cereal
  - cli11
  - eigen
  - fast_float
  - fmt
  - hdf5
  - libhwy
  - libzip
  - nlohmann_json
  - xxhash
  - zstd
