// The state of one call. A failure jumps out of the compiled code, which is
// safe since all that the code has allocated is listed here.
#pragma once

#include "program.h"

#include <setjmp.h>
#include <stddef.h>

/// Host memory, and its device copy once a kernel has needed the buffer.
typedef struct Buffer {
  struct Buffer *previous, *next;
  char *host;
  size_t size;
  void *device;
  /// Where the latest contents are. A new buffer has no contents.
  enum { NOWHERE, ON_HOST, ON_DEVICE, ON_BOTH } contents;
  enum { ALLOCATED, RETURNED, READ_ONLY, WRITABLE, CONSTANT } role;
} Buffer;

typedef struct Call {
  Program *program;
  /// The head of a ring, with the newest buffer next.
  Buffer buffers;
  jmp_buf escape;
  /// While the emulator runs a kernel, a failure goes there first.
  void (*leaveKernel)(void);
  shapetools_status status;
  shapetools_error error;
  /// Its helper threads, if any, and the cycles that threads could have shared.
  struct Team *team;
  double sharedWork;
} Call;

extern _Thread_local Call *shapetools_current;

/// Laid out as upstream lowers a memref: the sizes, and then the strides.
typedef struct Descriptor {
  char *allocated, *aligned;
  int64_t offset, extents[];
} Descriptor;

typedef struct Unranked {
  int64_t rank;
  Descriptor *descriptor;
} Unranked;

_Noreturn void shapetools_stop(shapetools_status, const char *message,
                               const char *place);

// memory.c
void *shapetools_allocate(size_t size);
void shapetools_release(void *memory);
/// Frees a buffer that is in no list, or keeps it as a spare.
void shapetools_recycle(Program *, Buffer *);
void shapetools_free_list(Buffer *first);
/// Registers memory that the call does not own.
Buffer *shapetools_borrow(void *memory, size_t size, int role);
Buffer *shapetools_buffer_at(const void *address);
void shapetools_copy(int64_t itemSize, Unranked *from, Unranked *to);

// device.c
/// In the order of the first operands of a stub, in gpu/kernels.py.
typedef struct Launch {
  int64_t grid[3], block[3];
  /// Of dynamic shared memory.
  int64_t sharedBytes;
  /// Whether the kernel has a barrier or a shuffle.
  int64_t threadsWait;
} Launch;
void shapetools_host_read(const void *address);
void shapetools_host_write(const void *address);
void shapetools_use_global(void *address, int64_t size, int64_t isConstant);
void shapetools_launch(const void *code, const char *name, const Launch *,
                       const char *uses, void *values);

// threads.c
/// Runs a nest of loops between `bounds`, a start and an end for each.
typedef void Kernel(const int64_t *bounds, const void *values);
/// Splits the iterations among threads if `work`, in cycles, is large enough.
void shapetools_spread(Kernel *, int64_t loops, const int64_t *extents,
                       double work, const void *values);
void shapetools_dismiss(struct Team *);

// bfloat.c
float __truncsfbf2(float);
float __truncdfbf2(double);

// emulator.c
int64_t shapetools_emulated_id(int64_t which, int64_t axis);
/// Returns 0 once a thread has polled for too long.
int64_t shapetools_emulated_poll(void);
void shapetools_emulated_print(const char *format, ...);
/// Stops the call unless a kernel could use `address`.
void shapetools_emulated_buffer(const void *address);

// emulator_fibers.c. Each op that waits has a number, its `site`.
/// Returns 0 if a thread of the block will never come.
int64_t shapetools_emulated_barrier(int64_t site);
/// Returns 32 bits from the lane `source`, or -1 if a lane will never come.
int64_t shapetools_emulated_shuffle(int64_t site, int64_t value, int64_t source,
                                    int64_t width);
/// Barriers no longer wait for this thread.
void shapetools_emulated_return(void);

// emulator_workgroup.c
/// The block's buffer for `key`. The key -1 is the dynamic shared memory.
void _mlir_ciface_shapetools_emulated_workgroup(Descriptor *bytes, int64_t key,
                                                int64_t size);
/// Follows an access to `count` elements. Returns 0 if it was a race.
int64_t shapetools_emulated_access(const char *address, int64_t size,
                                   int64_t count, int64_t kind);

/// Each function that can fail returns an error message, or null.
typedef struct Device {
  const char *(*enter)(void);
  /// Waits for the kernels.
  const char *(*leave)(void);
  const char *(*allocate)(void **memory, size_t size);
  void (*release)(void *memory);
  /// Both copies are synchronous.
  const char *(*upload)(void *to, const void *from, size_t size);
  const char *(*download)(void *to, const void *from, size_t size);
  const char *(*launch)(Program *, const void *code, const char *name,
                        const Launch *, void **parameters);
  void (*unload)(void *kernels);
  /// Undoes all that the first `enter` did.
  void (*close)(void);
} Device;
