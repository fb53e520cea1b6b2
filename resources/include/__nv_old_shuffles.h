// The shuffles of CUDA 8 and earlier, which took no mask.
#pragma once

#define WARPLENS_OLD_SHUFFLE(name)                      \
  template <class T, class... Rest>                     \
  __device__ T name(T value, Rest... rest) {            \
    return name##_sync(__activemask(), value, rest...); \
  }
WARPLENS_OLD_SHUFFLE(__shfl)
WARPLENS_OLD_SHUFFLE(__shfl_up)
WARPLENS_OLD_SHUFFLE(__shfl_down)
WARPLENS_OLD_SHUFFLE(__shfl_xor)
#undef WARPLENS_OLD_SHUFFLE
