# cmake -S . -B build -DMLIR_DIR=PREFIX/lib/cmake/mlir && cmake --build build
# Use the family of compiler that built MLIR, GCC or Clang: the two name traits differently.
cmake_minimum_required(VERSION 3.20)
project($stem LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

# For headers that have no CMake package, give MLIR_INCLUDE_DIRS instead.
if(NOT MLIR_INCLUDE_DIRS)
  find_package(MLIR REQUIRED CONFIG)
endif()

# MLIR's symbols are left for mlir-opt to supply.
add_library(plugin MODULE $stem.cpp plugin/Plugin.cpp)
set_target_properties(plugin PROPERTIES PREFIX "")
target_compile_options(plugin PRIVATE -fno-rtti)
target_include_directories(plugin SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}$own_folders)
