enum { FAULTED = 1 };

static void *read_tensor(FILE *file, size_t size, size_t origin)
{
    char *bytes = malloc(size + 1);
    need(file && fread(bytes, 1, size, file) == size, "the tensors cannot be read");
    return bytes + origin;
}

/* memcheck knows the bounds of an allocation, and initcheck what was never copied to it. */
static device_buffer to_device(void *host, size_t lead, size_t size, int is_input)
{
    device_buffer it = {0};
    need(lead + size == 0 || cuMemAlloc(&it.handle, lead + size) == 0, "no device memory");
    if (is_input && size > 0)
        cuMemcpyHtoD(it.handle + lead, host, size);
    return it;
}

#define from_device(buffer) 1
