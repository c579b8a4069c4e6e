# A user's own MLIR: the build or install tree that MLIR_DIR is in, and its Python bindings.

set(or_wheels "or leave MLIR_DIR unset to use MLIR from PyPI")
get_filename_component(MLIR_DIR "${MLIR_DIR}" ABSOLUTE)
if(NOT EXISTS "${MLIR_DIR}/MLIRConfig.cmake")
  message(FATAL_ERROR
    "MLIR_DIR is ${MLIR_DIR}, which has no MLIRConfig.cmake. Give the absolute path of the folder "
    "lib/cmake/mlir in a build or an install of MLIR 22, ${or_wheels}.")
endif()
find_package(MLIR CONFIG REQUIRED)
if(LLVM_PACKAGE_VERSION VERSION_LESS 22.1 OR LLVM_PACKAGE_VERSION VERSION_GREATER_EQUAL 23)
  message(FATAL_ERROR
    "MLIR_DIR is ${MLIR_DIR}, which is MLIR ${LLVM_PACKAGE_VERSION}, but shapetools needs a "
    "release of MLIR 22. Point it at one, ${or_wheels}.")
endif()

get_filename_component(MLIR_LIBRARIES "${MLIR_CMAKE_DIR}/../.." ABSOLUTE)
get_filename_component(prefix "${MLIR_LIBRARIES}/.." ABSOLUTE)
set(LLVM_LIBRARIES "${LLVM_LIBRARY_DIR}")
set(MLIR_HEADERS ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
set(MLIR_TOOLS "${prefix}/bin" "${LLVM_TOOLS_BINARY_DIR}")
list(REMOVE_DUPLICATES MLIR_HEADERS)
list(REMOVE_DUPLICATES MLIR_TOOLS)
separate_arguments(ABI_FLAGS UNIX_COMMAND "${LLVM_DEFINITIONS}")
list(FILTER ABI_FLAGS INCLUDE REGEX "_GLIBCXX_USE_CXX11_ABI|_GLIBCXX_DEBUG|EXPENSIVE_CHECKS")

if(NOT MLIR_PYTHON_PACKAGE)
  set(MLIR_PYTHON_PACKAGE "$ENV{MLIR_PYTHON_PACKAGE}")
endif()
if(MLIR_PYTHON_PACKAGE)
  set(candidates "${MLIR_PYTHON_PACKAGE}" "${MLIR_PYTHON_PACKAGE}/mlir")
else()
  # Where an install and a build tree keep them.
  set(candidates "${prefix}" "${prefix}/tools/mlir")
  list(TRANSFORM candidates APPEND /python_packages/mlir_core/mlir)
  # With -E, Python sees the environment that pip installs into, and not its isolated one.
  foreach(flags -P -PE)
    execute_process(
      COMMAND "${Python_EXECUTABLE}" ${flags} -c
        "import mlir; print(*mlir.__path__, sep=';', end='')"
      OUTPUT_VARIABLE importable ERROR_QUIET)
    list(APPEND candidates ${importable})
  endforeach()
endif()
foreach(candidate ${candidates})
  if(IS_DIRECTORY "${candidate}/_mlir_libs")
    get_filename_component(MLIR_PACKAGE "${candidate}" ABSOLUTE)
    return()
  endif()
endforeach()
list(JOIN candidates "\n  " looked)
message(FATAL_ERROR
  "The Python bindings of the MLIR in ${prefix} were not found. Build it with "
  "-DMLIR_ENABLE_BINDINGS_PYTHON=ON, or set MLIR_PYTHON_PACKAGE to their folder `mlir`, "
  "${or_wheels}. They are not in:\n  ${looked}")
