// Arrays to descriptors and back, around one call of the compiled code.
#include "call.h"

#include <stdlib.h>
#include <string.h>

_Thread_local Call *shapetools_current;

void shapetools_stop(shapetools_status status, const char *message,
                     const char *place) {
  Call *call = shapetools_current;
  call->status = status;
  call->error = (shapetools_error){message, place};
  if (call->leaveKernel)
    call->leaveKernel();
  longjmp(call->escape, 1);
}

static void fail(const char *message, const char *place) {
  shapetools_stop(SHAPETOOLS_CONSTRAINT_FAILED, message, place);
}

const Symbol shapetools_symbols[] = {
    {"shapetools_stop", (void *)shapetools_stop},
    {"shapetools_allocate", (void *)shapetools_allocate},
    {"shapetools_release", (void *)shapetools_release},
    {"shapetools_copy", (void *)shapetools_copy},
    {"shapetools_spread", (void *)shapetools_spread},
    {"shapetools_host_read", (void *)shapetools_host_read},
    {"shapetools_host_write", (void *)shapetools_host_write},
    {"shapetools_use_global", (void *)shapetools_use_global},
    {"shapetools_launch", (void *)shapetools_launch},
    {"shapetools_emulated_id", (void *)shapetools_emulated_id},
    {"shapetools_emulated_buffer", (void *)shapetools_emulated_buffer},
    {"shapetools_emulated_poll", (void *)shapetools_emulated_poll},
    {"shapetools_emulated_print", (void *)shapetools_emulated_print},
    {"shapetools_emulated_barrier", (void *)shapetools_emulated_barrier},
    {"shapetools_emulated_shuffle", (void *)shapetools_emulated_shuffle},
    {"shapetools_emulated_return", (void *)shapetools_emulated_return},
    {"shapetools_emulated_access", (void *)shapetools_emulated_access},
    {"_mlir_ciface_shapetools_emulated_workgroup",
     (void *)_mlir_ciface_shapetools_emulated_workgroup},
    {"__truncsfbf2", (void *)__truncsfbf2},
    {"__truncdfbf2", (void *)__truncdfbf2},
    {NULL, NULL}};

static size_t descriptorSize(int64_t rank) {
  return sizeof(Descriptor) + 2 * rank * sizeof(int64_t);
}

/// Returns the number of elements.
static int64_t describe(Descriptor *descriptor, const shapetools_array *array) {
  descriptor->allocated = descriptor->aligned = array->data;
  descriptor->offset = 0;
  int64_t count = 1;
  for (int64_t axis = array->rank - 1; axis >= 0; --axis) {
    descriptor->extents[axis] = array->shape[axis];
    descriptor->extents[array->rank + axis] = count;
    count *= array->shape[axis];
  }
  return count;
}

static void check(const shapetools_array *array, const Slot *slot) {
  if (array->rank < 0 || array->rank > SHAPETOOLS_MAX_RANK ||
      (slot->rank >= 0 && array->rank != slot->rank))
    shapetools_stop(SHAPETOOLS_WRONG_ARGUMENT, "wrong rank", slot->name);
  for (int64_t axis = 0; axis < array->rank; ++axis) {
    int64_t wanted = slot->shape ? slot->shape[axis] : -1;
    if (array->shape[axis] < 0 || (wanted >= 0 && array->shape[axis] != wanted))
      shapetools_stop(SHAPETOOLS_WRONG_ARGUMENT, "wrong extent", slot->name);
  }
}

static void *pass(const shapetools_array *array, const Slot *slot) {
  check(array, slot);
  Unranked *whole =
      shapetools_allocate(sizeof(Unranked) + descriptorSize(array->rank));
  *whole = (Unranked){array->rank, (Descriptor *)(whole + 1)};
  int64_t count = describe(whole->descriptor, array);
  if (count && !array->data)
    shapetools_stop(SHAPETOOLS_WRONG_ARGUMENT, "no data", slot->name);
  if (shapetools_current->program->device)
    shapetools_borrow(array->data, count * slot->itemSize,
                      slot->isWritable ? WRITABLE : READ_ONLY);
  return slot->rank < 0 ? (void *)whole : whole->descriptor;
}

