// Two stages: the next row is copied in while the threads read this one in reverse.
#include <cuda_pipeline.h>

extern "C" __global__ void __launch_bounds__(128) staged_copy(const int* rows, int* out, int count) {
    __shared__ int stages[2][128];
    int own = threadIdx.x, sum = 0;
    __pipeline_memcpy_async(&stages[0][own], rows + own, 4);
    __pipeline_commit();
#pragma unroll 1
    for (int row = 0; row < count; row++) {
        __pipeline_memcpy_async(&stages[~row & 1][own], rows + (row + 1) * 128 + own, 4);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        sum += stages[row & 1][127 - own];
        __syncthreads();
    }
    out[own] = sum;
}
