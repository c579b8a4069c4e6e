// Workgroup memory, and the races on it. Any one order of the threads hides
// some missing barriers, so each access is checked against the others since
// the last barrier.
#include "emulator.h"

#include <stdlib.h>
#include <string.h>

/// As in gpu/emulated_checks.py.
enum { READ, WRITE, ATOMIC, KIND_COUNT };
enum { DYNAMIC_KEY = -1, NOBODY = -1, SEVERAL = -2, ALIGNMENT = 1024 };

/// Which thread has used an element in each way, in one phase.
typedef struct Users {
  int64_t phase;
  int16_t by[KIND_COUNT];
} Users;

/// One buffer, and the list of the others.
typedef struct Workgroup {
  struct Workgroup *next;
  int64_t key;
  size_t size;
  /// `previous` is `data` before the write that is being checked.
  char *data, *previous;
  /// For each byte at which an element starts.
  Users users[];
} Workgroup;

static void fillWithNans(Workgroup *buffer) {
  memset(buffer->data, 0xff, buffer->size);
  memset(buffer->previous, 0xff, buffer->size);
}

static Workgroup *bufferFor(Emulation *run, int64_t key, size_t size) {
  for (Workgroup *at = run->workgroup; at; at = at->next)
    if (at->key == key)
      return at;
  Workgroup *buffer = shapetools_emulator_allocate(
      sizeof *buffer + size * (sizeof(Users) + 2) + ALIGNMENT);
  char *previous = (char *)(buffer->users + size), *data = previous + size;
  data += -(uintptr_t)data % ALIGNMENT;
  *buffer = (Workgroup){run->workgroup, key, size, data, previous};
  memset(buffer->users, 0, size * sizeof(Users));
  fillWithNans(buffer);
  return run->workgroup = buffer;
}

void _mlir_ciface_shapetools_emulated_workgroup(Descriptor *bytes, int64_t key,
                                                int64_t size) {
  Emulation *run = shapetools_emulation;
  if (key == DYNAMIC_KEY)
    size = run->launch->sharedBytes;
  bytes->allocated = bytes->aligned = bufferFor(run, key, size)->data;
  bytes->offset = 0;
  bytes->extents[0] = size;
  bytes->extents[1] = 1;
}

static int noteUse(Emulation *run, Workgroup *buffer, size_t offset,
                   size_t size, int64_t kind) {
  Users *users = &buffer->users[offset];
  if (users->phase != run->phase)
    *users = (Users){run->phase, {NOBODY, NOBODY, NOBODY}};
  int16_t self = run->thread, *by = users->by;
  if (kind != READ) {
    char *now = buffer->data + offset, *before = buffer->previous + offset;
    // Threads may all write the same value, and then each may read it.
    if (kind == WRITE && by[ATOMIC] == NOBODY && !memcmp(now, before, size)) {
      by[WRITE] = by[WRITE] == NOBODY ? NOBODY : self;
      return 1;
    }
    memcpy(before, now, size);
  }
  for (int other = 0; other < KIND_COUNT; ++other)
    if (by[other] != NOBODY && by[other] != self &&
        (other != kind || kind == WRITE))
      return 0;
  by[kind] = by[kind] == NOBODY || by[kind] == self ? self : SEVERAL;
  return 1;
}

int64_t shapetools_emulated_access(const char *address, int64_t size,
                                   int64_t count, int64_t kind) {
  Emulation *run = shapetools_emulation;
  for (Workgroup *at = run->workgroup; at; at = at->next) {
    size_t offset = (uintptr_t)address - (uintptr_t)at->data;
    for (; count && offset < at->size && size <= at->size - offset;
         --count, offset += size)
      if (!noteUse(run, at, offset, size, kind))
        return 0;
  }
  return 1;
}

void shapetools_reset_workgroup(Emulation *run) {
  for (Workgroup *at = run->workgroup; at; at = at->next)
    fillWithNans(at);
}

void shapetools_free_workgroup(Emulation *run) {
  for (Workgroup *at = run->workgroup, *next; at; at = next) {
    next = at->next;
    free(at);
  }
}
