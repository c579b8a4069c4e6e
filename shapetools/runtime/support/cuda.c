// The first GPU, through the CUDA driver API. The driver is loaded on demand,
// so its few declarations are repeated here. Each thread has its own stream.
#include "call.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define THIS_THREADS_STREAM ((void *)2)
enum { POOL_PINNED = 1, POOL_ON_DEVICE = 1, POOL_RELEASE_THRESHOLD = 4 };
enum { CHIP_MAJOR = 75, CHIP_MINOR = 76, NO_MEMORY = 2 };
enum { MAX_DYNAMIC_SHARED_BYTES = 8 };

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

/// These functions of the driver are optional.
#define OPTIONAL_FUNCTIONS(F)                                                  \
  F(cuDeviceGetAttribute, int *, int, int)                                     \
  F(cuFuncSetAttribute, void *, int, int)                                      \
  F(cuMemPoolDestroy, void *)                                                  \
  F(cuDevicePrimaryCtxRelease_v2, int)

typedef struct Message {
  struct Message *next;
  char text[];
} Message;

#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
static struct {
  DRIVER_FUNCTIONS(DECLARE)
  OPTIONAL_FUNCTIONS(DECLARE)
  int device, chip;
  void *context, *pool;
  /// The process that has started the driver, which a fork cannot use.
  _Atomic pid_t owner;
  atomic_bool isOpen;
  _Atomic(Message *) messages;
} driver;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

/// A copy that lasts as long as the library.
static const char *lasting(const char *text) {
  for (Message *at = driver.messages; at; at = at->next)
    if (!strcmp(at->text, text))
      return at->text;
  Message *message = malloc(sizeof *message + strlen(text) + 1);
  if (!message)
    return "out of memory";
  strcpy(message->text, text);
  message->next = driver.messages;
  while (
      !atomic_compare_exchange_weak(&driver.messages, &message->next, message))
    ;
  return message->text;
}

static const char *complaintOf(int result) {
  const char *text = NULL;
  if (result)
    driver.cuGetErrorString(result, &text);
  return result && !text ? "unknown CUDA error" : text;
}

static const char *noGpu(const char *reason) {
  char text[256];
  snprintf(text, sizeof text, "there is no GPU to run on: %s", reason);
  return lasting(text);
}

static const char *failureToOpen(int result) {
  if (result != NO_MEMORY)
    return noGpu(complaintOf(result));
  char text[256];
  snprintf(text, sizeof text, "the GPU cannot be used just now: %s",
           complaintOf(result));
  return lasting(text);
}

static int isForked(void) { return driver.owner && driver.owner != getpid(); }

