// nvcc compiles a random kernel as it is. g++ makes a program of it, which prints 1 if it races.
#ifdef __CUDACC__
#define SHARED(type, name) __shared__ __align__(16) type name[2 * B]
#define PAIR(array, index) ((int2*)array)[index]
#else
// No branch or address depends on data, so the threads can run one after another.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <tuple>
#include <vector>

#define __global__
#define __popc __builtin_popcount
#define SHARED(type, name) Array<type> name{#name[0]}
#define PAIR(array, index) (trace(array.name, (index) * 8, 8, false), int2{})
using std::max;
using std::min;

struct int2 { int x, y; };
struct { int x, y, z; } threadIdx, blockDim;
struct Access { int thread, warp_barriers; bool writes; };
int thread, block_barriers, warp_barriers;
bool races;

// Two threads race on a byte if one writes it, and no barrier that both pass lies between them.
void trace(char array, int offset, int size, bool writes) {
  static std::map<std::tuple<char, int, int>, std::vector<Access>> accesses;
  for (int byte = offset; byte < offset + size && !races; byte++) {
    auto& earlier = accesses[{array, byte, block_barriers}];
    for (auto& it : earlier) {
      bool is_ordered = it.thread / 32 == thread / 32 && it.warp_barriers != warp_barriers;
      races |= it.thread != thread && (it.writes || writes) && !is_ordered;
    }
    earlier.push_back({thread, warp_barriers, writes});
  }
}

template <class T> struct Array {
  struct Element {
    char array;
    int index;
    operator T() { return trace(array, index * sizeof(T), sizeof(T), false), 0; }
    void operator=(int) { trace(array, index * sizeof(T), sizeof(T), true); }
    void operator+=(int value) { *this = value; }
  };
  char name;
  Element operator[](int index) { return {name, index}; }
};

void __syncwarp() { warp_barriers++; }
void __syncthreads() { block_barriers++; }
int __syncthreads_count(bool) { return block_barriers++, 0; }
unsigned __brev(unsigned bits) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; bit++) reversed |= (bits >> bit & 1) << (31 - bit);
  return reversed;
}

extern "C" void kernel(int* out, const int* in, int n);

// The arguments are the block's three sizes, and `n`.
int main(int, char** arguments) {
  int x = atoi(arguments[1]), y = atoi(arguments[2]), z = atoi(arguments[3]);
  std::vector<int> buffer(2 * x * y * z);
  blockDim = {x, y, z};
  for (thread = 0; thread < x * y * z; thread++) {
    threadIdx = {thread % x, thread / x % y, thread / x / y};
    block_barriers = warp_barriers = 0;
    kernel(buffer.data(), buffer.data(), atoi(arguments[4]));
  }
  printf("%d\n", races);
}
#endif
