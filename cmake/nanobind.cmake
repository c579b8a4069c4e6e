# Finds a nanobind with the ABI of the bindings, whose classes the bridge shares.

set(candidates ${nanobind_DIR} $ENV{nanobind_DIR})
# With -E, Python sees the environment that pip installs into, and not its isolated one.
foreach(flags -P -PE)
  execute_process(COMMAND "${Python_EXECUTABLE}" ${flags} -m nanobind --cmake_dir
    OUTPUT_VARIABLE importable OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  list(APPEND candidates ${importable})
endforeach()
foreach(candidate ${candidates})
  if(EXISTS "${candidate}/../src/nb_abi.h")
    file(STRINGS "${candidate}/../src/nb_abi.h" agrees
      REGEX "define NB_INTERNALS_VERSION ${BINDINGS_NANOBIND_ABI}$")
    if(agrees)
      set(nanobind_DIR "${candidate}")
      find_package(nanobind CONFIG REQUIRED)
      return()
    endif()
  endif()
endforeach()

set(release_16 2.9)
set(release_17 2.10)
set(release_18 2.11)
set(release_19 2.12)
set(release_20 2.14)
set(release_21 2.15)
if(release_${BINDINGS_NANOBIND_ABI})
  set(fix "Run `pip install 'nanobind==${release_${BINDINGS_NANOBIND_ABI}}.*'` first")
else()
  set(fix "Install the nanobind that built them")
endif()
message(FATAL_ERROR
  "The Python bindings in ${MLIR_PACKAGE} have version ${BINDINGS_NANOBIND_ABI} of nanobind's ABI, "
  "and no nanobind here has. ${fix}, or set nanobind_DIR to its folder `cmake`.")
