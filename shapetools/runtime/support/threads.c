// Splits loop nests among a team of threads, which ends when the call does.
// So nothing is left to go wrong at a fork or when a library is unloaded, and
// calls from several threads need no lock.
#include "call.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/// What it costs to start a thread, and to hand a started one a job. They are
/// in cycles, with a margin.
static const double startCost = 4e5, handOverCost = 2e4;
enum { mostThreads = 256, piecesPerThread = 4, triesBeforeSleep = 2000 };

typedef struct Job {
  Program *program;
  Kernel *kernel;
  const void *values;
  int64_t loops, axis, shares;
  const int64_t *bounds;
  atomic_int_fast64_t next;
  atomic_int isOutOfMemory;
} Job;

typedef struct Team {
  /// Null once the call has ended.
  Job *job;
  /// A helper takes a seat to work on the job, and reports when it is done.
  sem_t seats, reports;
  int64_t size;
  pthread_t helpers[mostThreads];
} Team;

/// A function of its own, since longjmp leaves local variables indeterminate.
__attribute__((noinline)) static void takePieces(Job *job) {
  int64_t bounds[2 * job->loops], *piece = bounds + 2 * job->axis;
  memcpy(bounds, job->bounds, sizeof bounds);
  const int64_t end = piece[1];
  // The pieces shrink with what is left, so that all threads end together.
  const int64_t least = end / (8 * job->shares) + 1;
  int_fast64_t start = job->next;
  while (start < end) {
    int64_t size = (end - start) / job->shares;
    size = size > least ? size : least;
    piece[0] = start;
    piece[1] = end - start > size ? start + size : end;
    if (atomic_compare_exchange_weak(&job->next, &start, piece[1])) {
      job->kernel(bounds, job->values);
      start = job->next;
    }
  }
}

/// A kernel frees what it allocates, and fails only if it cannot allocate. That
/// must not end the call while other threads still use its buffers.
static void workOn(Job *job) {
  Call own = {job->program}, *outer = shapetools_current;
  own.buffers.previous = own.buffers.next = &own.buffers;
  shapetools_current = &own;
  if (setjmp(own.escape))
    job->isOutOfMemory = 1;
  else
    takePieces(job);
  shapetools_current = outer;
}

/// The next job is usually close, and waking up takes longer than a small job.
static void await(sem_t *semaphore) {
  for (int tries = 0; tries < triesBeforeSleep; ++tries) {
    if (!sem_trywait(semaphore))
      return;
    sched_yield();
  }
  while (sem_wait(semaphore))
    ;
}

static void *help(void *shared) {
  Team *team = shared;
  for (await(&team->seats); team->job; await(&team->seats)) {
    workOn(team->job);
    sem_post(&team->reports);
  }
  return NULL;
}

/// Threads are called on one after another, so the best number grows as a
/// square root.
static int64_t threadsFor(double work, double cost, int64_t limit) {
  int64_t count = 1;
  while (count != limit && count < mostThreads &&
         count * (count + 1) * cost < work)
    ++count;
  return count;
}

/// Linux may queue a new thread behind its busy parent, for many milliseconds.
static void moveAway(pthread_t helper) {
  cpu_set_t allowed, others;
  int own = sched_getcpu();
  if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed))
    return;
  others = allowed;
  CPU_CLR(own, &others);
  if (!pthread_setaffinity_np(helper, sizeof others, &others))
    pthread_setaffinity_np(helper, sizeof allowed, &allowed);
}

/// Returns how many helpers there are for the job. The system may grant none.
static int64_t recruit(Call *call, double work) {
  int64_t wanted = threadsFor(work, handOverCost, call->program->threads);
  if (wanted == 1)
    return 0;
  // A thread that is started serves later jobs too, so all work so far counts.
  call->sharedWork += work;
  wanted = threadsFor(call->sharedWork, startCost, wanted);
  if (wanted > 1 && !call->program->threads) {
    int64_t cpus = shapetools_usable_cpus();
    wanted = wanted < cpus ? wanted : cpus;
  }
  if (wanted > 1 && !call->team && (call->team = calloc(1, sizeof(Team)))) {
    sem_init(&call->team->seats, 0, 0);
    sem_init(&call->team->reports, 0, 0);
  }
  Team *team = call->team;
  if (!team)
    return 0;
  while (team->size + 1 < wanted &&
         !pthread_create(&team->helpers[team->size], NULL, help, team))
    moveAway(team->helpers[team->size++]);
  return team->size + 1 < wanted ? team->size : wanted - 1;
}

void shapetools_spread(Kernel *kernel, int64_t loops, const int64_t *extents,
                       double work, const void *values) {
  Call *call = shapetools_current;
  int64_t seats = recruit(call, work), pieces = (seats + 1) * piecesPerThread;
  int64_t bounds[2 * loops], axis = 0;
  for (int64_t loop = 0; loop < loops; ++loop) {
    bounds[2 * loop] = 0;
    bounds[2 * loop + 1] = extents[loop];
    // The outermost loop that is long enough, or else the longest.
    if (extents[axis] < pieces && extents[loop] > extents[axis])
      axis = loop;
  }
  if (!seats || extents[axis] < 2) {
    kernel(bounds, values);
    return;
  }

  int64_t shares = 2 * (seats + 1);
  Job job = {call->program, kernel, values, loops, axis, shares, bounds, 0, 0};
  Team *team = call->team;
  team->job = &job;
  for (int64_t seat = 0; seat < seats; ++seat)
    sem_post(&team->seats);
  workOn(&job);
  // No one waits for a helper that has not begun.
  while (!sem_trywait(&team->seats))
    --seats;
  while (seats--)
    await(&team->reports);
  if (job.isOutOfMemory)
    shapetools_stop(SHAPETOOLS_OUT_OF_MEMORY, "out of memory", "");
}

void shapetools_dismiss(Team *team) {
  team->job = NULL;
  for (int64_t helper = 0; helper < team->size; ++helper)
    sem_post(&team->seats);
  for (int64_t helper = 0; helper < team->size; ++helper)
    pthread_join(team->helpers[helper], NULL);
  sem_destroy(&team->seats);
  sem_destroy(&team->reports);
  free(team);
}
