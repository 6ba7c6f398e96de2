KERNEL void ENTRY(PARAMETERS OWN_PARAMETERS) {
#if CPU_SHAPED
    Size run = (count + GROUP_COUNT - 1) / GROUP_COUNT;
    Size end = min(count, (Size)((GROUP_INDEX + 1) * run));
    for (Size position = GROUP_INDEX * run; position < end; position++)
#else
    Size position = (Size)GROUP_INDEX * GROUP_SIZE + THREAD_IN_GROUP;
#if NARROW
    if (position < count)
#else
#pragma unroll 1
    for (; position < count; position += (Size)GROUP_COUNT * GROUP_SIZE)
#endif
#endif
        RAISE(iso_element(position AND_ARGUMENTS));
}
