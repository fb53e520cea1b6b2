// Findings that need the whole picture: cells that nobody wrote, and hints about speed.
#pragma once

#include "core/result.h"

namespace warplens::analysis {

// Adds them to the result's findings, and sorts those.
void advise(Result& result);

}  // namespace warplens::analysis
