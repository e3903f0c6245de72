/* Maps a huge tensor onto few blocks of device memory, one granule of addresses at a time.
 * A sparse tensor has a block for each granule that holds an element, and one block of canaries for
 * all the others. A tensor that repeats on the host goes round a ring of blocks. */
#include "targets/support/cuda/runtime.h"
#include "targets/support/gpu/mirror.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 640, HOST_PAGE = 4096, MAPPING_SECONDS = 20 };

static struct mapping {
    uint64_t reserved; /* 0 until it is */
    size_t start, granules, mapped, block_count;
    struct {
        uint64_t handle;
        size_t granule; /* the first that maps it */
    } blocks[MOST_BLOCKS];
} mappings[GPU_MAX_BUFFERS];

static size_t reserved_size(const struct mapping *mapping)
{
    return mapping->granules * cuda.granule + 2 * CUDA_GUARD_BYTES;
}

static uint64_t address_of(const struct mapping *mapping, size_t granule)
{
    return mapping->reserved + CUDA_GUARD_BYTES + granule * cuda.granule;
}

static gpu_image image_of(const struct mapping *mapping, size_t granule)
{
    const int64_t from = (int64_t)(granule * cuda.granule) - (int64_t)mapping->start;
    return (gpu_image){from, from + (int64_t)cuda.granule, gpu_image_room()};
}

/* After how many granules a period and a granule start together again. */
static size_t ring_length(size_t period)
{
    size_t length = 1;
    while (length <= MOST_BLOCKS && length * cuda.granule % period != 0)
        length++;
    return length;
}

/* For each granule, the first that has the same contents. The caller frees the list. */
static size_t *find_likes(const gpu_buffer *buffer, const struct mapping *mapping)
{
    const size_t count = mapping->granules;
    size_t *likes = gpu_new(count * sizeof *likes);
    if (buffer->tensor.period > 0) {
        const size_t ring = ring_length((size_t)buffer->tensor.period);
        for (size_t i = 1; i < count; i++)
            likes[i] = i == count - 1 ? i : 1 + (i - 1) % ring;
        return likes;
    }
    for (size_t i = 0; i < count; i++)
        likes[i] = SIZE_MAX;
    for (gpu_stretch it = gpu_first_stretch(buffer); it.more; gpu_next_stretch(&it))
        for (size_t i = (mapping->start + (size_t)it.at) / cuda.granule;
             i <= (mapping->start + (size_t)(it.at + it.size - 1)) / cuda.granule; i++)
            likes[i] = i;
    for (size_t i = 0, empty = SIZE_MAX; i < count; i++)
        if (likes[i] == SIZE_MAX)
            likes[i] = empty = empty < i ? empty : i;
    return likes;
}

/* False if that takes too many blocks, or more memory than the device has. */
static bool map_granules(const kerf_call *call, struct mapping *mapping, size_t *likes)
{
    size_t blocks = 0;
    for (size_t i = 0; i < mapping->granules; i++)
        blocks += likes[i] == i;
    if (blocks > MOST_BLOCKS ||
        cuda.cuMemAddressReserve(&mapping->reserved, reserved_size(mapping), 0, 0, 0) != DRIVER_OK)
        return false;
    /* As it goes, `likes` comes to hold each granule's block. */
    for (size_t i = 0; i < mapping->granules; i++, mapping->mapped++) {
        if (likes[i] == i) {
            const int status = cuda.cuMemCreate(&mapping->blocks[mapping->block_count].handle,
                                                cuda.granule, &cuda.memory, 0);
            if (status == DRIVER_OUT_OF_MEMORY)
                return false;
            cuda_require(call, status, "hold a huge tensor");
            mapping->blocks[mapping->block_count].granule = i;
            likes[i] = mapping->block_count++;
        } else {
            likes[i] = likes[likes[i]];
        }
        cuda_require(call,
                     cuda.cuMemMap(address_of(mapping, i), cuda.granule, 0,
                                   mapping->blocks[likes[i]].handle, 0),
                     "map a huge tensor");
    }
    const cuda_access access = {cuda.memory.location, MEMORY_READ_WRITE};
    cuda_require(
        call,
        cuda.cuMemSetAccess(address_of(mapping, 0), mapping->granules * cuda.granule, &access, 1),
        "map a huge tensor");
    return true;
}

static void release(struct mapping *mapping)
{
    for (size_t i = 0; i < mapping->mapped; i++)
        cuda.cuMemUnmap(address_of(mapping, i), cuda.granule);
    for (size_t i = 0; i < mapping->block_count; i++)
        cuda.cuMemRelease(mapping->blocks[i].handle);
    if (mapping->reserved)
        cuda.cuMemAddressFree(mapping->reserved, reserved_size(mapping));
}

bool cuda_map_huge(const kerf_call *call, gpu_buffer *buffer)
{
    struct mapping *mapping = &mappings[buffer->slot];
    const size_t bytes = (uintptr_t)buffer->begin % HOST_PAGE + buffer->size;
    const size_t granules = (bytes + cuda.granule - 1) / cuda.granule;
    /* The gaps of a tensor that repeats would hold canaries in one round and elements in the next.
     */
    if (cuda.granule > GPU_LARGEST_ORDINARY ||
        (buffer->tensor.period > 0 && gpu_first_stretch(buffer).rank > 0))
        return false;
    kerf_allow_seconds(call, MAPPING_SECONDS);
    *mapping = (struct mapping){.start = cuda_place(buffer, granules * cuda.granule),
                                .granules = granules};
    size_t *likes = find_likes(buffer, mapping);
    const bool mapped = map_granules(call, mapping, likes);
    free(likes);
    if (!mapped) {
        release(mapping);
        return false;
    }
    for (size_t i = 0; i < mapping->block_count; i++) {
        const size_t granule = mapping->blocks[i].granule;
        const gpu_image image = image_of(mapping, granule);
        gpu_image_pack(buffer, image);
        cuda_require(call,
                     cuda.cuMemcpyHtoD(address_of(mapping, granule), image.bytes, cuda.granule),
                     "take a tensor");
    }
    buffer->handle = address_of(mapping, 0) + mapping->start - buffer->lead;
    return true;
}

kerf_status cuda_unmap_huge(const kerf_call *call, const gpu_buffer *buffer, bool read_back)
{
    struct mapping *mapping = &mappings[buffer->slot];
    kerf_status status = KERF_OK;
    for (size_t i = 0; read_back && status == KERF_OK && i < mapping->block_count; i++) {
        const size_t granule = mapping->blocks[i].granule;
        const gpu_image image = image_of(mapping, granule);
        cuda_require(call,
                     cuda.cuMemcpyDtoH(image.bytes, address_of(mapping, granule), cuda.granule),
                     "give a tensor back");
        status = gpu_image_unpack(call, buffer, image);
    }
    release(mapping);
    return status;
}
