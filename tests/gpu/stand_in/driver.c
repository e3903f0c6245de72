/* The stand-in's driver: contexts, memory and modules. It refuses what NVIDIA documents as an
 * error. */
#include "targets/support/cuda/api.h"
#include "tests/gpu/stand_in/stand_in.h"

#include <dlfcn.h>
#include <elf.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOT_INITIALIZED = 3, NO_CONTEXT = 201, NOT_FOUND = 500 };
enum { GRANULE = 1 << 21, MOST_ROWS = 65535, MOST_SHARED_BYTES = 227 << 10 };

#define DECLARE(name, suffix, parameters) int name##suffix parameters;
CUDA_DRIVER_FUNCTIONS(DECLARE)
CUDA_OPTIONAL_FUNCTIONS(DECLARE)

stand_in_extent threadIdx, blockIdx, blockDim, gridDim;

static pid_t owner; /* the process that called cuInit */
static _Thread_local bool has_context;
static int fault;
static size_t allocated;

static void *pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* A driver is of no use in a child of the process that started it, nor after a fault. */
static int state(void)
{
    return owner != getpid() ? NOT_INITIALIZED : !has_context ? NO_CONTEXT : fault;
}

void stand_in_note(const char *event, size_t amount)
{
    const char *path = getenv("STAND_IN_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%d %s %zu\n", (int)getpid(), event, amount);
        fclose(log);
    }
}

int cuInit(unsigned flags)
{
    if (getenv("STAND_IN_NO_DEVICE"))
        return DRIVER_NO_DEVICE;
    owner = owner ? owner : getpid();
    return flags ? DRIVER_INVALID_VALUE : owner == getpid() ? DRIVER_OK : NOT_INITIALIZED;
}

int cuDriverGetVersion(int *version)
{
    *version = 13000;
    return DRIVER_OK;
}

int cuGetErrorName(int status, const char **name)
{
#define NAME(ours, theirs, value) *name = status == (value) && !*name ? #theirs : *name;
    *name = NULL;
    CUDA_CONSTANTS(NAME)
    return *name ? DRIVER_OK : DRIVER_INVALID_VALUE;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return owner == getpid() ? DRIVER_OK : NOT_INITIALIZED;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "stand-in %d", device);
    return DRIVER_OK;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = attribute == DEVICE_MAJOR ? 9 : attribute == DEVICE_MAPS_MEMORY;
    return device ? DRIVER_INVALID_VALUE : DRIVER_OK;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &owner;
    stand_in_note("context", 1);
    return device ? DRIVER_INVALID_VALUE : DRIVER_OK;
}

int cuCtxSetCurrent(void *context)
{
    has_context = context == &owner;
    return state();
}

int cuCtxSynchronize(void)
{
    return state();
}

int cuMemGetAllocationGranularity(size_t *granule, const cuda_memory_kind *kind, int option)
{
    *granule = GRANULE;
    return kind->type == MEMORY_PINNED && kind->location.type == MEMORY_ON_DEVICE && option == 0
               ? state()
               : DRIVER_INVALID_VALUE;
}

int cuMemAddressReserve(uint64_t *address, size_t size, size_t alignment, uint64_t hint,
                        uint64_t flags)
{
    void *start =
        mmap(NULL, size + GRANULE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *address = (uintptr_t)start + -(uintptr_t)start % GRANULE;
    if (size % GRANULE || alignment || hint || flags)
        return DRIVER_INVALID_VALUE;
    return start == MAP_FAILED ? DRIVER_OUT_OF_MEMORY : state();
}

int cuMemAddressFree(uint64_t address, size_t size)
{
    return munmap(pointer(address), size) == 0 ? state() : DRIVER_INVALID_VALUE;
}

static size_t size_of_block(uint64_t block)
{
    struct stat status;
    return fstat((int)block, &status) == 0 ? (size_t)status.st_size : 0;
}

static bool lacks_memory_for(size_t size)
{
    const char *limit = getenv("STAND_IN_MEMORY");
    return limit && allocated + size > strtoull(limit, NULL, 10);
}

int cuMemCreate(uint64_t *block, size_t size, const cuda_memory_kind *kind, uint64_t flags)
{
    if (size == 0 || size % GRANULE || kind->type != MEMORY_PINNED || flags)
        return DRIVER_INVALID_VALUE;
    if (lacks_memory_for(size))
        return DRIVER_OUT_OF_MEMORY;
    const int file = memfd_create("device memory", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)size) != 0)
        return DRIVER_OUT_OF_MEMORY;
    *block = (uint64_t)file;
    stand_in_note("allocated", allocated += size);
    return state();
}

int cuMemRelease(uint64_t block)
{
    allocated -= size_of_block(block);
    return close((int)block) == 0 ? state() : DRIVER_INVALID_VALUE;
}

int cuMemMap(uint64_t address, size_t size, size_t offset, uint64_t block, uint64_t flags)
{
    if (address % GRANULE || size != size_of_block(block) || offset || flags ||
        mmap(pointer(address), size, PROT_NONE, MAP_SHARED | MAP_FIXED, (int)block, 0) ==
            MAP_FAILED)
        return DRIVER_INVALID_VALUE;
    return state();
}

