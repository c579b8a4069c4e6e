// Stands in for libcuda.so.1. It runs no kernel, but logs the launches, aborts
// on a call that is out of order, and fails the function named in MOCK_FAILS.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int contexts, allocations, modules;

static int outcome(const char *name) {
  assert(contexts == 1);
  return strcmp(getenv("MOCK_FAILS"), name) == 0;
}
#define MAY_FAIL                                                               \
  if (outcome(__func__))                                                       \
  return 2

int cuInit(unsigned flags) {
  return strcmp(getenv("MOCK_FAILS"), __func__) ? 0 : 2;
}
int cuGetErrorString(int code, const char **text) {
  return *text = "as it was told", 0;
}
int cuDeviceGet(int *device, int number) { return *device = number, 0; }
int cuDriverGetVersion(int *version) { return *version = 12040, 0; }
int cuDeviceGetName(char *name, int size, int device) {
  return snprintf(name, size, "Mock GPU"), 0;
}
int cuDevicePrimaryCtxRetain(void **context, int device) {
  return *context = &contexts, 0;
}
int cuCtxPushCurrent_v2(void *context) { return ++contexts, 0; }
int cuCtxPopCurrent_v2(void **context) { return --contexts, 0; }
int cuMemPoolCreate(void **pool, const void *properties) {
  MAY_FAIL;
  return 0;
}
int cuMemPoolSetAttribute(void *pool, int name, void *value) {
  MAY_FAIL;
  return 0;
}
int cuStreamSynchronize(void *stream) {
  MAY_FAIL;
  return 0;
}
int cuModuleUnload(void *module) { return free(module), --modules, 0; }
int cuMemFreeAsync(void *memory, void *stream) {
  return free(memory), --allocations, 0;
}

int cuMemAllocFromPoolAsync(void **memory, size_t size, void *pool,
                            void *stream) {
  MAY_FAIL;
  return *memory = calloc(size, 1), ++allocations, 0;
}
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t size,
                         void *stream) {
  MAY_FAIL;
  return memcpy(to, from, size), 0;
}
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t size,
                         void *stream) {
  MAY_FAIL;
  return memcpy(to, from, size), 0;
}
int cuModuleLoadData(void **module, const char *ptx) {
  MAY_FAIL;
  return *module = strdup(ptx), ++modules, 0;
}
int cuModuleGetFunction(void **kernel, char *module, const char *name) {
  MAY_FAIL;
  return !(*kernel = strstr(module, name));
}
int cuLaunchKernel(void *kernel, unsigned x, unsigned y, unsigned z,
                   unsigned tx, unsigned ty, unsigned tz, unsigned shared,
                   void *stream, void **parameters, void **extra) {
  MAY_FAIL;
  printf("%ux%ux%u of %ux%ux%u\n", x, y, z, tx, ty, tz);
  return 0;
}

__attribute__((destructor)) static void report(void) {
  printf("left: %d\n", contexts + allocations + modules);
}
