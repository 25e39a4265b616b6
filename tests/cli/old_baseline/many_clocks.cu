__device__ void f(int *p, int x) {
  asm("mov.u32 %0, %%clock;" : "=r"(p[0]));
  asm("mov.u32 %0, %%clock;" : "=r"(p[1]));
  asm("mov.u32 %0, %%clock;" : "=r"(p[2]));
  asm("mov.u32 %0, %%clock;" : "=r"(p[3]));
  asm("mov.u32 %0, %%clock;" : "=r"(p[4]));
  asm("mov.u32 %0, %%clock;" : "=r"(p[5]));
}
