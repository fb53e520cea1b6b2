// NVIDIA's run-time compiler, loaded when it is first needed. It needs no GPU.
#pragma once

#include "core/compilation.h"

namespace warplens::cuda {

// Throws DeviceUnavailable if NVRTC is not installed.
CompileReply compile(const CompileRequest& request);

}  // namespace warplens::cuda
