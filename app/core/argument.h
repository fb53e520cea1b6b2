// Reads the value given to one kernel parameter. Throws InputError.
#pragma once

#include <string_view>
#include <vector>

#include "core/kernel.h"

namespace warplens {

// Sets the array's fill, and its shape if the text gives or implies one.
void apply_array_argument(std::string_view text, ArraySpec& array);
std::vector<Scalar> parse_scalar_argument(std::string_view text, const Parameter& parameter);

bool is_fill_name(std::string_view word);

}  // namespace warplens
