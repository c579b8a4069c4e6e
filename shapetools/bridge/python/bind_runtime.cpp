// Calls compiled code through the C of runtime/support, without the GIL.
#include "python/convert.h"

#include "../../runtime/support/program.h"
#include "codegen/machine_code.h"
#include "codegen/transforms.h"
#include "llvm/ADT/ScopeExit.h"

extern "C" long long shapetools_emulated_traffic[2];

namespace shapetools {
namespace {

/// The elements of a result, which NumPy views in place.
struct ResultMemory {
  ResultMemory(const shapetools_array &array, int64_t size)
      : allocation(array.allocation, free), data(array.data), size(size) {}

  static int view(PyObject *self, Py_buffer *buffer, int flags) {
    auto *memory = nb::inst_ptr<ResultMemory>(self);
    return PyBuffer_FillInfo(buffer, self, memory->data, memory->size,
                             /*readonly=*/0, flags);
  }

  std::unique_ptr<void, void (*)(void *)> allocation;
  void *data;
  int64_t size;
};

class CompiledEntry {
public:
  /// Each slot is a rank, the size of an element, and whether it is written.
  CompiledEntry(uintptr_t address, nb::list arguments, nb::list results,
                nb::str target, int64_t threads) {
    for (nb::list side : {arguments, results})
      for (nb::handle slot : side)
        slots.push_back({"", from<int64_t>(slot[0]), nullptr,
                         from<int64_t>(slot[1]), from<bool>(slot[2])});
    StringRef name = target.c_str();
    program = {reinterpret_cast<void (*)(void **)>(address),
               static_cast<int64_t>(arguments.size()),
               static_cast<int64_t>(results.size()),
               slots.data(),
               name == "cpu"   ? nullptr
               : name == "gpu" ? &shapetools_cuda
                               : &shapetools_emulator,
               threads,
               PTHREAD_MUTEX_INITIALIZER,
               nullptr,
               nullptr};
  }
  CompiledEntry(const CompiledEntry &) = delete;
  ~CompiledEntry() { shapetools_unload(&program); }

  /// A list of memories with their shapes, or the status, message and place.
  nb::object call(nb::list arrays) {
    if (static_cast<int64_t>(arrays.size()) != program.argumentCount)
      throw UsageError("the number of arguments is wrong");
    SmallVector<Py_buffer, 4> views;
    views.reserve(arrays.size());
    auto release = llvm::scope_exit([&] {
      for (Py_buffer &view : views)
        PyBuffer_Release(&view);
    });
    SmallVector<shapetools_array, 4> arguments, results;
    arguments.resize_for_overwrite(program.argumentCount);
    results.resize_for_overwrite(program.resultCount);
    for (auto [position, argument] : llvm::enumerate(arguments)) {
      Py_buffer view;
      if (PyObject_GetBuffer(arrays[position].ptr(), &view, PyBUF_ND))
        throw nb::python_error();
      views.push_back(view);
      argument.data = view.buf;
      argument.rank = view.ndim;
      std::copy_n(view.shape, view.ndim, argument.shape);
    }

    shapetools_error error;
    shapetools_status status;
    {
      nb::gil_scoped_release unlocked;
      status =
          shapetools_call(&program, arguments.data(), results.data(), &error);
    }
    if (status != SHAPETOOLS_OK)
      return nb::make_tuple(static_cast<int>(status), nb::bytes(error.message),
                            nb::bytes(error.place));
    nb::list received;
    for (auto [position, result] : llvm::enumerate(results)) {
      int64_t size = slots[program.argumentCount + position].itemSize;
      nb::list shape;
      for (int64_t extent : ArrayRef(result.shape, result.rank)) {
        shape.append(extent);
        size *= extent;
      }
      received.append(nb::make_tuple(ResultMemory(result, size), shape));
    }
    return received;
  }

private:
  std::vector<Slot> slots;
  Program program;
};

void fuseWhereWanted(Operation *scope, nb::handle isWanted) {
  std::exception_ptr thrown;
  fuseElementwise(scope, [&](OpOperand *operand) {
    try {
      return !thrown && nb::cast<bool>(isWanted(toPython(operand->getOwner()),
                                                operand->getOperandNumber()));
    } catch (...) {
      thrown = std::current_exception();
      return false;
    }
  });
  if (thrown)
    std::rethrow_exception(thrown);
}

/// The view is valid for as long as the attribute's context.
nb::object viewOfElements(nb::handle attribute) {
  auto bytes = rawElements(
      unwrap(require<py::PyAttribute>(attribute, "an attribute").get()));
  if (!bytes || bytes->empty())
    return nb::none();
  return nb::steal(PyMemoryView_FromMemory(const_cast<char *>(bytes->data()),
                                           bytes->size(), PyBUF_READ));
}

} // namespace

void bindRuntime(nb::module_ &module) {
  static PyType_Slot viewable[] = {
      {Py_bf_getbuffer, reinterpret_cast<void *>(ResultMemory::view)},
      {0, nullptr}};
  nb::class_<ResultMemory>(module, "ResultMemory", nb::type_slots(viewable));
  nb::class_<CompiledEntry>(module, "CompiledEntry")
      .def(nb::init<uintptr_t, nb::list, nb::list, nb::str, int64_t>())
      .def("call", &CompiledEntry::call);
  nb::class_<LoadedObject>(module, "LoadedObject")
      .def("__init__",
           [](LoadedObject *self, nb::bytes object,
              const std::map<std::string, uintptr_t> &symbols) {
             new (self) LoadedObject(bytesOf(object), symbols);
           })
      .def("look_up", [](LoadedObject &self, const std::string &name) {
        return self.lookUp(name);
      });
  module
      .def("support_symbols",
           [] {
             nb::dict symbols;
             for (const Symbol *at = shapetools_symbols; at->name; ++at)
               symbols[at->name] = reinterpret_cast<uintptr_t>(at->address);
             return symbols;
           })
      .def("fuse_elementwise", converted(fuseWhereWanted))
      .def("approximate_math", converted(approximateMath))
      .def("raw_elements", viewOfElements)
      .def("host_cpu",
           [] {
             auto [name, features] = hostCpu();
             return nb::make_tuple(name, toPython(features));
           })
      .def("cpu_names", converted(cpuNames))
      .def("cpu_features", converted(cpuFeatures))
      .def("cuda_problem", shapetools_cuda_problem)
      .def("cuda_chip", shapetools_cuda_chip)
      .def("usable_cpus", shapetools_usable_cpus)
      .def("cpu_quota", shapetools_cpu_quota)
      .def("emulated_traffic", [] {
        return nb::make_tuple(shapetools_emulated_traffic[0],
                              shapetools_emulated_traffic[1]);
      });
}

} // namespace shapetools
