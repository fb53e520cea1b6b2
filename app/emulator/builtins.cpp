// printf, malloc, free and assert, as device code calls them.
#include <fmt/core.h>

#include <cstdio>
#include <cstring>

#include "core/text.h"
#include "emulator/calls.h"

namespace warplens::emulator {
namespace {

// About the size of a GPU's printf buffer.
constexpr size_t most_printed_bytes = size_t{8} << 20;

class BuiltinCall {
 public:
  BuiltinCall(const Instruction& instruction, BlockState& state, uint32_t calling_thread)
      : block(state),
        thread(calling_thread),
        site(instruction.site),
        call_(state.program.calls[instruction.immediate]) {}

  uint64_t argument(size_t index) const {
    uint64_t bits = 0;
    std::memcpy(&bits, place(call_.arguments[index]), std::min(call_.arguments[index].bytes, 8U));
    return bits;
  }
  void give_back(uint64_t bits) const {
    for (const FrameCopy& result : call_.results)
      std::memcpy(place(result), &bits, std::min(result.bytes, 8U));
  }
  std::string text_at(uint64_t address) const {
    const auto bytes = block.bytes_from(address, thread);
    if (bytes.empty()) return "(null)";
    const auto* const start = reinterpret_cast<const char*>(bytes.data());
    return {start, strnlen(start, std::min(bytes.size(), most_printed_bytes))};
  }
  std::string who() const { return capitalized(thread_text({block.number, thread}, block.grid.launch)); }

  BlockState& block;
  uint32_t thread;
  uint32_t site;

 private:
  std::byte* place(const FrameCopy& copy) const {
    return block.stack_of(thread) + block.stacks[thread].frame + copy.caller_offset;
  }

  const CallSite& call_;
};

template <class Value>
std::string formatted(const std::string& specification, Value value) {
  constexpr int widest_field = 1 << 16;
  std::string text(std::clamp(std::snprintf(nullptr, 0, specification.c_str(), value), 0, widest_field), ' ');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

void print(const BuiltinCall& call) {
  const std::string format = call.text_at(call.argument(0));
  const auto values = call.block.bytes_from(call.argument(1), call.thread);
  size_t used = 0;
  uint32_t count = 0;
  const auto next = [&]<class T>(T value) {
    used = round_up(used, sizeof value) + sizeof value;
    if (used <= values.size()) std::memcpy(&value, &values[used - sizeof value], sizeof value);
    ++count;
    return value;
  };
  std::string& printed = call.block.grid.printed;
  for (size_t at = 0; at < format.size() && printed.size() < most_printed_bytes; ++at) {
    const size_t end =
        format[at] == '%' ? format.find_first_not_of("-+ #.*0123456789hlzjt", at + 1) : std::string::npos;
    if (end == std::string::npos) {
      printed += format[at];
      continue;
    }
    const std::string_view flags = std::string_view(format).substr(at, end - at);
    std::string specification;
    for (const char flag : flags) {
      if (flag == '*') specification += std::to_string(next(int{}));
      if (flag != '*' && std::strchr("lzjt", flag) == nullptr) specification += flag;
    }
    const char conversion = format[end];
    const bool wide = flags.find_first_of("lzjt") != std::string_view::npos && conversion != 'c';
    if (std::strchr("diouxXc", conversion) != nullptr) {
      printed += wide ? formatted(specification + 'l' + conversion, next(int64_t{}))
                      : formatted(specification + conversion, next(int{}));
    } else if (std::strchr("fFeEgGaA", conversion) != nullptr) {
      printed += formatted(specification + conversion, next(double{}));
    } else if (conversion == 's') {
      printed += formatted(specification + conversion, call.text_at(next(uint64_t{})).c_str());
    } else if (conversion == 'p') {
      printed += formatted(specification + conversion, next(static_cast<void*>(nullptr)));
    } else {
      printed += conversion == '%' ? "%" : format.substr(at, end - at + 1);
    }
    at = end;
  }
  call.give_back(count);
}

void allocate(const BuiltinCall& call) {
  GridState& grid = call.block.grid;
  const uint64_t bytes = call.argument(0);
  if (bytes == 0 || bytes > grid.heap_limit - grid.heap_bytes) return call.give_back(0);
  grid.heap_bytes += bytes;
  const Region& region = grid.memory.allocate(
      fmt::format("the malloc of line {}", call.block.program.sites[call.site].where.line), bytes);
  call.give_back(region.base);
}

void release(const BuiltinCall& call) {
  GridState& grid = call.block.grid;
  const uint64_t address = call.argument(0);
  if (address == 0) return;
  Region* const region = grid.memory.find(address);
  if (region == nullptr || region->freed || region->base != address) {
    call.block.stop(FindingKind::UseAfterFree, call.site, call.thread,
                    call.who() + " frees a pointer that malloc did not return, or that is already freed.");
  }
  grid.heap_bytes -= std::min(grid.heap_bytes, region->size);
  grid.memory.release(*region);
}

void fail_assertion(const BuiltinCall& call) {
  call.block.stop(FindingKind::Trap, call.site, call.thread,
                  fmt::format("{} fails the assertion `{}`.", call.who(), call.text_at(call.argument(0))));
}

template <void (*Builtin)(const BuiltinCall&)>
void for_each_caller(const Instruction& instruction, BlockState& block) {
  ++block.stores;
  block.active.for_each([&](uint32_t thread) { Builtin({instruction, block, thread}); });
}

}  // namespace

Handler find_builtin(std::string_view name, size_t arguments) {
  if (name == "vprintf" && arguments == 2) return for_each_caller<print>;
  if (name == "malloc" && arguments == 1) return for_each_caller<allocate>;
  if (name == "free" && arguments == 1) return for_each_caller<release>;
  if (name == "__assertfail" && arguments == 5) return for_each_caller<fail_assertion>;
  return nullptr;
}

}  // namespace warplens::emulator
