// Keeps a buffer and its device copy consistent. Compiled code sees host
// addresses only, and data moves when the other side is about to use it.
#include "call.h"

#include <stdlib.h>
#include <string.h>

static void require(const char *complaint) {
  if (complaint)
    shapetools_stop(SHAPETOOLS_DEVICE_FAILED, complaint, "");
}

/// Aligned like the host buffer, up to the 64 bytes that MLIR asks for.
static char *deviceCopyOf(const Buffer *buffer) {
  size_t skew = buffer->role == CONSTANT ? 0 : (uintptr_t)buffer->host % 64;
  return (char *)buffer->device + skew;
}

static Buffer *fetch(const void *address) {
  const Device *device = shapetools_current->program->device;
  Buffer *buffer = device ? shapetools_buffer_at(address) : NULL;
  if (buffer && buffer->contents == ON_DEVICE) {
    require(device->download(buffer->host, deviceCopyOf(buffer), buffer->size));
    buffer->contents = ON_BOTH;
  }
  return buffer;
}

void shapetools_host_read(const void *address) { fetch(address); }

void shapetools_host_write(const void *address) {
  Buffer *buffer = fetch(address);
  if (buffer)
    buffer->contents = ON_HOST;
}

void shapetools_use_global(void *address, int64_t size, int64_t isConstant) {
  if (!shapetools_buffer_at(address))
    shapetools_borrow(address, size, isConstant ? CONSTANT : WRITABLE);
}

static const char *keep(Program *program, Buffer *constant) {
  for (Buffer *kept = program->constants; kept; kept = kept->next)
    if (kept->host == constant->host) {
      constant->device = kept->device;
      return NULL;
    }
  Buffer *kept = malloc(sizeof *kept);
  if (!kept)
    return "out of memory";
  *kept = (Buffer){.next = program->constants, .host = constant->host};
  const Device *device = program->device;
  const char *complaint = device->allocate(&kept->device, constant->size);
  if (!complaint &&
      (complaint = device->upload(kept->device, kept->host, constant->size)))
    device->release(kept->device);
  if (complaint) {
    free(kept);
    return complaint;
  }
  program->constants = kept;
  constant->device = kept->device;
  return NULL;
}

/// A constant is uploaded once, for all calls.
static void sendConstant(Program *program, Buffer *constant) {
  pthread_mutex_lock(&program->lock);
  const char *complaint = keep(program, constant);
  pthread_mutex_unlock(&program->lock);
  require(complaint);
  constant->contents = ON_BOTH;
}

static void *onDevice(char *address, int isWritten) {
  Program *program = shapetools_current->program;
  Buffer *buffer = shapetools_buffer_at(address);
  if (!buffer || !buffer->size)
    return NULL;
  if (!buffer->device && buffer->role == CONSTANT)
    sendConstant(program, buffer);
  if (!buffer->device)
    require(program->device->allocate(&buffer->device, buffer->size + 64));
  char *deviceCopy = deviceCopyOf(buffer);
  if (buffer->contents == ON_HOST) {
    require(program->device->upload(deviceCopy, buffer->host, buffer->size));
    buffer->contents = ON_BOTH;
  }
  if (isWritten && buffer->role != READ_ONLY && buffer->role != CONSTANT)
    buffer->contents = ON_DEVICE;
  return deviceCopy + (address - buffer->host);
}

/// CUDA's limits. The driver would get a size cut down to 32 bits.
static int isWithinLimits(const Launch *launch) {
  const uint64_t grid[] = {INT32_MAX, 65535, 65535}, block[] = {1024, 1024, 64};
  for (int axis = 0; axis < 3; ++axis)
    if (launch->grid[axis] > grid[axis] || launch->block[axis] > block[axis])
      return 0;
  return launch->block[0] * launch->block[1] * launch->block[2] <= 1024 &&
         (uint64_t)launch->sharedBytes <= INT32_MAX;
}

/// `values` has 16 bytes for each letter of `uses`: 'r' for an address that the
/// kernel reads, 'w' for one that it may write, and '.' for any other value.
void shapetools_launch(const void *code, const char *name, const Launch *launch,
                       const char *uses, void *values) {
  for (int axis = 0; axis < 3; ++axis)
    if (!launch->grid[axis] || !launch->block[axis])
      return; // CUDA refuses a launch of no threads.
  if (!isWithinLimits(launch))
    require("the launch is outside the limits of a grid");
  size_t count = strlen(uses);
  void *parameters[count + 1];
  for (size_t i = 0; i < count; ++i) {
    void **value = parameters[i] = (char *)values + 16 * i;
    if (uses[i] != '.')
      *value = onDevice(*value, uses[i] == 'w');
  }
  Program *program = shapetools_current->program;
  require(program->device->launch(program, code, name, launch, parameters));
}

void shapetools_unload(Program *program) {
  shapetools_free_list(program->spares);
  program->spares = NULL;
  const Device *device = program->device;
  if ((!program->kernels && !program->constants) || device->enter())
    return;
  while (program->constants) {
    Buffer *kept = program->constants;
    program->constants = kept->next;
    device->release(kept->device);
    free(kept);
  }
  if (program->kernels)
    device->unload(program->kernels);
  program->kernels = NULL;
  device->leave();
}

void shapetools_close(Program *program) {
  shapetools_unload(program);
  if (program->device && program->device->close)
    program->device->close();
}
