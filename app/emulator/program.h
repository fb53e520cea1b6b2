// A kernel decoded for execution. One instruction serves every converged warp of a block.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/access_kind.h"
#include "core/facts/stops.h"
#include "core/launch.h"
#include "ptx/module.h"

namespace warplens::emulator {

class DebugBuild;
struct BlockState;
struct Instruction;
using Handler = void (*)(const Instruction&, BlockState&);

// One register of 32 lanes. All warps share a row whose stride is 0.
struct Row {
  uint32_t offset = 0;
  uint32_t warp_stride = 0;
};

struct Instruction {
  // An instruction with more keeps them all in Program::wide_rows, and asks Program::rows_of for them.
  static constexpr size_t inline_rows = 8;

  Handler run = nullptr;
  Handler run_alone = nullptr;        // does the same sooner, where BlockState::lone_thread alone is active
  Handler inner = nullptr;            // what `run` calls under a rounding mode, or for its rarer cases
  std::array<Row, inline_rows> rows;  // results, then operands
  int64_t immediate = 0;
  uint32_t site = 0;
  uint32_t access_number = 0;  // as its site has it
  uint32_t first_wide_row = 0;
  uint16_t row_count = 0;
  bool overwrites = false;       // nobody needs what the inactive lanes of the result held
  bool repeats_address = false;  // a store to the very cells that the last access loaded
  uint16_t memo = 0;             // above 0 where each thread accesses the same shared address every time
};

using warplens::AccessKind;

// Volatile and above are the accesses that threads signal each other with.
enum class Strength : uint8_t { Weak, Volatile, Relaxed, Ordering };

// One statement of the PTX. One that makes several accesses has a further site for each after the first.
// Those follow the last statement of their function, and belong to no segment.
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
  // A load of a shared variable that only selections use. The optimizer makes these out of "if (c) x = v",
  // so most threads may never have asked for it.
  bool speculative = false;
  bool through_texture = false;  // or through a surface
  uint32_t bytes = 0;
  uint32_t access_number = 0;  // its place in Program::access_sites
};

struct Register {
  Row row;
  uint32_t bytes = 4;
};

// A register that is read between instructions. A 16-bit one holds leftovers in the rest of its row.
struct Watched {
  Register place;
  uint64_t used_bits = UINT64_MAX;
};

// What an instruction does with the values that it is given, for following undefined ones.
struct Dataflow {
  enum class Role : uint8_t {
    Compute,  // its results depend on its operands alone, and it has no other effect
    Compare,  // likewise, and gives a predicate
    Select,   // likewise, and gives its first operand where its third holds, and else its second
    Shuffle,
    Load,  // these three have the address as their first operand
    Store,
    Atomic,
    Branch,
    Wait,  // for other lanes; it only passes its operands on
    Other,
  };

  Role role = Role::Other;
  std::vector<Register> results;
  std::vector<Watched> operands;
};

enum class Ending : uint8_t { Jump, Branch, Loop, Barrier, WarpSync, Call, Return, Exit };

constexpr uint32_t no_loop = UINT32_MAX;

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
  uint32_t innermost_loop = no_loop;  // places in Program::loops
  uint32_t outermost_loop = no_loop;
  std::vector<uint32_t> store_sites;      // of those that other threads can see
  std::vector<Dataflow> dataflow;         // of each instruction, where undefined values can be followed
  std::vector<Register> unset_registers;  // at a function's entry: those that it may read before it sets them
  bool shuffles = false;
  bool follows_warp_sync = false;  // its lanes have just waited for each other, and must run it together
  bool polls = false;              // a loop that may be waiting for another thread
  bool holds_poll = false;         // a loop around such a one
  bool aligned = false;            // a barrier that all threads must reach at this very statement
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
  uint32_t segment = 0;       // that makes the call, once the segments are ordered
  bool is_builtin = false;
  bool allocates = false;                // malloc or free
  std::optional<uint32_t> printf_bytes;  // of the arguments after the format, where they are known
  bool has_narrow_long = false;
  std::vector<FrameCopy> arguments;  // both are empty where the values pass in registers
  std::vector<FrameCopy> results;
  std::vector<Register> saved;  // what the caller needs afterwards, if the call may come back to its function
};

struct Loop {
  // What must come back to an earlier state to prove that the loop never ends.
  enum class DecidedBy : uint8_t {
    OwnRegisters,  // one thread's `deciding`
    Block,         // those of all its threads, and the memory that they come from
    Anything,      // all of the block's registers and memory
  };
  struct Count {
    Watched counter;
    Watched bound;
    std::optional<Watched> step;  // where it is added once a turn, and only meeting the bound ends the loop
  };

  uint32_t head = 0;  // its segments run from here to the latch
  uint32_t latch = 0;
  DecidedBy decided_by = DecidedBy::Anything;
  std::vector<Watched> deciding;  // whether it ends and, if memory has a say in that, where it stores
  std::vector<Watched> deciding_or_stored;  // and what it stores
  std::set<uint32_t> deciding_loads;        // the sites that `deciding` come from
  bool stack_decides = false;               // one of those may read the stack
  bool reads_stack = false;                 // one of the loads behind `deciding_or_stored` may
  std::optional<Count> count;

  bool contains(uint32_t segment) const { return head <= segment && segment <= latch; }
};

struct FunctionLayout {
  const ptx::Function* source = nullptr;
  uint32_t entry = 0;
  uint32_t first_site = 0;
  uint32_t frame_bytes = 0;
  bool recursive = false;
  bool has_locals = false;  // in its frame, besides parameters
  std::vector<uint32_t> variable_offsets;
  std::map<std::string, Register> registers;  // only in a program built for replay
};

struct SharedVariable {
  std::string symbol;
  uint64_t offset = 0;
  uint64_t size = 0;
  bool dynamic = false;
  std::vector<std::string> other_symbols;  // of dynamic arrays, which all are this same memory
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
  std::vector<Loop> loops;
  std::vector<Row> wide_rows;
  std::vector<StopCause> stop_causes;  // of the instructions that do nothing but stop the launch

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

  std::shared_ptr<DebugBuild> debug_build;  // null where there is none

  std::map<uint32_t, std::string> variable_names;  // by a row's offset, in a program built to find unset ones

  bool has_dataflow = false;
  bool grows_stack = false;  // with alloca
  bool allocates = false;    // with malloc or free
  bool has_fence = false;
  bool synchronizes = false;  // threads may order each other through memory
  bool needs_one_core = false;
  bool reads_clock = false;
  bool writes_surfaces = false;
  std::set<std::string> files;  // the user's own, that its statements come from

  const FunctionLayout& kernel() const { return functions.front(); }
  // From one thread's stack to the next. An odd number of cache lines keeps them out of each other's way.
  uint64_t stack_stride() const { return round_up(stack_bytes, 64) | 64; }
  // "line 4", with its file if the kernel has lines in several.
  std::string line_of(const Site& site) const {
    return line_text(site.where, files.size() > 1 ? "" : site.where.file);
  }
  std::span<const Row> rows_of(const Instruction& instruction) const {
    if (instruction.row_count <= Instruction::inline_rows)
      return {instruction.rows.data(), instruction.row_count};
    return std::span(wide_rows).subspan(instruction.first_wide_row, instruction.row_count);
  }
  uint32_t number_of(const Site& site) const { return static_cast<uint32_t>(&site - sites.data()); }
};

}  // namespace warplens::emulator
