// The state of one launch on the emulator.
#pragma once

#include "call.h"

typedef struct Emulation {
  const Launch *launch;
  void (*kernel)(void **);
  void **parameters;
  /// Blocks and threads are numbered with x changing fastest.
  int64_t blockCount, threadCount, block, thread;
  /// It grows with each block and with each barrier.
  int64_t phase;
  /// How often the running thread has polled since it last waited.
  int64_t polls;
  sigjmp_buf failure;

  struct Fibers *fibers;
  struct Workgroup *workgroup;
  struct Output *output;
  size_t outputCount;
} Emulation;

extern _Thread_local Emulation *shapetools_emulation;

/// Like malloc, but stops the call where that fails.
void *shapetools_emulator_allocate(size_t size);

// emulator_fibers.c
/// Runs the current block, whose threads may wait for each other.
void shapetools_run_fibers(Emulation *);
void shapetools_free_fibers(Emulation *);
/// Goes from any fiber to `failure`.
void shapetools_leave_kernel(void);

// emulator_workgroup.c
/// Fills the workgroup memory with NaNs.
void shapetools_reset_workgroup(Emulation *);
void shapetools_free_workgroup(Emulation *);
