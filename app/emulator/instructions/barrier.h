// Barriers for a whole block, or for a count of its threads.
#pragma once

#include "emulator/decoder.h"

namespace warplens::emulator {

void decode_block_barrier(Decoder& d);

}  // namespace warplens::emulator
