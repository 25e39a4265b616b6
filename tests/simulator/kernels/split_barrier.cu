// The threads meet at an mbarrier, through libcu++, before each reads its neighbour's value.
#include <cuda/barrier>

#pragma nv_diag_suppress static_var_with_dynamic_init
extern "C" __global__ void __launch_bounds__(64) split_barrier(int* values) {
    __shared__ cuda::barrier<cuda::thread_scope_block> filled;
    __shared__ int tile[64];
    if (threadIdx.x == 0) init(&filled, blockDim.x);
    __syncthreads();
    tile[threadIdx.x] = values[threadIdx.x];
    filled.arrive_and_wait();
    values[threadIdx.x] = tile[threadIdx.x ^ 32];
}
