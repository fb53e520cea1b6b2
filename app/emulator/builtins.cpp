// printf, malloc, free and assert, as device code calls them.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "emulator/calls.h"
#include "emulator/undefined_values.h"

namespace warplens::emulator {
namespace {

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
    const auto* const source = reinterpret_cast<const std::byte*>(&bits);
    for (const FrameCopy& result : call_.results) {
      const uint32_t bytes = std::min(result.bytes, 8U);
      std::memcpy(place(result), source, bytes);
      if (block.undefined != nullptr) block.undefined->copy_to_stack(place(result), source, bytes);
    }
  }
  std::optional<uint32_t> printf_bytes() const { return call_.printf_bytes; }
  bool has_narrow_long() const { return call_.has_narrow_long; }
  std::string text_at(uint64_t address) const {
    const auto bytes = block.bytes_from(address, thread);
    if (bytes.empty()) return "(null)";
    const auto* const start = reinterpret_cast<const char*>(bytes.data());
    return {start, strnlen(start, std::min(bytes.size(), Printout::most_bytes + 1))};
  }

  BlockState& block;
  uint32_t thread;
  uint32_t site;

 private:
  std::byte* place(const FrameCopy& copy) const {
    return block.stack_of(thread) + block.stacks.frames[thread] + copy.caller_offset;
  }

  const CallSite& call_;
};

// The text of one call, which is printed whole or not at all.
class CallText {
 public:
  explicit CallText(const Printout& printout)
      : room_(Printout::most_bytes - printout.text.size()), fits_(printout.dropped_calls == 0) {}

  bool fits() const { return fits_; }
  const std::string& text() const { return text_; }

  void add(std::string_view more) {
    fits_ = fits_ && more.size() <= room_ - text_.size();
    if (fits_) text_ += more;
  }

  template <class Value>
  void add_field(const std::string& specification, Value value) {
    fits_ = fits_ && !asks_for_too_much(specification);
    if (!fits_) return;
    std::string field(std::max(0, std::snprintf(nullptr, 0, specification.c_str(), value)), ' ');
    std::snprintf(field.data(), field.size() + 1, specification.c_str(), value);
    add(field);
  }

 private:
  // snprintf takes seconds even to measure a field of a billion characters.
  static bool asks_for_too_much(const std::string& specification) {
    const size_t width = std::min(specification.find_first_of("123456789."), specification.size());
    const size_t dot = specification.find('.');
    const bool pads_to_precision =
        dot != std::string::npos && std::strchr("sgG", specification.back()) == nullptr;
    const auto is_too_large = [&](size_t at) {
      return std::strtoll(specification.c_str() + at, nullptr, 10) > int64_t{Printout::most_bytes};
    };
    return is_too_large(width) || (pads_to_precision && is_too_large(dot + 1));
  }

  std::string text_;
  size_t room_;
  bool fits_;
};

// The values after printf's format, which lie in a buffer at their natural alignment.
class PrintfArguments {
 public:
  explicit PrintfArguments(const BuiltinCall& call)
      : call_(call), bytes_(call.block.bytes_from(call.argument(1), call.thread)) {
    if (const auto passed = call.printf_bytes())
      bytes_ = bytes_.first(std::min<size_t>(*passed, bytes_.size()));
  }

  uint32_t count() const { return count_; }

  // 0 for a value that was not passed.
  template <class T>
  T next(std::string_view conversion) {
    const size_t start = round_up(used_, sizeof(T));
    used_ = start + sizeof(T);
    ++count_;
    T value{};
    if (used_ > bytes_.size()) {
      const mistake::MissingPrintfArgument missing{.conversion = std::string(conversion), .number = count_};
      call_.block.report(missing, call_.site, call_.thread);
      return value;
    }
    const std::span<const std::byte> own = bytes_.subspan(start, sizeof(T));
    if (call_.block.undefined != nullptr)
      call_.block.undefined->use_bytes(own, UndefinedUse::Kind::Printed, call_.site, call_.thread);
    std::memcpy(&value, own.data(), sizeof(T));
    return value;
  }