/// Gives a result to the caller. A shared or strided buffer is copied.
static void receive(Unranked result, const Slot *slot,
                    shapetools_array *array) {
  if (result.rank > SHAPETOOLS_MAX_RANK)
    fail("a result has more than 64 dimensions", slot->name);
  Descriptor *from = result.descriptor;
  array->rank = result.rank;
  int64_t count = 1, isContiguous = 1;
  for (int64_t axis = result.rank - 1; axis >= 0; --axis) {
    int64_t extent = array->shape[axis] = from->extents[axis];
    if (extent < 0)
      fail("a result has a negative extent", slot->name);
    isContiguous &= extent == 1 || from->extents[result.rank + axis] == count;
    count *= extent;
  }
  shapetools_host_read(from->aligned);
  Buffer *buffer = shapetools_buffer_at(from->allocated);
  if (buffer && buffer->role == ALLOCATED && isContiguous) {
    array->data = from->aligned + from->offset * slot->itemSize;
  } else {
    array->data = shapetools_allocate(count * slot->itemSize);
    buffer = shapetools_current->buffers.next;
    Unranked to = {result.rank,
                   shapetools_allocate(descriptorSize(result.rank))};
    describe(to.descriptor, array);
    shapetools_copy(slot->itemSize, &result, &to);
  }
  buffer->role = RETURNED;
  array->allocation = buffer;
}

static size_t resultSize(const Slot *slot) {
  return slot->rank < 0 ? sizeof(Unranked) : descriptorSize(slot->rank);
}

static void run(Call *call, const shapetools_array *arguments,
                shapetools_array *results) {
  Program *program = call->program;
  const Slot *outputs = program->slots + program->argumentCount;
  size_t size = 0;
  for (int64_t i = 0; i < program->resultCount; ++i)
    size += resultSize(&outputs[i]);
  char *returned = shapetools_allocate(size);

  void *packed[1 + program->argumentCount];
  packed[0] = returned;
  for (int64_t i = 0; i < program->argumentCount; ++i)
    packed[1 + i] = pass(&arguments[i], &program->slots[i]);
  program->entry(packed + !program->resultCount);

  for (Buffer *at = call->buffers.next; at != &call->buffers; at = at->next)
    if (at->role == WRITABLE)
      shapetools_host_read(at->host);
  for (int64_t i = 0; i < program->resultCount; ++i) {
    Unranked ranked = {outputs[i].rank, (Descriptor *)returned};
    receive(ranked.rank < 0 ? *(Unranked *)returned : ranked, &outputs[i],
            &results[i]);
    returned += resultSize(&outputs[i]);
  }
}

/// A function of its own, since longjmp leaves local variables indeterminate.
__attribute__((noinline)) static void
runGuarded(Call *call, const shapetools_array *arguments,
           shapetools_array *results) {
  if (!setjmp(call->escape))
    run(call, arguments, results);
}

static void noteDeviceFailure(Call *call, const char *complaint) {
  if (complaint && call->status == SHAPETOOLS_OK) {
    call->status = SHAPETOOLS_DEVICE_FAILED;
    call->error = (shapetools_error){complaint, ""};
  }
}

static void runOnDevice(Call *call, const shapetools_array *arguments,
                        shapetools_array *results) {
  const Device *device = call->program->device;
  noteDeviceFailure(call, device->enter());
  if (call->status != SHAPETOOLS_OK)
    return;
  runGuarded(call, arguments, results);
  for (Buffer *at = call->buffers.next; at != &call->buffers; at = at->next)
    if (at->device && at->role != CONSTANT)
      device->release(at->device);
  noteDeviceFailure(call, device->leave());
}

shapetools_status shapetools_call(Program *program,
                                  const shapetools_array *arguments,
                                  shapetools_array *results,
                                  shapetools_error *error) {
  Call call, *outer = shapetools_current;
  call.program = program;
  call.buffers.previous = call.buffers.next = &call.buffers;
  call.leaveKernel = NULL;
  call.status = SHAPETOOLS_OK;
  call.error = (shapetools_error){"", ""};
  call.team = NULL;
  call.sharedWork = 0;
  shapetools_current = &call;
  (program->device ? runOnDevice : runGuarded)(&call, arguments, results);
  shapetools_current = outer;
  if (call.team)
    shapetools_dismiss(call.team);

  for (Buffer *at = call.buffers.next, *next; at != &call.buffers; at = next) {
    next = at->next;
    if (at->role != RETURNED || call.status != SHAPETOOLS_OK)
      shapetools_recycle(program, at);
  }
  if (call.status != SHAPETOOLS_OK && program->resultCount)
    memset(results, 0, program->resultCount * sizeof *results);
  if (error)
    *error = call.error;
  return call.status;
}
