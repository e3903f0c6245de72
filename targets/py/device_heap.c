/* Each step waits for the device first. So no stream can still be using a block that is freed, and
 * a kernel's fault is never taken for a failure of the step. */
#include "targets/py/device_heap.h"

#include "kerf/judging.h"
#include "targets/py/device.h"
#include "targets/support/cuda/runtime.h"

#include <pthread.h>

/* PyTorch's own allocator rounds to ALIGNMENT too, and libraries may count on that. */
enum { ALIGNMENT = 512, MOST_WINDOWS = 64, GUARD_BYTES = 1 << 30 };

/* Mapped memory, with a block as near to its end as the alignment allows. */
typedef struct {
    uint64_t end, block; /* `block` is 0 while it is free */
    size_t capacity, size;
    uint32_t poison;
} window;

static struct {
    pthread_mutex_t lock;
    const kerf_call *call;
    bool guarding;
    uint32_t poison;
    window windows[MOST_WINDOWS];
    int count;
    const char *damaged_side; /* or NULL */
    int64_t damage_distance;
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* False after a kernel's fault. */
static bool wait_for_device(void)
{
    int status = cuda.cuCtxSetCurrent(cuda.context);
    status = status ? status : cuda.cuCtxSynchronize();
    if (!cuda_is_fault(status))
        cuda_require(heap.call, status, "wait in kerf's allocator, which takes no CUDA graphs");
    return status == DRIVER_OK;
}

static void fill(uint64_t address, size_t size)
{
    cuda_require(heap.call, cuda.cuMemsetD32(address, heap.poison, size / sizeof heap.poison),
                 "fill a tensor");
    wait_for_device();
}

/* The smallest free one that has room, or a new one. NULL if there may be no more. */
static window *window_for(size_t room)
{
    window *best = NULL;
    for (window *it = heap.windows; it < heap.windows + heap.count; it++)
        if (!it->block && it->capacity >= room && (!best || it->capacity < best->capacity))
            best = it;
    if (best || heap.count == MOST_WINDOWS)
        return best;
    size_t capacity = cuda.granule;
    while (capacity < room)
        capacity *= 2;
    best = &heap.windows[heap.count++];
    *best = (window){cuda_map_window(heap.call, capacity, GUARD_BYTES) + capacity,
                     .capacity = capacity};
    return best;
}

static uint64_t take(size_t size)
{
    const size_t rounded = round_up(size, ALIGNMENT);
    window *it =
        heap.guarding && size <= GPU_LARGEST_ORDINARY ? window_for(rounded + ALIGNMENT) : NULL;
    if (it) {
        *it = (window){it->end, it->end - rounded, it->capacity, size, heap.poison};
        fill(it->block - ALIGNMENT, rounded + ALIGNMENT);
        return it->block;
    }
    uint64_t block;
    cuda_require(heap.call, cuda.cuMemAlloc(&block, rounded), "hold a tensor");
    if (heap.guarding)
        fill(block, rounded);
    return block;
}

/* How far from the block the farthest changed byte of a margin is, or 0. */
static int64_t damage_in(const window *it, uint64_t from, size_t size, bool before)
{
    uint8_t bytes[ALIGNMENT];
    if (size > 0)
        cuda_require(heap.call, cuda.cuMemcpyDtoH(bytes, from, size), "give a tensor back");
    for (size_t distance = size; distance > 0; distance--) {
        const size_t at = before ? size - distance : distance - 1;
        if (bytes[at] != (uint8_t)(it->poison >> (from + at) % sizeof it->poison * 8))
            return (int64_t)distance;
    }
    return 0;
}

static void check_margins(const window *it)
{
    const uint64_t past = it->block + it->size;
    if (heap.damaged_side)
        return;
    if ((heap.damage_distance = damage_in(it, past, it->end - past, false)))
        heap.damaged_side = "after";
    else if ((heap.damage_distance = damage_in(it, it->block - ALIGNMENT, ALIGNMENT, true)))
        heap.damaged_side = "before";
}

static void give_back(uint64_t block)
{
    for (window *it = heap.windows; it < heap.windows + heap.count; it++) {
        if (it->block == block) {
            if (heap.guarding)
                check_margins(it);
            it->block = 0;
            return;
        }
    }
    cuda_require(heap.call, cuda.cuMemFree(block), "free a tensor");
}

void *kerf_device_allocate(size_t size, int device, void *stream)
{
    (void)stream;
    if (device != cuda.device)
        kerf_give_up(heap.call, "it uses a second GPU, and kerf guards only the first that is "
                                "visible; choose that with CUDA_VISIBLE_DEVICES");
    pthread_mutex_lock(&heap.lock);
    const uint64_t block = size > 0 && wait_for_device() ? take(size) : 0;
    pthread_mutex_unlock(&heap.lock);
    return (void *)(uintptr_t)block; /* NOLINT(performance-no-int-to-ptr) */
}

void kerf_device_free(void *memory, size_t size, int device, void *stream)
{
    (void)size, (void)device, (void)stream;
    pthread_mutex_lock(&heap.lock);
    if (memory && wait_for_device())
        give_back((uintptr_t)memory);
    pthread_mutex_unlock(&heap.lock);
}

void device_heap_begin(const kerf_call *call)
{
    pthread_mutex_lock(&heap.lock);
    heap.call = call;
    pthread_mutex_unlock(&heap.lock);
}

void device_heap_guard(uint32_t poison)
{
    pthread_mutex_lock(&heap.lock);
    heap.guarding = true;
    heap.poison = poison;
    pthread_mutex_unlock(&heap.lock);
}

kerf_status device_heap_end(bool check)
{
    pthread_mutex_lock(&heap.lock);
    for (const window *it = heap.windows; check && it < heap.windows + heap.count; it++)
        if (it->block)
            check_margins(it);
    const char *side = check ? heap.damaged_side : NULL;
    heap.guarding = false;
    heap.damaged_side = NULL;
    pthread_mutex_unlock(&heap.lock);
    return side ? kerf_fault_beside(heap.call, true, "heap", side, heap.damage_distance, NULL)
                : KERF_OK;
}