int cuMemUnmap(uint64_t address, size_t size)
{
    const void *again = mmap(pointer(address), size, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    return again == MAP_FAILED ? DRIVER_INVALID_VALUE : state();
}

int cuMemSetAccess(uint64_t address, size_t size, const cuda_access *access, size_t count)
{
    if (count != 1 || access->flags != MEMORY_READ_WRITE ||
        mprotect(pointer(address), size, PROT_READ | PROT_WRITE) != 0)
        return DRIVER_INVALID_VALUE;
    return state();
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size)
{
    if (state() == DRIVER_OK)
        memcpy(pointer(to), from, size);
    return state();
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size)
{
    return cuMemcpyHtoD_v2((uintptr_t)to, pointer(from), size);
}

/* The real NVRTC asks the driver for its cache, and crashes if this function is not there. */
int cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    *table = NULL;
    return DRIVER_NOT_SUPPORTED;
}

int cuMemAlloc_v2(uint64_t *address, size_t size)
{
    if (size == 0 || lacks_memory_for(size))
        return size == 0 ? DRIVER_INVALID_VALUE : DRIVER_OUT_OF_MEMORY;
    *address = (uintptr_t)aligned_alloc(256, size / 256 * 256 + 256);
    return state();
}

int cuMemFree_v2(uint64_t address)
{
    free(pointer(address));
    return state();
}

int cuMemsetD32_v2(uint64_t address, unsigned value, size_t count)
{
    if (address % sizeof value != 0)
        return DRIVER_INVALID_VALUE;
    for (size_t i = 0; i < count && state() == DRIVER_OK; i++)
        ((unsigned *)pointer(address))[i] = value;
    return state();
}

/* Only the programs that kerf writes call this one. */
int cuMemsetD8_v2(uint64_t address, unsigned char value, size_t size)
{
    memset(pointer(address), value, size);
    return state();
}

/* It accepts real machine code too, and then refuses to launch it. */
int cuModuleLoadData(void **module, const void *image)
{
    const Elf64_Ehdr *header = image;
    char path[32];
    *module = NULL;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return DRIVER_INVALID_VALUE;
    if (header->e_machine == EM_CUDA)
        return state();
    const int file = memfd_create("module", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (write(file, image, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) > 0)
        *module = dlopen(path, RTLD_NOW);
    return *module ? state() : DRIVER_INVALID_VALUE;
}

static stand_in_kernel machine_code;

int cuModuleGetFunction(void **function, void *module, const char *name)
{
    *function = module ? dlsym(module, name) : &machine_code;
    return *function ? state() : NOT_FOUND;
}

int cuFuncGetParamInfo(void *function, size_t index, size_t *offset, size_t *size)
{
    const stand_in_kernel *kernel = function;
    if (kernel == &machine_code)
        return DRIVER_NOT_SUPPORTED;
    *offset = 0;
    *size = index < kernel->count ? kernel->sizes[index] : 0;
    return index < kernel->count ? DRIVER_OK : DRIVER_INVALID_VALUE;
}

int cuFuncSetAttribute(void *function, int attribute, int value)
{
    if (!function || attribute != FUNCTION_SHARED_BYTES || value < 0 || value > MOST_SHARED_BYTES)
        return DRIVER_INVALID_VALUE;
    return state();
}

static sigjmp_buf rescue;

/* The processor reports a misaligned vector with no address. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    fault = number == SIGSEGV && info->si_code == SI_KERNEL ? DRIVER_MISALIGNED
                                                            : DRIVER_ILLEGAL_ADDRESS;
    siglongjmp(rescue, 1);
}

int stand_in_execute(void (*work)(const void *), const void *argument)
{
    static struct sigaction before;
    if (state() != DRIVER_OK)
        return state();
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER},
              &before);
    if (sigsetjmp(rescue, 0) == 0)
        work(argument);
    sigaction(SIGSEGV, &before, NULL);
    return DRIVER_OK;
}

typedef struct {
    uint64_t to, from;
    size_t size;
} copy;

static void run_copy(const void *argument)
{
    const copy *it = argument;
    for (size_t i = 0; i < it->size; i++)
        ((volatile char *)pointer(it->to))[i] = ((const char *)pointer(it->from))[i];
}

int stand_in_copy(uint64_t to, uint64_t from, size_t size)
{
    return stand_in_execute(run_copy, &(copy){to, from, size});
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra)
{
    const uint64_t threads = (uint64_t)block_x * block_y * block_z;
    gridDim = (stand_in_extent){grid_x, grid_y, grid_z};
    blockDim = (stand_in_extent){block_x, block_y, block_z};
    if (threads == 0 || threads > STAND_IN_THREADS || grid_x == 0 || grid_y > MOST_ROWS ||
        grid_z > MOST_ROWS || shared_bytes > MOST_SHARED_BYTES || stream || extra)
        return DRIVER_INVALID_VALUE;
    const char *most_threads = getenv("STAND_IN_MOST_THREADS");
    if (most_threads && threads > strtoull(most_threads, NULL, 10))
        return DRIVER_OUT_OF_RESOURCES;
    if (function == &machine_code)
        return DRIVER_NOT_SUPPORTED;
    return stand_in_execute(stand_in_run_grid, &(stand_in_launch){function, arguments});
}
