// How a compiled program is called, from Python or from a generated library.
#pragma once

#include "types.h"

#include <pthread.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What is known of an argument or a result when the program is compiled.
typedef struct Slot {
  const char *name;
  /// -1 if it is unranked.
  int64_t rank;
  /// Negative where it is dynamic. Null if there is nothing to check.
  const int64_t *shape;
  int64_t itemSize;
  int isWritable;
} Slot;

typedef struct Program {
  /// Takes the place for its results, if any, and then each descriptor.
  void (*entry)(void **);
  int64_t argumentCount, resultCount;
  /// The arguments, and then the results.
  const Slot *slots;
  /// Null on the CPU.
  const struct Device *device;
  /// The maximum for one call. 0 means one for each usable CPU.
  int64_t threads;

  /// Protects the fields below, which all calls share.
  pthread_mutex_t lock;
  void *kernels;
  struct Buffer *constants;
  /// Freed host memory, the newest first.
  struct Buffer *spares;
} Program;

shapetools_status shapetools_call(Program *, const shapetools_array *arguments,
                                  shapetools_array *results,
                                  shapetools_error *);
/// Frees what the program keeps between calls.
void shapetools_unload(Program *);
/// Also closes the device. It is called when a library is unloaded.
void shapetools_close(Program *);

/// The number of CPUs that the process may run on, within its quota.
int64_t shapetools_usable_cpus(void);
/// In whole CPUs, or INT64_MAX. `root` is put before /proc and /sys.
int64_t shapetools_cpu_quota(const char *root);

extern const struct Device shapetools_cuda, shapetools_emulator;
/// Why there is no GPU to run on, or null.
const char *shapetools_cuda_problem(void);
/// 90 for sm_90, or 0 if there is no GPU to ask.
int shapetools_cuda_chip(void);

/// What compiled code may call. The list ends with a null name.
typedef struct Symbol {
  const char *name;
  void *address;
} Symbol;
extern const Symbol shapetools_symbols[];

#ifdef __cplusplus
}
#endif
