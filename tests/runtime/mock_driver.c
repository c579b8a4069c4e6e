// Stands in for libcuda.so.1. It runs no kernel, but logs the launches, and
// aborts on a call that is out of order or comes from a fork. The function named
// in MOCK_FAILS runs out of memory, and MOCK_CHIP is the GPU's number.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int contexts, allocations, modules, pools, retained;
static unsigned sharedLimit = 48 * 1024;
static pid_t owner;

static int fails(const char *name) {
  assert(owner == getpid());
  return strcmp(getenv("MOCK_FAILS"), name) == 0;
}
#define MAY_FAIL                                                               \
  assert(contexts == 1);                                                       \
  if (fails(__func__))                                                         \
  return 2

static int chip(void) {
  return getenv("MOCK_CHIP") ? atoi(getenv("MOCK_CHIP")) : 80;
}

int cuInit(unsigned flags) {
  owner = owner ? owner : getpid();
  return fails(__func__) ? 2 : 0;
}
int cuDeviceGetAttribute(int *value, int name, int device) {
  assert(name == 75 || name == 76);
  return *value = name == 75 ? chip() / 10 : chip() % 10, 0;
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
  return fails(__func__) ? 2 : (*context = &contexts, ++retained, 0);
}
int cuDevicePrimaryCtxRelease_v2(int device) { return --retained, 0; }
int cuCtxPushCurrent_v2(void *context) {
  assert(owner == getpid() && retained);
  return ++contexts, 0;
}
int cuCtxPopCurrent_v2(void **context) { return --contexts, 0; }
int cuMemPoolCreate(void **pool, const void *properties) {
  MAY_FAIL;
  return *pool = &pools, ++pools, 0;
}
int cuMemPoolDestroy(void *pool) { return --pools, 0; }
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
  if (atoi(strstr(ptx, ".target sm_") + strlen(".target sm_")) > chip())
    return 209;
  return *module = strdup(ptx), ++modules, 0;
}
int cuModuleGetFunction(void **kernel, char *module, const char *name) {
  MAY_FAIL;
  return !(*kernel = strstr(module, name));
}
int cuFuncSetAttribute(void *kernel, int name, int value) {
  MAY_FAIL;
  assert(name == 8);
  return sharedLimit = value, 0;
}
int cuLaunchKernel(void *kernel, unsigned x, unsigned y, unsigned z,
                   unsigned tx, unsigned ty, unsigned tz, unsigned shared,
                   void *stream, void **parameters, void **extra) {
  MAY_FAIL;
  assert(shared <= sharedLimit);
  printf("%ux%ux%u of %ux%ux%u", x, y, z, tx, ty, tz);
  printf(shared ? " with %u bytes\n" : "\n", shared);
  return 0;
}

/// What the process may keep until it ends, but a library may not.
int mock_kept(void) { return allocations + modules + pools + retained; }

__attribute__((destructor)) static void report(void) {
  printf("left: %d\n", contexts + allocations + modules);
}
