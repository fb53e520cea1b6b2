// The helpers of the old CUDA SDK that tutorials still use.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#include <chrono>
#include <vector>

inline void warplens_check(cudaError_t error, const char* file, int line) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s:%d: CUDA error: %s\n", file, line, cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

#define cutilSafeCall(call) warplens_check(call, __FILE__, __LINE__)
#define CUDA_SAFE_CALL(call) cutilSafeCall(call)
#define cutilCheckMsg(message) cutilSafeCall(cudaGetLastError())
#define CUT_CHECK_ERROR(message) cutilCheckMsg(message)
#define cutilCheckError(call) (void)(call)
#define CUT_SAFE_CALL(call) (void)(call)
#define CUT_DEVICE_INIT(...) cudaSetDevice(0)
#define CUT_EXIT(...) exit(EXIT_SUCCESS)
#define cutilExit(...) exit(EXIT_SUCCESS)
#define cutilDeviceSynchronize cudaDeviceSynchronize
#define cutilDeviceReset cudaDeviceReset
#define cutGetMaxGflopsDeviceId() 0

// A running timer holds its total less the moment that it started.
struct WarplensTimer {
  double milliseconds;
  bool running;

  static double now() {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }
  static std::vector<WarplensTimer>& all() {
    static std::vector<WarplensTimer> timers(1);
    return timers;
  }
  int run(bool from_now_on) {
    if (running != from_now_on) milliseconds += running ? now() : -now();
    running = from_now_on;
    return 1;
  }
};

inline int cutCreateTimer(unsigned* timer) {
  *timer = WarplensTimer::all().size();
  WarplensTimer::all().push_back({});
  return 1;
}
inline int cutStartTimer(unsigned timer) {
  return WarplensTimer::all().at(timer).run(true);
}
inline int cutStopTimer(unsigned timer) {
  return WarplensTimer::all().at(timer).run(false);
}
inline int cutDeleteTimer(unsigned timer) {
  return cutStopTimer(timer);
}
inline int cutResetTimer(unsigned timer) {
  WarplensTimer& own = WarplensTimer::all().at(timer);
  own.milliseconds = own.running ? -own.now() : 0;
  return 1;
}
inline float cutGetTimerValue(unsigned timer) {
  const WarplensTimer& own = WarplensTimer::all().at(timer);
  return own.milliseconds + (own.running ? own.now() : 0);
}
