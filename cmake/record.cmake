# Writes shapetools/_build.py: what toolchain.py needs to know about this build.

# Sets `variable` to a Python list of the other arguments.
function(python_list variable)
  list(TRANSFORM ARGN REPLACE "[\\\"]" "\\\\\\0")
  list(TRANSFORM ARGN REPLACE ".+" "\"\\0\"")
  list(JOIN ARGN ", " items)
  set(${variable} "[${items}]" PARENT_SCOPE)
endfunction()

set(own None)
if(MLIR_DIR)
  python_list(folders "${MLIR_DIR}" "${MLIR_PACKAGE}" "${MLIR_LIBRARIES}")
  python_list(tools ${MLIR_TOOLS})
  python_list(headers ${MLIR_HEADERS})
  set(own "(*${folders}, ${tools}, ${headers})")
endif()
python_list(flags ${ASSERTIONS_FLAG} ${RTTI_FLAG} ${ABI_FLAGS})
python_list(compiler "${CMAKE_CXX_COMPILER}")

# The start of a library has the sizes of its segments, and its build ID if it has one.
set(fingerprinted ${BINDINGS_LIBRARIES})
list(FILTER fingerprinted INCLUDE REGEX
  "/lib(MLIRPython|nanobind|(MLIR|LLVM|MLIRIR|LLVMSupport)[.-])[^/]*$")
set(library_starts "")
foreach(library ${fingerprinted})
  get_filename_component(name "${library}" NAME)
  file(READ "${library}" start LIMIT 1024 HEX)
  string(APPEND library_starts "    \"${name}\": \"${start}\",\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fingerprinted})

file(WRITE "${CMAKE_BINARY_DIR}/_build.py" "\
VERSION = \"${LLVM_PACKAGE_VERSION}\"
OWN_MLIR = ${own}
COMPILER_FAMILY = \"${COMPILER_FAMILY}\"
[COMPILER] = ${compiler}
FLAGS = ${flags}
LIBRARY_STARTS = {
${library_starts}}
")
install(FILES "${CMAKE_BINARY_DIR}/_build.py" DESTINATION shapetools)
