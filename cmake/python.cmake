# The Python module, which pip builds through scikit-build-core. It holds the library's code itself.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(rankcover_python NB_SUPPRESS_WARNINGS python/binding.cpp)
set_target_properties(rankcover_python PROPERTIES OUTPUT_NAME _core)
target_compile_definitions(rankcover_python PRIVATE RANKCOVER_VERSION="${PROJECT_VERSION}")
target_link_libraries(rankcover_python PRIVATE rankcover_calls)
target_link_options(rankcover_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
# The warnings are for our own code.
target_compile_options(nanobind-static PRIVATE -w)
install(TARGETS rankcover_python DESTINATION rankcover)
