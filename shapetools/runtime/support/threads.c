// Splits a large loop nest among threads, which end when the nest does.
// Without a pool, nothing is left to go wrong at a fork or when a library is
// unloaded, and calls from several threads need no lock.
#include "call.h"

#include <stdatomic.h>
#include <string.h>

/// What it costs to start and to join one thread, in cycles, with a margin.
static const double threadCost = 4e5;
enum { mostThreads = 256, piecesPerThread = 4 };

typedef struct Job {
  Kernel *kernel;
  const void *values;
  int64_t loops, axis, step;
  const int64_t *bounds;
  atomic_int_fast64_t next;
} Job;

static void *takePieces(void *shared) {
  Job *job = shared;
  int64_t bounds[2 * job->loops], *piece = bounds + 2 * job->axis;
  memcpy(bounds, job->bounds, sizeof bounds);
  const int64_t end = piece[1];
  while ((piece[0] = atomic_fetch_add(&job->next, job->step)) < end) {
    piece[1] = end - piece[0] > job->step ? piece[0] + job->step : end;
    job->kernel(bounds, job->values);
  }
  return NULL;
}

/// Threads start one after another, so the best number grows as a square root.
static int64_t threadsFor(double work) {
  int64_t limit = shapetools_current->program->threads, count = 1;
  while (count != limit && count < mostThreads &&
         count * (count + 1) * threadCost < work)
    ++count;
  int64_t cpus = count > 1 && !limit ? shapetools_usable_cpus() : count;
  return count < cpus ? count : cpus;
}

void shapetools_spread(Kernel *kernel, int64_t loops, const int64_t *extents,
                       double work, const void *values) {
  const int64_t threads = threadsFor(work), pieces = threads * piecesPerThread;
  int64_t bounds[2 * loops], axis = 0;
  for (int64_t loop = 0; loop < loops; ++loop) {
    bounds[2 * loop] = 0;
    bounds[2 * loop + 1] = extents[loop];
    // The outermost loop that is long enough, or else the longest.
    if (extents[axis] < pieces && extents[loop] > extents[axis])
      axis = loop;
  }
  if (threads == 1 || extents[axis] < 2) {
    kernel(bounds, values);
    return;
  }

  Job job = {kernel, values, loops, axis, (extents[axis] - 1) / pieces + 1,
             bounds, 0};
  pthread_t helpers[mostThreads];
  int64_t started = 0;
  // If the system grants fewer threads, each one takes more pieces.
  while (started + 1 < threads && started + 1 < extents[axis] &&
         !pthread_create(&helpers[started], NULL, takePieces, &job))
    ++started;
  takePieces(&job);
  while (started)
    pthread_join(helpers[--started], NULL);
}
