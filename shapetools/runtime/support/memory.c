// The memory of one call. An allocation lies right behind its Buffer.
#include "call.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

_Static_assert(sizeof(Buffer) % 16 == 0, "what follows it must be aligned");

// The allocator returns large blocks to the system, and faulting them in again
// would take a sixth of a model's time. So a program keeps some as spares.
enum { leastSpare = 1 << 16, mostSpares = 32, mostSpareBytes = 1 << 27 };

/// The spare that was used last, of those that would not waste over a half.
static Buffer *takeSpare(Program *program, size_t size) {
  // Not waiting for the lock also keeps the child of a fork from hanging.
  if (size < leastSpare || pthread_mutex_trylock(&program->lock))
    return NULL;
  Buffer **at = &program->spares, *found;
  while ((found = *at) && (found->size < size || found->size / 2 > size))
    at = &found->next;
  if (found)
    *at = found->next;
  pthread_mutex_unlock(&program->lock);
  return found;
}

void shapetools_free_list(Buffer *first) {
  for (Buffer *next; first; first = next) {
    next = first->next;
    free(first);
  }
}

void shapetools_recycle(Program *program, Buffer *buffer) {
  size_t size = malloc_usable_size(buffer) - sizeof *buffer;
  if (size < leastSpare || size > mostSpareBytes ||
      pthread_mutex_trylock(&program->lock)) {
    free(buffer);
    return;
  }
  buffer->size = size;
  buffer->next = program->spares;
  program->spares = buffer;
  for (int count = 1; count < mostSpares && buffer->next &&
                      (size += buffer->next->size) <= mostSpareBytes;
       ++count)
    buffer = buffer->next;
  Buffer *oldest = buffer->next;
  buffer->next = NULL;
  pthread_mutex_unlock(&program->lock);
  shapetools_free_list(oldest);
}

static Buffer *addBuffer(size_t extra) {
  Buffer *buffer = takeSpare(shapetools_current->program, extra);
  if (!buffer && extra <= PTRDIFF_MAX / 2)
    buffer = malloc(sizeof *buffer + extra);
  if (!buffer)
    shapetools_stop(SHAPETOOLS_OUT_OF_MEMORY, "out of memory", "");
  Buffer *head = &shapetools_current->buffers;
  *buffer = (Buffer){head,    head->next, (char *)(buffer + 1), extra, NULL,
                     NOWHERE, ALLOCATED};
  return head->next = head->next->previous = buffer;
}

void *shapetools_allocate(size_t size) {
  char *memory = addBuffer(size)->host;
#ifdef MADV_HUGEPAGE
  // Faulting in small pages takes longer than most loops that fill them.
  const size_t hugePage = 1 << 21, skipped = -(uintptr_t)memory % hugePage;
  if (size >= 2 * hugePage)
    madvise(memory + skipped, (size - skipped) / hugePage * hugePage,
            MADV_HUGEPAGE);
#endif
  return memory;
}

void shapetools_release(void *memory) {
  if (!memory)
    return;
  Buffer *buffer = shapetools_buffer_at(memory);
  if (!buffer) {
    free(memory); // A shared library has allocated it.
    return;
  }
  buffer->previous->next = buffer->next;
  buffer->next->previous = buffer->previous;
  if (buffer->device)
    shapetools_current->program->device->release(buffer->device);
  shapetools_recycle(shapetools_current->program, buffer);
}

Buffer *shapetools_borrow(void *memory, size_t size, int role) {
  Buffer *buffer = addBuffer(0);
  buffer->host = memory;
  buffer->size = size;
  buffer->contents = ON_HOST;
  buffer->role = role;
  return buffer;
}

Buffer *shapetools_buffer_at(const void *address) {
  Buffer *head = &shapetools_current->buffers, *found = NULL;
  for (Buffer *at = head->next; at != head; at = at->next) {
    size_t offset = (uintptr_t)address - (uintptr_t)at->host;
    if (offset && offset >= at->size)
      continue;
    if (at->role == ALLOCATED)
      return at;
    // Arguments may overlap. The one that reaches furthest serves them all.
    if (!found || at->host + at->size > found->host + found->size)
      found = at;
  }
  return found;
}

static void copyAxes(int64_t itemSize, int64_t rank, int64_t axis,
                     const Descriptor *from, const char *source,
                     const Descriptor *to, char *target) {
  int64_t count = axis < rank ? from->extents[axis] : 1;
  int64_t sourceStride = axis < rank ? from->extents[rank + axis] : 1;
  int64_t targetStride = axis < rank ? to->extents[rank + axis] : 1;
  if (axis + 1 >= rank && sourceStride == 1 && targetStride == 1) {
    memmove(target, source, count * itemSize);
    return;
  }
  for (int64_t i = 0; i < count; ++i)
    copyAxes(itemSize, rank, axis + 1, from,
             source + i * sourceStride * itemSize, to,
             target + i * targetStride * itemSize);
}

/// Stands in for upstream's `memrefCopy`, which is in a library of MLIR's.
void shapetools_copy(int64_t itemSize, Unranked *from, Unranked *to) {
  const Descriptor *source = from->descriptor, *target = to->descriptor;
  for (int64_t axis = 0; axis < from->rank; ++axis)
    if (source->extents[axis] == 0)
      return;
  copyAxes(itemSize, from->rank, 0, source,
           source->aligned + source->offset * itemSize, target,
           target->aligned + target->offset * itemSize);
}
