// Sums that may use or set the carry flag.
#pragma once

#include "emulator/decoder.h"

namespace warplens::emulator {

template <class T>
using Wider = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 8, __int128_t, std::conditional_t<sizeof(T) == 4, int64_t, int32_t>>,
    std::conditional_t<sizeof(T) == 8, __uint128_t, std::conditional_t<sizeof(T) == 4, uint64_t, uint32_t>>>;

// Adds the carry if the mnemonic is addc or madc, and sets it if the statement has .cc.
Value integer_sum(Decoder& d, ptx::Type type, Value left, Value right);
Value difference_with_borrow(Decoder& d, ptx::Type type);

}  // namespace warplens::emulator
