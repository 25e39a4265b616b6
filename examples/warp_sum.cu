// Inline PTX that ptxlint finds no fault with. Lower the guard to 700, or drop the `&`, the
// `volatile` or the "memory" clobber, and run `ptxlint examples/warp_sum.cu`.

__device__ __forceinline__ unsigned warp_sum(unsigned x)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("redux.sync.add.u32 %0, %0, 0xffffffff;" : "+r"(x));
#else
    for (int distance = 16; distance > 0; distance /= 2)
        x += __shfl_xor_sync(0xffffffffu, x, distance);
#endif
    return x;
}

__device__ __forceinline__ unsigned gray_code(unsigned x)
{
    unsigned code;
    asm("shr.u32 %0, %1, 1;\n\t"
        "xor.b32 %0, %0, %1;"
        : "=&r"(code) : "r"(x));
    return code;
}

__global__ void sum_codes(unsigned *total, unsigned *ticks, const unsigned *values)
{
    unsigned sum = warp_sum(gray_code(values[threadIdx.x]));
    if (threadIdx.x % 32 == 0)
        asm volatile("red.global.add.u32 [%0], %1;" :: "l"(total), "r"(sum) : "memory");
    asm volatile("mov.u32 %0, %%clock;" : "=r"(ticks[threadIdx.x]));
}
