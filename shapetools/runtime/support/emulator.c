// A GPU on the CPU. Its memory is separate from the host's and starts as NaNs,
// and it refuses the launches that CUDA would, so a missing copy or bounds
// check shows.
#include "call.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/// In the order of `EMULATED_IDS` in gpu/emulation.py.
enum { BLOCK, THREAD, BLOCKS, THREADS, ID_COUNT };
static _Thread_local int64_t ids[ID_COUNT];

int64_t shapetools_emulated_id(int64_t which) { return ids[which]; }

void shapetools_emulated_buffer(const void *address) {
  // All threads have the same arguments, and the last runs first.
  if (!address || ids[BLOCK] + 1 < ids[BLOCKS] ||
      ids[THREAD] + 1 < ids[THREADS])
    return;
  Buffer *head = &shapetools_current->buffers;
  for (Buffer *at = head->next; at != head; at = at->next)
    if (at->device &&
        (uintptr_t)address - (uintptr_t)at->device < at->size + 64)
      return;
  shapetools_stop(SHAPETOOLS_DEVICE_FAILED,
                  "a kernel was given an address that is not on the device",
                  "");
}

/// The bytes that have gone to the device, and come from it.
atomic_llong shapetools_emulated_traffic[2];

static const char *doNothing(void) { return NULL; }

static const char *allocateNans(void **memory, size_t size) {
  if (posix_memalign(memory, 256, size))
    return "out of memory";
  memset(*memory, 0xff, size);
  return NULL;
}

static const char *copyIn(void *to, const void *from, size_t size) {
  shapetools_emulated_traffic[0] += size;
  memcpy(to, from, size);
  return NULL;
}

static const char *copyOut(void *to, const void *from, size_t size) {
  shapetools_emulated_traffic[1] += size;
  memcpy(to, from, size);
  return NULL;
}

static const char *runThreads(Program *program, const void *code,
                              const char *name, int64_t blocks, int64_t threads,
                              void **parameters) {
  if (blocks < 1 || blocks > INT32_MAX || threads < 1 || threads > 1024)
    return "the launch is outside the limits of a grid";
  void (*kernel)(void **) = (void (*)(void **))code;
  ids[BLOCKS] = blocks;
  ids[THREADS] = threads;
  // Last to first, since a kernel may not count on any order.
  for (ids[BLOCK] = blocks - 1; ids[BLOCK] >= 0; --ids[BLOCK])
    for (ids[THREAD] = threads - 1; ids[THREAD] >= 0; --ids[THREAD])
      kernel(parameters);
  return NULL;
}

const Device shapetools_emulator = {doNothing,  doNothing, allocateNans,
                                    free,       copyIn,    copyOut,
                                    runThreads, NULL,      NULL};
