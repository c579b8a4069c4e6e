// The one file that reads nanobind's internals, whose layout is fixed by the
// ABI that the build has matched. It is compiled apart, for their macros.
#include "compat/nanobind_instances.h"

#include <nb_internals.h>

namespace shapetools {
using namespace nanobind::detail;

std::vector<PyObject *> liveInstances() {
  std::vector<PyObject *> instances;
  auto add = [&](PyObject *instance) {
    if (Py_REFCNT(instance) > 0 && nanobind::inst_ready(instance))
      instances.push_back(instance);
  };
  for (auto &[address, entry] : internals->shards[0].inst_c2p) {
    if (!nb_is_seq(entry))
      add(static_cast<PyObject *>(entry));
    else
      for (nb_inst_seq *link = nb_get_seq(entry); link; link = link->next)
        add(link->inst);
  }
  return instances;
}

size_t instanceTableSize() {
  auto &table = internals->shards[0].inst_c2p;
  // By itself it never shrinks.
  if (table.bucket_count() > 16 * table.size() + 1024)
    table.rehash(4 * table.size());
  return table.bucket_count();
}

} // namespace shapetools
