// Threads that wait for each other, at barriers and shuffles. Each has a stack
// of its own, and runs until it waits. They switch with siglongjmp, since
// swapcontext makes a system call.

// The fortified siglongjmp refuses to go to another stack.
#undef _FORTIFY_SOURCE

#include "emulator.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { SUBGROUP_SIZE = 32 };
/// Room for CUDA's 512 KiB of private memory. The odd part keeps the stacks out
/// of each other's sets of the cache.
enum { STACK_SIZE = 640 * 1024 + 320 };

typedef struct Fiber {
  enum { READY, AT_BARRIER, AT_SHUFFLE, ENDED, RETURNED_EARLY } state;
  int hasStarted;
  /// The op at which it waits.
  int64_t site;
  /// Of a shuffle.
  int64_t value, source, width, received;
  sigjmp_buf context;
} Fiber;

typedef struct Fibers {
  char *stacks;
  sigjmp_buf scheduler;
  Fiber all[];
} Fibers;

static Fiber *running(void) {
  return &shapetools_emulation->fibers->all[shapetools_emulation->thread];
}

static void suspend(Fiber *self) {
  if (!sigsetjmp(self->context, 0))
    siglongjmp(shapetools_emulation->fibers->scheduler, 1);
}

/// A fiber serves its thread in each block.
static void serve(void) {
  for (Fiber *self = running();; suspend(self)) {
    shapetools_emulation->kernel(shapetools_emulation->parameters);
    if (self->state == READY)
      self->state = ENDED;
  }
}

static void start(char *stack) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  context.uc_link = NULL;
  makecontext(&context, serve, 0);
  setcontext(&context);
}

static void resume(Emulation *run, int64_t thread) {
  run->thread = thread;
  run->polls = 0;
  if (sigsetjmp(run->fibers->scheduler, 0))
    return;
  Fiber *fiber = running();
  if (fiber->hasStarted)
    siglongjmp(fiber->context, 1);
  fiber->hasStarted = 1;
  start(run->fibers->stacks + run->thread * STACK_SIZE);
}

/// Returns 0 if the other threads will never come.
static int64_t waitAt(Fiber *self, int state, int64_t site) {
  self->state = state;
  self->site = site;
  suspend(self);
  return self->state == READY;
}

int64_t shapetools_emulated_barrier(int64_t site) {
  return waitAt(running(), AT_BARRIER, site);
}

int64_t shapetools_emulated_shuffle(int64_t site, int64_t value, int64_t source,
                                    int64_t width) {
  Fiber *self = running();
  self->value = value;
  self->source = source;
  self->width = width;
  if (width > SUBGROUP_SIZE || !waitAt(self, AT_SHUFFLE, site))
    return -1;
  return (uint32_t)self->received;
}

void shapetools_emulated_return(void) { running()->state = RETURNED_EARLY; }

/// `count` is less than a whole subgroup at the end of a block.
static int completeShuffle(Fiber *lanes, int64_t count) {
  if (lanes->state != AT_SHUFFLE)
    return 0;
  int64_t width = lanes->width;
  count = count < width ? count : width;
  for (Fiber *at = lanes; at < lanes + count; ++at)
    if (at->state != AT_SHUFFLE || at->site != lanes->site ||
        at->width != width)
      return 0;
  for (Fiber *at = lanes; at < lanes + count; ++at) {
    // A lane that does not exist gives a NaN.
    int exists = at->source >= 0 && at->source < count;
    at->received = exists ? lanes[at->source].value : -1;
    at->state = READY;
  }
  return 1;
}

static int completeShuffles(Emulation *run) {
  int any = 0;
  for (int64_t first = 0; first < run->threadCount; first += SUBGROUP_SIZE)
    any |= completeShuffle(run->fibers->all + first, run->threadCount - first);
  return any;
}

static int completeBarrier(Emulation *run, int64_t site) {
  Fiber *all = run->fibers->all, *end = all + run->threadCount;
  for (Fiber *at = all; at < end; ++at)
    if (at->state != RETURNED_EARLY &&
        (at->state != AT_BARRIER || at->site != site))
      return 0;
  for (Fiber *at = all; at < end; ++at)
    if (at->state == AT_BARRIER)
      at->state = READY;
  ++run->phase;
  return 1;
}

static int64_t firstIn(Emulation *run, int state) {
  for (int64_t thread = 0; thread < run->threadCount; ++thread)
    if (run->fibers->all[thread].state == state)
      return thread;
  return -1;
}

static void createFibers(Emulation *run) {
  Fibers *fibers = run->fibers = shapetools_emulator_allocate(
      sizeof(Fibers) + run->threadCount * sizeof(Fiber));
  size_t size = run->threadCount * STACK_SIZE;
  fibers->stacks = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (fibers->stacks == MAP_FAILED)
    shapetools_stop(SHAPETOOLS_OUT_OF_MEMORY, "out of memory", "");
#ifdef MADV_NOHUGEPAGE
  madvise(fibers->stacks, size, MADV_NOHUGEPAGE); // Little of a stack is used.
#endif
  for (int64_t thread = 0; thread < run->threadCount; ++thread)
    fibers->all[thread].hasStarted = 0;
}

void shapetools_run_fibers(Emulation *run) {
  if (!run->fibers)
    createFibers(run);
  Fiber *all = run->fibers->all;
  for (int64_t thread = 0; thread < run->threadCount; ++thread)
    all[thread].state = READY;
  for (;;) {
    for (int64_t thread = run->threadCount - 1; thread >= 0; --thread)
      if (all[thread].state == READY)
        resume(run, thread);
    if (completeShuffles(run))
      continue;
    int64_t waiting = firstIn(run, AT_SHUFFLE);
    if (waiting < 0 && (waiting = firstIn(run, AT_BARRIER)) < 0)
      return;
    // In a deadlock, one thread goes on to fail with the place of its op.
    if (!completeBarrier(run, all[waiting].site))
      resume(run, waiting);
  }
}

void shapetools_free_fibers(Emulation *run) {
  if (run->fibers && run->fibers->stacks != MAP_FAILED)
    munmap(run->fibers->stacks, run->threadCount * STACK_SIZE);
  free(run->fibers);
}

void shapetools_leave_kernel(void) {
  siglongjmp(shapetools_emulation->failure, 1);
}
