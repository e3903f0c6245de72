/* A buffer lies against addresses that nothing maps, at the end that is near a page's on the host.
 * The rest of its memory holds canaries. */
static device_buffer to_device(void *host, size_t lead, size_t size, int is_input)
{
    const CUmemLocation place = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    const CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = place};
    const CUmemAccessDesc access = {place, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const size_t guard = (size_t)1 << 35;
    const size_t before = (size_t)host % 4096, after = -((size_t)host + size) % 4096;
    device_buffer it = {0, 0, host, lead, size, 0};
    CUmemGenericAllocationHandle block;
    size_t granule;
    (void)is_input;
    cuMemGetAllocationGranularity(&granule, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    it.mapped_size = (size + 4096 + granule - 1) / granule * granule;
    need(cuMemAddressReserve(&it.mapped, it.mapped_size + 2 * guard, 0, 0, 0) == 0 &&
             cuMemCreate(&block, it.mapped_size, &kind, 0) == 0 &&
             cuMemMap(it.mapped += guard, it.mapped_size, 0, block, 0) == 0 &&
             cuMemSetAccess(it.mapped, it.mapped_size, &access, 1) == 0,
         "no device memory");
    it.handle = it.mapped + (before < after ? before : it.mapped_size - after - size) - lead;
    cuMemsetD8(it.mapped, DEVICE_CANARY, it.mapped_size);
    cuMemcpyHtoD(it.handle + lead, host, size);
    return it;
}

static int from_device(device_buffer it)
{
    const size_t first = it.handle + it.lead - it.mapped;
    unsigned char *image = malloc(it.mapped_size);
    need(image && cuMemcpyDtoH(image, it.mapped, it.mapped_size) == 0, "no copy to the host");
    return take_image(image, it.mapped_size, first, it.host, it.size);
}
