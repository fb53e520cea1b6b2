// A kernel decoded for execution. One instruction serves every converged warp of a block.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/finding.h"
#include "ptx/module.h"

namespace warplens::emulator {

struct BlockState;
struct Instruction;
using Handler = void (*)(const Instruction&, BlockState&);

// One register of 32 lanes. All warps share a row whose stride is 0.
struct Row {
  uint32_t offset = 0;
  uint32_t warp_stride = 0;
};

struct Instruction {
  static constexpr size_t most_rows = 8;

  Handler run = nullptr;
  Handler inner = nullptr;          // what `run` calls under a rounding mode, or for its rarer cases
  std::array<Row, most_rows> rows;  // results, then operands
  int64_t immediate = 0;
  uint32_t site = 0;
  uint8_t row_count = 0;
  bool overwrites = false;       // nobody needs what the inactive lanes of the result held
  bool repeats_address = false;  // a store to the very cells that the last access loaded
  uint16_t memo = 0;             // above 0 where each thread accesses the same shared address every time
};

enum class AccessKind : uint8_t { None, Load, Store, Atomic };

// Volatile and above are the accesses that threads signal each other with.
enum class Strength : uint8_t { Weak, Volatile, Relaxed, Ordering };

// One statement of the PTX.
struct Site {
  const ptx::Statement* statement = nullptr;
  SourceLine where;
  bool in_library = false;  // CUB and its like race and read unset values on purpose
  uint8_t fp32_operations = 0;
  uint8_t fp64_operations = 0;

  AccessKind access = AccessKind::None;
  ptx::Space space = ptx::Space::Generic;
  Strength strength = Strength::Weak;
  bool swaps = false;  // atomicCAS or atomicExch, which locks are made of
  bool blind = false;  // an atomic whose old value nobody looks at
  uint32_t bytes = 0;
  uint32_t access_number = 0;  // its place in Program::access_sites
};

enum class Ending : uint8_t { Jump, Branch, Loop, Barrier, WarpSync, Call, Return, Exit };

// Straight-line code. Segments are numbered so that running the lowest first lets threads reconverge.
struct Segment {
  std::vector<Instruction> instructions;
  Ending ending = Ending::Jump;
  uint32_t next = 0;
  uint32_t taken = 0;  // where a branch or a call goes
  uint32_t function = 0;
  uint32_t first_site = 0;  // the statements that it stands for
  uint32_t end_site = 0;
  uint32_t ending_site = 0;
  int last_store_line = 0;
  bool polls = false;    // a loop that may be waiting for another thread
  bool aligned = false;  // a barrier that all threads must reach at this very statement
};

struct FrameCopy {
  uint32_t caller_offset = 0;
  uint32_t callee_offset = 0;
  uint32_t bytes = 0;
};

struct CallSite {
  uint32_t caller = 0;
  uint32_t callee = 0;
  uint32_t continuation = 0;  // while the program is built, the segment that ends in the call
  bool is_builtin = false;
  std::vector<FrameCopy> arguments;
  std::vector<FrameCopy> results;
};

struct Register {
  Row row;
  uint32_t bytes = 4;
};

struct FunctionLayout {
  const ptx::Function* source = nullptr;
  uint32_t entry = 0;
  uint32_t first_site = 0;
  uint32_t frame_bytes = 0;
  bool recursive = false;
  std::vector<uint32_t> variable_offsets;
  std::vector<Register> saved;                // around calls that may come back to this function
  std::map<std::string, Register> registers;  // only in a program built for replay
};

struct SharedVariable {
  std::string symbol;
  uint64_t offset = 0;
  uint64_t size = 0;
  bool dynamic = false;
};

// How a kernel may use the memory behind a pointer.
struct PointerUse {
  bool written = false;
  uint32_t smallest_access = 16;
  bool read = false;
  bool atomic = false;

  void include(PointerUse other) {
    read = read || other.read;
    atomic = atomic || other.atomic;
    written = written || other.written;
    smallest_access = std::min(smallest_access, other.smallest_access);
  }
};

struct Program {
  std::vector<Segment> segments;
  std::vector<Site> sites;
  std::vector<uint32_t> access_sites;
  std::vector<FunctionLayout> functions;  // the kernel first
  std::vector<CallSite> calls;
  std::vector<std::string> messages;

  // Values that never change are computed ahead: once for a launch, or once for each block.
  std::vector<std::pair<Register, uint64_t>> constants;
  std::vector<Instruction> launch_prologue;
  std::vector<Instruction> thread_prologue;
  std::vector<Instruction> block_prologue;
  uint32_t uniform_bytes = 0;
  uint32_t warp_bytes = 0;
  uint16_t memos = 1;

  std::vector<SharedVariable> shared;
  uint64_t static_shared_bytes = 0;
  uint32_t stack_bytes = 0;
  uint32_t parameter_bytes = 0;

  std::map<uint32_t, PointerUse> parameter_uses;  // by the offset of a pointer among the parameters
  std::map<uint64_t, PointerUse> variable_uses;   // by the address of a module variable
  PointerUse unknown_use;                         // through pointers that were read from memory
  PointerUse shared_use;

  bool grows_stack = false;  // with alloca
  bool has_fence = false;
  bool synchronizes = false;  // threads may order each other through memory
  bool needs_one_core = false;
  bool reads_clock = false;

  const FunctionLayout& kernel() const { return functions.front(); }
  uint32_t number_of(const Site& site) const { return static_cast<uint32_t>(&site - sites.data()); }
};

}  // namespace warplens::emulator
