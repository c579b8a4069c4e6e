// A GPU on the CPU. Its memory is separate from the host's and starts as NaNs,
// so a missing copy shows.
#include "emulator.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Thread_local Emulation *shapetools_emulation;

void *shapetools_emulator_allocate(size_t size) {
  void *memory = malloc(size);
  if (!memory)
    shapetools_stop(SHAPETOOLS_OUT_OF_MEMORY, "out of memory", "");
  return memory;
}

/// In the order of `_IDS` in gpu/emulation.py.
enum { BLOCK_ID, THREAD_ID, GRID_DIM, BLOCK_DIM };

int64_t shapetools_emulated_id(int64_t which, int64_t axis) {
  const Emulation *run = shapetools_emulation;
  int isOfGrid = which == BLOCK_ID || which == GRID_DIM;
  const int64_t *sizes = isOfGrid ? run->launch->grid : run->launch->block;
  if (which == GRID_DIM || which == BLOCK_DIM)
    return sizes[axis];
  int64_t number = isOfGrid ? run->block : run->thread;
  for (int64_t faster = 0; faster < axis; ++faster)
    number /= sizes[faster];
  return number < sizes[axis] ? number : number % sizes[axis];
}

int64_t shapetools_emulated_poll(void) {
  return ++shapetools_emulation->polls < 1 << 26;
}

/// What one `gpu.printf` has printed.
typedef struct Output {
  /// The block, the phase, the thread and a serial number.
  int64_t order[4];
  char *text;
} Output;

void shapetools_emulated_print(const char *format, ...) {
  Emulation *run = shapetools_emulation;
  size_t count = run->outputCount;
  if (!(count & (count - 1))) {
    Output *larger = realloc(run->output, (2 * count + 1) * sizeof *larger);
    if (!larger)
      shapetools_stop(SHAPETOOLS_OUT_OF_MEMORY, "out of memory", "");
    run->output = larger;
  }
  Output output = {{run->block, run->phase, run->thread, count}, NULL};
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&output.text, format, arguments) >= 0)
    run->output[run->outputCount++] = output;
  va_end(arguments);
}

static int compareOutputs(const void *left, const void *right) {
  const Output *a = left, *b = right;
  for (int key = 0; key < 4; ++key)
    if (a->order[key] != b->order[key])
      return a->order[key] < b->order[key] ? -1 : 1;
  return 0;
}

/// The threads ran from last to first, which is not how one wants to read them.
static void writeOutput(Emulation *run) {
  if (!run->output)
    return;
  qsort(run->output, run->outputCount, sizeof(Output), compareOutputs);
  for (size_t i = 0; i < run->outputCount; ++i) {
    fputs(run->output[i].text, stdout);
    free(run->output[i].text);
  }
  fflush(stdout);
  free(run->output);
}

void shapetools_emulated_buffer(const void *address) {
  // All threads have the same arguments, and the last runs first.
  const Emulation *run = shapetools_emulation;
  if (!address || run->block + 1 < run->blockCount ||
      run->thread + 1 < run->threadCount)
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

/// Last to first, since a kernel may not count on any order.
static void runBlocks(Emulation *run) {
  for (run->block = run->blockCount - 1; run->block >= 0; --run->block) {
    ++run->phase;
    shapetools_reset_workgroup(run);
    if (run->launch->threadsWait) {
      shapetools_run_fibers(run);
      continue;
    }
    for (run->thread = run->threadCount - 1; run->thread >= 0; --run->thread) {
      run->polls = 0;
      run->kernel(run->parameters);
    }
  }
}

/// A function of its own, since longjmp leaves local variables indeterminate.
__attribute__((noinline)) static void runUntilFailure(Emulation *run) {
  if (!sigsetjmp(run->failure, 0))
    runBlocks(run);
}

static const char *runThreads(Program *program, const void *code,
                              const char *name, const Launch *launch,
                              void **parameters) {
  const int64_t *grid = launch->grid, *block = launch->block;
  Emulation run = {.launch = launch,
                   .kernel = (void (*)(void **))code,
                   .parameters = parameters,
                   .blockCount = grid[0] * grid[1] * grid[2],
                   .threadCount = block[0] * block[1] * block[2]};
  Call *call = shapetools_current;
  shapetools_emulation = &run;
  call->leaveKernel = shapetools_leave_kernel;
  runUntilFailure(&run);
  call->leaveKernel = NULL;
  shapetools_emulation = NULL;
  writeOutput(&run);
  shapetools_free_fibers(&run);
  shapetools_free_workgroup(&run);
  if (call->status != SHAPETOOLS_OK)
    shapetools_stop(call->status, call->error.message, call->error.place);
  return NULL;
}

const Device shapetools_emulator = {doNothing,  doNothing, allocateNans,
                                    free,       copyIn,    copyOut,
                                    runThreads, NULL,      NULL};
