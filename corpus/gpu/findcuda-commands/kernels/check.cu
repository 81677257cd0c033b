#if !defined FROM_FLAGS || !defined FROM_DIRECTORY || !defined FROM_TARGET
#error a definition did not arrive
#endif

__device__ int twice(int n) { return 2 * n; }
