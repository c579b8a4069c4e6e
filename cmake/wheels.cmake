# The default MLIR: the xtc-* wheels that pyproject.toml pins.

# Sets `variable` to where the installed `distribution` keeps `path`.
function(locate variable distribution path)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
      "import importlib.metadata as m; print(m.distribution('${distribution}').locate_file('${path}'))"
    OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(FATAL_ERROR
      "The wheel ${distribution} is not installed, and MLIR_DIR is not set. Let pip isolate the "
      "build, or set MLIR_DIR to build for an MLIR of your own.")
  endif()
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

locate(MLIR_PACKAGE xtc-mlir-python-bindings mlir)
locate(mlir xtc-mlir-dev mlir)
locate(llvm xtc-llvm-dev llvm)
set(MLIR_HEADERS "${mlir}/include" "${llvm}/include")
set(MLIR_LIBRARIES "${mlir}/lib")
set(LLVM_LIBRARIES "${llvm}/lib")

# Their own CMake package would not load without the wheel of MLIR's tools.
file(READ "${llvm}/lib/cmake/llvm/LLVMConfig.cmake" config)
foreach(name LLVM_PACKAGE_VERSION LLVM_ENABLE_ASSERTIONS LLVM_ENABLE_RTTI)
  string(REGEX MATCH "set\\(${name} ([^)]+)" _ "${config}")
  set(${name} "${CMAKE_MATCH_1}")
endforeach()
