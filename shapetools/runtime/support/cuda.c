// The first GPU, through the CUDA driver API. The driver is loaded on demand,
// so its few declarations are repeated here. Each thread has its own stream.
#include "call.h"

#include <dlfcn.h>
#include <stdio.h>

#define THIS_THREADS_STREAM ((void *)2)
enum { POOL_PINNED = 1, POOL_ON_DEVICE = 1, POOL_RELEASE_THRESHOLD = 4 };

typedef struct PoolProperties {
  int allocationType, handleTypes, locationType, locationId;
  char rest[72];
} PoolProperties;

#define DRIVER_FUNCTIONS(F)                                                    \
  F(cuInit, unsigned)                                                          \
  F(cuGetErrorString, int, const char **)                                      \
  F(cuDeviceGet, int *, int)                                                   \
  F(cuDevicePrimaryCtxRetain, void **, int)                                    \
  F(cuCtxPushCurrent_v2, void *)                                               \
  F(cuCtxPopCurrent_v2, void **)                                               \
  F(cuMemPoolCreate, void **, const PoolProperties *)                          \
  F(cuMemPoolSetAttribute, void *, int, void *)                                \
  F(cuMemAllocFromPoolAsync, void **, size_t, void *, void *)                  \
  F(cuMemFreeAsync, void *, void *)                                            \
  F(cuMemcpyHtoDAsync_v2, void *, const void *, size_t, void *)                \
  F(cuMemcpyDtoHAsync_v2, void *, const void *, size_t, void *)                \
  F(cuStreamSynchronize, void *)                                               \
  F(cuModuleLoadData, void **, const void *)                                   \
  F(cuModuleUnload, void *)                                                    \
  F(cuModuleGetFunction, void **, void *, const char *)                        \
  F(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    unsigned, unsigned, void *, void **, void **)

#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
static struct {
  DRIVER_FUNCTIONS(DECLARE)
  void *context, *pool;
  char problem[256];
} driver;

static const char *complaintOf(int result) {
  const char *text = NULL;
  if (result)
    driver.cuGetErrorString(result, &text);
  return result && !text ? "unknown CUDA error" : text;
}

static int createPool(int device) {
  PoolProperties properties = {POOL_PINNED, 0, POOL_ON_DEVICE, device, {0}};
  // By default it would give all its memory back at the end of each call.
  uint64_t kept = 1ull << 30;
  int result = driver.cuMemPoolCreate(&driver.pool, &properties);
  return result ? result
                : driver.cuMemPoolSetAttribute(driver.pool,
                                               POOL_RELEASE_THRESHOLD, &kept);
}

static const char *openDriver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return "no CUDA driver (libcuda.so.1) was found";
#define FIND(name, ...)                                                        \
  if (!(*(void **)&driver.name = dlsym(library, #name)))                       \
    return "the CUDA driver is too old, and lacks " #name;
  DRIVER_FUNCTIONS(FIND)

  int device, result;
  void *popped;
  if ((result = driver.cuInit(0)) ||
      (result = driver.cuDeviceGet(&device, 0)) ||
      (result = driver.cuDevicePrimaryCtxRetain(&driver.context, device)) ||
      (result = driver.cuCtxPushCurrent_v2(driver.context)))
    return complaintOf(result);
  result = createPool(device);
  driver.cuCtxPopCurrent_v2(&popped);
  return complaintOf(result);
}

static void openDriverOnce(void) {
  const char *problem = openDriver();
  if (problem)
    snprintf(driver.problem, sizeof driver.problem,
             "there is no GPU to run on: %s", problem);
}

const char *shapetools_cuda_problem(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, openDriverOnce);
  return *driver.problem ? driver.problem : NULL;
}

static const char *enterContext(void) {
  const char *problem = shapetools_cuda_problem();
  return problem ? problem
                 : complaintOf(driver.cuCtxPushCurrent_v2(driver.context));
}

static const char *waitAfter(int result) {
  return complaintOf(result ? result
                            : driver.cuStreamSynchronize(THIS_THREADS_STREAM));
}

static const char *leaveContext(void) {
  const char *complaint = waitAfter(0);
  void *popped;
  driver.cuCtxPopCurrent_v2(&popped);
  return complaint;
}

static const char *allocateOnGpu(void **memory, size_t size) {
  void *allocated;
  int result = driver.cuMemAllocFromPoolAsync(&allocated, size, driver.pool,
                                              THIS_THREADS_STREAM);
  *memory = result ? NULL : allocated;
  return complaintOf(result);
}

static void releaseOnGpu(void *memory) {
  driver.cuMemFreeAsync(memory, THIS_THREADS_STREAM);
}

static const char *upload(void *to, const void *from, size_t size) {
  return waitAfter(
      driver.cuMemcpyHtoDAsync_v2(to, from, size, THIS_THREADS_STREAM));
}

static const char *download(void *to, const void *from, size_t size) {
  return waitAfter(
      driver.cuMemcpyDtoHAsync_v2(to, from, size, THIS_THREADS_STREAM));
}

static const char *launchOnGpu(Program *program, const void *ptx,
                               const char *name, int64_t blocks,
                               int64_t threads, void **parameters) {
  int result = 0;
  void *module, *kernel;
  pthread_mutex_lock(&program->lock);
  if (!program->kernels && !(result = driver.cuModuleLoadData(&module, ptx)))
    program->kernels = module;
  module = program->kernels;
  pthread_mutex_unlock(&program->lock);
  if (result || (result = driver.cuModuleGetFunction(&kernel, module, name)))
    return complaintOf(result);
  return complaintOf(driver.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1,
                                           0, THIS_THREADS_STREAM, parameters,
                                           NULL));
}

static void unloadKernels(void *module) { driver.cuModuleUnload(module); }

const Device shapetools_cuda = {enterContext, leaveContext, allocateOnGpu,
                                releaseOnGpu, upload,       download,
                                launchOnGpu,  unloadKernels};
