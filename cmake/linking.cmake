# Links the bridge to the one copy of MLIR in the process: the libraries that the bindings load.
# What follows them adds only what they lack: the body of mlir-opt, and two sets of patterns.

set(loaded ${BINDINGS_LIBRARIES})
list(FILTER loaded EXCLUDE REGEX "/libnanobind[^/]*$")
target_link_libraries(_native PRIVATE ${loaded})
# They need no run path: `import mlir.ir` has loaded them by the time the bridge is imported.
set_target_properties(_native PROPERTIES SKIP_BUILD_RPATH ON)

if(loaded MATCHES "/libMLIR\\.so")
  return()
endif()

set(opt_libraries OptLib Debug Observers PluginsLib RemarkStreamer)
if(EXISTS "${MLIR_LIBRARIES}/libMLIROptLib.so") # BUILD_SHARED_LIBS
  list(APPEND opt_libraries MathTransforms ControlFlowTransforms)
  list(TRANSFORM opt_libraries REPLACE ".+" "${MLIR_LIBRARIES}/libMLIR\\0.so")
  target_link_libraries(_native PRIVATE ${opt_libraries})
  set_target_properties(_native PROPERTIES INSTALL_RPATH "${MLIR_LIBRARIES}")
  return()
endif()

# Of these five, the bindings have all the rest. Given the whole archives, the linker would take
# second copies of it for the sake of some inline function.
function(link_member archive member)
  execute_process(
    COMMAND "${CMAKE_AR}" x "${MLIR_LIBRARIES}/libMLIR${archive}.a" ${member}.cpp.o
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  target_sources(_native PRIVATE "${CMAKE_BINARY_DIR}/${member}.cpp.o")
endfunction()
link_member(Pass PassManagerOptions)
link_member(IR Unit)
link_member(MathTransforms PolynomialApproximation)
link_member(Support ToolUtilities)
link_member(ControlFlowTransforms StructuralTypeConversions)
list(TRANSFORM opt_libraries REPLACE ".+" "${MLIR_LIBRARIES}/libMLIR\\0.a")
target_link_libraries(_native PRIVATE ${opt_libraries})
if(NOT loaded MATCHES "/libLLVM")
  target_link_libraries(_native PRIVATE "${LLVM_LIBRARIES}/libLLVMSupport.a")
endif()
