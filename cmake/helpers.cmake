# The bindings of upstream's helpers, generated from their rows in shapetools/helpers/.

set(generated "${CMAKE_BINARY_DIR}/generated")
file(GLOB rows CONFIGURE_DEPENDS shapetools/helpers/*.py)
add_custom_command(
  OUTPUT "${generated}/helper_rows.inc"
  COMMAND "${Python_EXECUTABLE}" -B "${PROJECT_SOURCE_DIR}/cmake/generate_helpers.py"
          "${generated}/helper_rows.inc"
  DEPENDS ${rows} cmake/generate_helpers.py)
target_sources(extensions PRIVATE "${generated}/helper_rows.inc")
target_include_directories(extensions PRIVATE "${generated}")
