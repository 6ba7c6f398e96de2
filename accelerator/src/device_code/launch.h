KERNEL void ENTRY(PARAMETERS u64 count) {
#if CPU_SHAPED
    u64 run = (count + GROUP_COUNT - 1) / GROUP_COUNT;
    u64 end = min(count, (GROUP_INDEX + 1) * run);
    for (u64 position = GROUP_INDEX * run; position < end; position++)
#else
    u64 stride = (u64)GROUP_COUNT * GROUP_SIZE;
    u64 first = (u64)GROUP_INDEX * GROUP_SIZE + THREAD_IN_GROUP;
#pragma unroll 1
    for (u64 position = first; position < count; position += stride)
#endif
        iso_element(position AND_ARGUMENTS);
}
