__device__ int twice(int n);

__global__ void kernel(int *n) { *n = twice(*n); }

int main() {}
