#include "targets/support/python/numpy_allocator.h"

#include "kerf/target.h"

#include <string.h>

enum { ALIGNMENT = 16, NAME_SIZE = 127 };

static void *allocate(void *context, size_t size)
{
    (void)context;
    return kerf_allocate(size, ALIGNMENT);
}

static void *allocate_zeros(void *context, size_t count, size_t size)
{
    size_t total;
    void *block = __builtin_mul_overflow(count, size, &total) ? NULL : allocate(context, total);
    return block ? memset(block, 0, total) : NULL;
}

static void *reallocate(void *context, void *block, size_t size)
{
    (void)context;
    return kerf_reallocate(block, size);
}

static void release(void *context, void *block, size_t size)
{
    (void)context, (void)size;
    kerf_free(block);
}

const void *python_numpy_allocator(void)
{
    static const struct {
        char name[NAME_SIZE];
        uint8_t version;
        void *context;
        void *(*allocate)(void *context, size_t size);
        void *(*allocate_zeros)(void *context, size_t count, size_t size);
        void *(*reallocate)(void *context, void *block, size_t size);
        void (*release)(void *context, void *block, size_t size);
    } handler = {"kerf", 1, NULL, allocate, allocate_zeros, reallocate, release};
    return &handler;
}