/// This takes no memory on the GPU.
static const char *findDevice(void) {
  if (driver.owner)
    return NULL;
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return noGpu("no CUDA driver (libcuda.so.1) was found");
#define LOOK_UP(name, ...) *(void **)&driver.name = dlsym(library, #name);
#define FIND(name, ...)                                                        \
  LOOK_UP(name)                                                                \
  if (!driver.name)                                                            \
    return noGpu("the CUDA driver is too old, and lacks " #name);
  DRIVER_FUNCTIONS(FIND)
  OPTIONAL_FUNCTIONS(LOOK_UP)

  int result, major, minor;
  if ((result = driver.cuInit(0)) ||
      (result = driver.cuDeviceGet(&driver.device, 0)))
    return failureToOpen(result);
  if (driver.cuDeviceGetAttribute &&
      !driver.cuDeviceGetAttribute(&major, CHIP_MAJOR, driver.device) &&
      !driver.cuDeviceGetAttribute(&minor, CHIP_MINOR, driver.device))
    driver.chip = 10 * major + minor;
  driver.owner = getpid();
  return NULL;
}

static int createPool(void) {
  PoolProperties properties = {
      POOL_PINNED, 0, POOL_ON_DEVICE, driver.device, {0}};
  // By default the pool would free all its memory at the end of each call.
  uint64_t kept = 1ull << 30;
  void *pool;
  int result = driver.cuMemPoolCreate(&pool, &properties);
  if (result)
    return result;
  driver.pool = pool;
  return driver.cuMemPoolSetAttribute(pool, POOL_RELEASE_THRESHOLD, &kept);
}

static void releaseContext(void) {
  void *popped;
  if (driver.pool && driver.cuMemPoolDestroy &&
      !driver.cuCtxPushCurrent_v2(driver.context)) {
    driver.cuMemPoolDestroy(driver.pool);
    driver.cuCtxPopCurrent_v2(&popped);
  }
  driver.pool = NULL;
  if (driver.cuDevicePrimaryCtxRelease_v2)
    driver.cuDevicePrimaryCtxRelease_v2(driver.device);
}

static const char *openDriver(void) {
  if (driver.isOpen)
    return NULL;
  const char *problem = findDevice();
  if (problem)
    return problem;
  int result = driver.cuDevicePrimaryCtxRetain(&driver.context, driver.device);
  if (result)
    return failureToOpen(result);
  if (!(result = driver.cuCtxPushCurrent_v2(driver.context))) {
    void *popped;
    result = createPool();
    driver.cuCtxPopCurrent_v2(&popped);
  }
  if (result) {
    releaseContext();
    return failureToOpen(result);
  }
  driver.isOpen = 1;
  return NULL;
}

static void closeDriver(void) {
  if (!isForked() && atomic_exchange(&driver.isOpen, 0))
    releaseContext();
  Message *at = atomic_exchange(&driver.messages, NULL);
  for (Message *next; at; at = next) {
    next = at->next;
    free(at);
  }
}

/// A failure is not remembered: another process may just have had the memory.
static const char *attempt(const char *(*step)(void)) {
  if (isForked())
    return "the GPU cannot be used after a fork from a process that has used "
           "it; start a new process, as multiprocessing's 'spawn' does";
  if (driver.isOpen)
    return NULL;
  pthread_mutex_lock(&opening);
  const char *problem = step();
  pthread_mutex_unlock(&opening);
  return problem;
}

const char *shapetools_cuda_problem(void) { return attempt(openDriver); }

int shapetools_cuda_chip(void) { return attempt(findDevice) ? 0 : driver.chip; }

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

static const char *loadKernels(Program *program, const char *ptx) {
  const char *target = strstr(ptx, "\n.target sm_");
  int needed = target ? atoi(strchr(target, '_') + 1) : 0;
  if (driver.chip && driver.chip < needed) {
    char text[128];
    snprintf(text, sizeof text,
             "the GPU is an sm_%d, but the kernels were compiled for the chip "
             "sm_%d or later",
             driver.chip, needed);
    return lasting(text);
  }
  void *module;
  int result = driver.cuModuleLoadData(&module, ptx);
  if (!result)
    program->kernels = module;
  return complaintOf(result);
}

/// A kernel has to ask for workgroup memory beyond 48 KiB, of which its static
/// buffers take a part.
static int launchKernel(void *kernel, const Launch *launch, void **parameters) {
  const int64_t *grid = launch->grid, *block = launch->block;
  int result = 0;
  if (launch->sharedBytes && driver.cuFuncSetAttribute)
    result = driver.cuFuncSetAttribute(kernel, MAX_DYNAMIC_SHARED_BYTES,
                                       launch->sharedBytes);
  return result ? result
                : driver.cuLaunchKernel(kernel, grid[0], grid[1], grid[2],
                                        block[0], block[1], block[2],
                                        launch->sharedBytes,
                                        THIS_THREADS_STREAM, parameters, NULL);
}

static const char *launchOnGpu(Program *program, const void *ptx,
                               const char *name, const Launch *launch,
                               void **parameters) {
  // It also keeps another call from setting the kernel's attribute in between.
  pthread_mutex_lock(&program->lock);
  const char *complaint = program->kernels ? NULL : loadKernels(program, ptx);
  if (!complaint) {
    void *kernel;
    int result = driver.cuModuleGetFunction(&kernel, program->kernels, name);
    complaint =
        complaintOf(result ? result : launchKernel(kernel, launch, parameters));
  }
  pthread_mutex_unlock(&program->lock);
  return complaint;
}

static void unloadKernels(void *module) { driver.cuModuleUnload(module); }

const Device shapetools_cuda = {enterContext, leaveContext,  allocateOnGpu,
                                releaseOnGpu, upload,        download,
                                launchOnGpu,  unloadKernels, closeDriver};
