cmake_minimum_required(VERSION 3.20)
project(shapetools LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# The MLIR headers are most of the work, so each part reads them once.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

# Either file sets MLIR_PACKAGE (the folder `mlir` of the bindings), MLIR_HEADERS, MLIR_LIBRARIES,
# LLVM_LIBRARIES (folders), LLVM_PACKAGE_VERSION, LLVM_ENABLE_ASSERTIONS and LLVM_ENABLE_RTTI.
if(NOT MLIR_DIR)
  set(MLIR_DIR "$ENV{MLIR_DIR}")
endif()
if(MLIR_DIR)
  include(cmake/own_mlir.cmake)
else()
  include(cmake/wheels.cmake)
endif()
include(cmake/bindings.cmake)
include(cmake/nanobind.cmake)

# MLIR's classes have other members with assertions, and only with RTTI have they a typeinfo.
if(LLVM_ENABLE_ASSERTIONS)
  set(ASSERTIONS_FLAG -UNDEBUG)
else()
  set(ASSERTIONS_FLAG -DNDEBUG)
endif()
if(LLVM_ENABLE_RTTI)
  set(RTTI_FLAG -frtti)
else()
  set(RTTI_FLAG -fno-rtti)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${ASSERTIONS_FLAG};${ABI_FLAGS}>")

# The folders that derive from MLIR's classes, in units of about the same cost.
include_directories(shapetools/bridge)
function(add_unit name)
  list(TRANSFORM ARGN REPLACE ".+" "shapetools/bridge/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/nanobind_instances.cpp$")
  add_library(${name} OBJECT ${sources})
  target_compile_options(${name} PRIVATE ${RTTI_FLAG} -Wall)
  target_include_directories(${name} SYSTEM PUBLIC ${MLIR_HEADERS})
endfunction()
add_unit(drivers compat support debug upstream rewriter pdl greedy conversion)
add_unit(extensions registry analysis codegen helpers)
include(cmake/helpers.cmake)
target_compile_options(extensions PRIVATE -O1) # None of it is hot, and the first build is quicker.

# What compiled programs call. The same files go into each library that `compile` emits.
file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS shapetools/runtime/support/*.c)
add_library(support OBJECT ${SUPPORT_SOURCES})
target_compile_options(support PRIVATE -Wall -fvisibility=hidden -D_GNU_SOURCE)
set_target_properties(support PROPERTIES UNITY_BUILD OFF) # emulator_fibers.c configures libc.

# The part that sees Python. It shares the bindings' nanobind domain, and so their classes.
file(GLOB PYTHON_SOURCES CONFIGURE_DEPENDS shapetools/bridge/python/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_DOMAIN ${BINDINGS_DOMAIN} ${PYTHON_SOURCES}
  shapetools/bridge/compat/nanobind_instances.cpp)
target_compile_definitions(_native PRIVATE MLIR_BINDINGS_PYTHON_DOMAIN=${BINDINGS_DOMAIN})
set_source_files_properties(shapetools/bridge/compat/nanobind_instances.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON INCLUDE_DIRECTORIES "${NB_DIR}/src;${NB_DIR}/ext/robin_map/include")
target_link_libraries(_native PRIVATE drivers extensions support ${CMAKE_DL_LIBS})
include(cmake/linking.cmake)
install(TARGETS _native LIBRARY DESTINATION shapetools/bridge)

include(cmake/record.cmake)

# What PDLL may include. The wheels that are needed at run time have no .td files.
set(INCLUDE shapetools/bridge/include)
foreach(folder ${MLIR_HEADERS})
  if(IS_DIRECTORY "${folder}/mlir")
    install(DIRECTORY "${folder}/mlir/" DESTINATION ${INCLUDE}/mlir
      FILES_MATCHING PATTERN "*.td" PATTERN "Passes.td" EXCLUDE)
  endif()
endforeach()
install(FILES shapetools/rewrite/pdl/DialectConversion.pdll DESTINATION ${INCLUDE}/mlir/Transforms)
install(FILES pdl/natives.pdll DESTINATION ${INCLUDE}/shapetools)
