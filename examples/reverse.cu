__global__ void reverse(float* data) {
    __shared__ float tile[256];
    tile[threadIdx.x] = data[threadIdx.x];
    data[threadIdx.x] = tile[255 - threadIdx.x];
}
