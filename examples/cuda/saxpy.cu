#include <cstdio>
#include <vector>

__global__ void saxpy(int count, float scale, const float* x, float* y) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) y[index] += scale * x[index];
}

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("no GPU");
    return 77;
  }
  const int count = 1 << 16;
  const size_t bytes = count * sizeof(float);
  std::vector<float> values(count, 1.0f);
  float *x = nullptr, *y = nullptr;
  cudaMalloc(&x, bytes);
  cudaMalloc(&y, bytes);
  cudaMemcpy(x, values.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(y, values.data(), bytes, cudaMemcpyHostToDevice);
  saxpy<<<count / 256, 256>>>(count, 2.0f, x, y);
  cudaMemcpy(values.data(), y, bytes, cudaMemcpyDeviceToHost);
  std::printf("2 * 1 + 1 = %g\n", values.back());
  return values.back() == 3.0f ? 0 : 1;
}
