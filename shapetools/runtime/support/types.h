#ifndef SHAPETOOLS_TYPES_H
#define SHAPETOOLS_TYPES_H

#include <stdint.h>

#define SHAPETOOLS_MAX_RANK 64

/* Elements in row-major order without gaps. A scalar has rank 0. */
typedef struct shapetools_array {
  void *data;
  int64_t rank;
  int64_t shape[SHAPETOOLS_MAX_RANK];
  /* Of a result: what to give to free() when done with it. */
  void *allocation;
} shapetools_array;

typedef enum shapetools_status {
  SHAPETOOLS_OK = 0,
  SHAPETOOLS_CONSTRAINT_FAILED = 1,
  SHAPETOOLS_WRONG_ARGUMENT = 2,
  SHAPETOOLS_OUT_OF_MEMORY = 3,
  SHAPETOOLS_DEVICE_FAILED = 4
} shapetools_status;

/* Both strings last as long as the library, and either may be empty. */
typedef struct shapetools_error {
  const char *message;
  const char *place;
} shapetools_error;

#endif
