// A PTX module as written: declarations and statements, with no meaning attached yet.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"

namespace warplens::ptx {

enum class Space : uint8_t { Generic, Global, Const, Shared, Local, Param };

// A fundamental type such as .s32, .f16x2 or .pred.
struct Type {
  enum class Kind : uint8_t { Bits, Unsigned, Signed, Float, BrainFloat, Predicate };

  Kind kind = Kind::Bits;
  uint32_t bits = 32;
  bool packed = false;  // two 16-bit values

  static std::optional<Type> named(std::string_view name);
  uint32_t bytes() const { return bits / 8; }
  bool is_integer() const { return kind == Kind::Bits || kind == Kind::Unsigned || kind == Kind::Signed; }
  bool is_half() const { return !is_integer() && (bits == 16 || packed); }
  bool operator==(const Type&) const = default;
};

std::optional<Space> space_named(std::string_view name);

struct Operand {
  enum class Kind : uint8_t {
    Name,     // a register, variable, label or function, plus `offset`
    Integer,  // in `bits`
    Single,   // the bits of a float
    Double,
    Address,  // [items[0] + offset], with more items for a texture
    Vector,   // {a, b}
    List,     // (a, b)
    Pair,     // p|q
  };

  Kind kind = Kind::Name;
  std::string name;
  uint64_t bits = 0;
  int64_t offset = 0;
  bool negated = false;
  std::vector<Operand> items;
};

struct Location {
  uint32_t file = 0;
  int line = 0;
  int inlined_at = -1;  // another location
};

struct Statement {
  std::string opcode;  // with its modifiers: ld.global.f32
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  uint32_t scope = 0;
  int location = -1;
  int ptx_line = 0;
};

// A place in some bytes that holds the address of a symbol, or one byte of that address.
struct Relocation {
  uint64_t at = 0;
  std::string symbol;
  int64_t offset = 0;
  uint32_t size = 8;
  uint32_t shift = 0;
};

struct Bytes {
  std::vector<std::byte> data;
  std::vector<Relocation> relocations;
};

struct Variable {
  std::string name;
  Space space = Space::Global;
  Type type;
  uint64_t size = 0;  // 0 for a dynamic shared array
  uint32_t alignment = 1;
  bool is_extern = false;
  bool is_managed = false;
  Bytes initial;
};

struct Declaration {
  enum class Kind : uint8_t { Register, Variable, Label, Targets };

  Kind kind = Kind::Register;
  Type type;
  // A register range's length, or an index into the function's variables, body or target lists.
  uint32_t index = 0;
  uint32_t scope = 0;
};

struct Scope {
  uint32_t parent = 0;
  std::map<std::string, Declaration, std::less<>> names;
  std::map<std::string, Declaration, std::less<>> register_ranges;  // %r<20>, by prefix
};

struct Function {
  std::string name;
  bool is_entry = false;
  bool is_defined = false;
  std::vector<Variable> variables;  // results, then parameters, then the rest
  uint32_t result_count = 0;
  uint32_t parameter_count = 0;
  uint64_t max_threads = 0;  // __launch_bounds__
  std::vector<Scope> scopes{1};
  std::vector<Statement> body;
  std::vector<std::vector<std::string>> target_lists;

  const Variable& parameter(size_t index) const { return variables.at(result_count + index); }
  const Declaration* find(std::string_view symbol, uint32_t scope) const;
};

// PTX does not say how wide a long was to its compiler, and printf must know. So Warplens ends the PTX that
// it compiles on Windows with this line, which travels with it to other systems.
constexpr std::string_view narrow_long_mark = "\n// A long has 32 bits.\n";

struct Module {
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::map<uint32_t, std::string> files;
  std::vector<Location> locations;
  std::map<std::string, Bytes, std::less<>> sections;
  bool has_narrow_long = false;

  const Function* find_function(std::string_view name) const;
  // The innermost line in the user's own files. Code inlined from the toolkit counts as its call.
  SourceLine source_of(const Statement& statement) const;
  // Whether the statement belongs to a library such as CUB, rather than to an intrinsic or the user's own
  // code.
  bool is_from_library(const Statement& statement) const;
};

bool is_toolkit_file(std::string_view path);

// Throws InputError with the PTX line.
Module parse(std::string_view text);

// "k(int)::tile" and "_ZZ1kiE4tile" are both "tile"; a kernel keeps its template arguments.
std::string plain_name(const std::string& symbol);

}  // namespace warplens::ptx