 private:
  const BuiltinCall& call_;
  std::span<const std::byte> bytes_;
  size_t used_ = 0;
  uint32_t count_ = 0;
};

bool asks_for_64_bits(const BuiltinCall& call, std::string_view flags) {
  const auto longs = std::ranges::count(flags, 'l');
  if (longs == 1) return !call.has_narrow_long();
  return longs > 1 || flags.find_first_of("zjt") != std::string_view::npos;
}

// `field` runs from a % to its conversion, as in "%-8.3f".
void print_field(const BuiltinCall& call, std::string_view field, PrintfArguments& arguments,
                 CallText& printed) {
  const std::string_view flags = field.substr(0, field.size() - 1);
  std::string specification;
  for (const char flag : flags) {
    if (flag == '*') specification += std::to_string(arguments.next<int>(field));
    if (flag != '*' && std::strchr("lzjt", flag) == nullptr) specification += flag;
  }
  const char conversion = field.back();
  const bool wide = asks_for_64_bits(call, flags) && conversion != 'c';
  const bool is_integer = std::strchr("diouxXc", conversion) != nullptr;
  if (is_integer && wide) {
    printed.add_field(specification + "ll" + conversion, arguments.next<int64_t>(field));
  } else if (is_integer) {
    printed.add_field(specification + conversion, arguments.next<int>(field));
  } else if (std::strchr("fFeEgGaA", conversion) != nullptr) {
    printed.add_field(specification + conversion, arguments.next<double>(field));
  } else if (conversion == 's') {
    const auto address = arguments.next<uint64_t>(field);
    if (printed.fits()) printed.add_field(specification + conversion, call.text_at(address).c_str());
  } else if (conversion == 'p') {
    printed.add_field(specification + conversion, arguments.next<void*>(field));
  } else {
    printed.add(conversion == '%' ? "%" : field);
  }
}

void print(const BuiltinCall& call) {
  const std::string format = call.text_at(call.argument(0));
  PrintfArguments arguments(call);
  Printout& printout = call.block.grid.printout;
  CallText printed(printout);
  for (size_t at = 0; at < format.size(); ++at) {
    const size_t end =
        format[at] == '%' ? format.find_first_not_of("-+ #.*0123456789hlzjt", at + 1) : std::string::npos;
    if (end == std::string::npos) {
      printed.add({&format[at], 1});
      continue;
    }
    print_field(call, std::string_view(format).substr(at, end - at + 1), arguments, printed);
    at = end;
  }
  if (printed.fits()) {
    printout.text += printed.text();
  } else {
    if (printout.dropped_calls == 0) printout.first_dropped_site = call.site;
    ++printout.dropped_calls;
  }
  call.give_back(arguments.count());
}

void allocate(const BuiltinCall& call) {
  GridState& grid = call.block.grid;
  const uint64_t bytes = call.argument(0);
  const bool fits = bytes <= grid.heap_limit - grid.heap_bytes;
  if (!fits) grid.heap_ran_out = true;
  if (bytes == 0 || !fits) return call.give_back(0);
  grid.heap_bytes += bytes;
  const Region& region =
      grid.memory.allocate("the malloc of " + grid.program.line_of(grid.program.sites[call.site]), bytes);
  call.give_back(region.base);
}

void release(const BuiltinCall& call) {
  GridState& grid = call.block.grid;
  const uint64_t address = call.argument(0);
  if (address == 0) return;
  Region* const region = grid.memory.find(address);
  if (region == nullptr || region->freed || region->base != address)
    call.block.stop(stop::BadFree{}, call.site, call.thread);
  grid.heap_bytes -= std::min(grid.heap_bytes, region->size);
  grid.memory.release(*region);
  region->freed_by_kernel = true;
}

void fail_assertion(const BuiltinCall& call) {
  call.block.stop(stop::FailedAssertion{call.text_at(call.argument(0))}, call.site, call.thread);
}

template <void (*Builtin)(const BuiltinCall&)>
void for_each_caller(const Instruction& instruction, BlockState& block) {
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
