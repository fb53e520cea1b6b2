// Moves values between registers and memory. Warps that stay within one region are checked and moved with
// vector code.
#pragma once

#include "emulator/draft.h"

namespace warplens::emulator {

// The caller adds the results and the operands.
Step load_step(ptx::Type type, ptx::Space space);
Step store_step(ptx::Type type, ptx::Space space);

}  // namespace warplens::emulator
