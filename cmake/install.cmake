# What `cmake --install` copies, and the Debian package that `cpack` makes of it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rankcover)
write_basic_package_version_file(rankcoverConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/rankcoverConfig.cmake ${PROJECT_BINARY_DIR}/rankcoverConfigVersion.cmake
        DESTINATION ${config_folder})
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
install(FILES README.md TYPE DOC)

install(TARGETS rankcover_serial EXPORT serial INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT serial NAMESPACE rankcover:: DESTINATION ${config_folder})
if(RANKCOVER_MPI)
  set_property(TARGET rankcover_mpi APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS rankcover_mpi EXPORT mpi)
  install(EXPORT mpi NAMESPACE rankcover:: DESTINATION ${config_folder})
endif()

if(RANKCOVER_PROGRAM)
  install(TARGETS rankcover)
  install(PROGRAMS launch/graph.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/rankcover)

  # The program writes these from its own options. It runs without a launcher's variables, as srun would set them.
  set(describe ${CMAKE_COMMAND} -E env --unset=PMIX_RANK --unset=PMI_RANK --unset=SLURM_STEP_NUM_TASKS
               $<TARGET_FILE:rankcover> --describe)
  add_custom_command(OUTPUT rankcover.1 rankcover.bash _rankcover rankcover.fish DEPENDS rankcover VERBATIM
                     COMMAND ${describe} man > rankcover.1
                     COMMAND ${describe} bash > rankcover.bash
                     COMMAND ${describe} zsh > _rankcover
                     COMMAND ${describe} fish > rankcover.fish)
  add_custom_target(rankcover_descriptions ALL DEPENDS rankcover.1)
  install(FILES ${PROJECT_BINARY_DIR}/rankcover.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/rankcover.bash RENAME rankcover
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${PROJECT_BINARY_DIR}/_rankcover DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  install(FILES ${PROJECT_BINARY_DIR}/rankcover.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The rankcover developers")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "Finds the exact or approximate nearest neighbours of every row of a data set.\nThis package has the program, the C++ libraries and their headers.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  if(RANKCOVER_MPI)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev)
  endif()
  include(CPack)
endif()
