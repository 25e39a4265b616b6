__device__ void f(int *p, int x) {
  asm volatile("st.release.gpu.u32 [%0], 1;" :: "l"(p));
  asm volatile("st.release.gpu.u32 [%0], 2;" :: "l"(p));
  asm volatile("st.release.gpu.u32 [%0], 3;" :: "l"(p));
}
