/* For a device that does not share the host's memory: an image of a stretch of a buffer, with
 * canaries in its gaps and around it. The caller owns the image's bytes. */
#ifndef KERF_TARGETS_GPU_MIRROR_H
#define KERF_TARGETS_GPU_MIRROR_H

#include "targets/support/gpu/work.h"

enum { GPU_MARGIN = 256 }; /* bytes of canaries on each side */

typedef struct {
    int64_t from, to; /* in bytes from the buffer's `begin`; multiples of the size of a scalar */
    uint8_t *bytes;
} gpu_image;

/* Room for the image of any ordinary buffer with its margins. Each call gives the same memory. */
uint8_t *gpu_image_room(void);

void gpu_image_pack(const gpu_buffer *buffer, gpu_image image);

/* Copies the elements back to the host, and reports a changed canary as a stray write. */
kerf_status gpu_image_unpack(const kerf_call *call, const gpu_buffer *buffer, gpu_image image);

/* Visits the stretches of a buffer that its elements fill without a gap. */
typedef struct {
    int64_t at, size; /* in bytes */
    bool more;
    int rank;
    int64_t index[KERF_MAX_RANK], counts[KERF_MAX_RANK], steps[KERF_MAX_RANK];
} gpu_stretch;

gpu_stretch gpu_first_stretch(const gpu_buffer *buffer);
void gpu_next_stretch(gpu_stretch *stretch);

#endif
