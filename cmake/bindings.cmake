# Sets the BINDINGS_* variables, and refuses bindings that the headers or the compiler do not fit.

set(bindings "the Python bindings in ${MLIR_PACKAGE}")
execute_process(
  COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_LIST_DIR}/describe_bindings.py" "${MLIR_PACKAGE}"
  OUTPUT_VARIABLE description ERROR_VARIABLE complaint RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "shapetools cannot use ${bindings}: ${complaint}")
endif()
cmake_language(EVAL CODE "${description}")
message(STATUS "MLIR ${LLVM_PACKAGE_VERSION}, with ${bindings}")

set(fix "Set MLIR_DIR and MLIR_PYTHON_PACKAGE to parts of one build.")
if(BINDINGS_VERSION AND NOT BINDINGS_VERSION VERSION_EQUAL LLVM_PACKAGE_VERSION)
  message(FATAL_ERROR
    "MLIR's headers are of version ${LLVM_PACKAGE_VERSION}, but ${bindings} are of "
    "${BINDINGS_VERSION}. ${fix}")
endif()
find_file(abi_header llvm/Config/abi-breaking.h PATHS ${MLIR_HEADERS} NO_DEFAULT_PATH REQUIRED)
file(STRINGS "${abi_header}" agrees
  REGEX "define LLVM_ENABLE_ABI_BREAKING_CHECKS ${BINDINGS_ABI_CHECKS}")
if(NOT agrees)
  message(FATAL_ERROR
    "${abi_header} and ${bindings} are from different builds, one with assertions and one "
    "without. ${fix}")
endif()
unset(abi_header CACHE)

# A trait's TypeID comes from its name as the compiler spells it. With another spelling all would
# link and load, and no op would seem to have any trait.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set(COMPILER_FAMILY Clang)
else()
  set(COMPILER_FAMILY ${CMAKE_CXX_COMPILER_ID})
endif()
if(BINDINGS_COMPILER AND NOT BINDINGS_COMPILER STREQUAL COMPILER_FAMILY)
  set(command_of_GNU g++)
  set(command_of_Clang clang++)
  set(wanted ${command_of_${BINDINGS_COMPILER}})
  message(FATAL_ERROR
    "This MLIR was compiled by ${wanted}, and would not recognize the traits of code from "
    "${CMAKE_CXX_COMPILER} (${COMPILER_FAMILY}). Set CXX=${wanted}.")
endif()
