// Branches, calls and the end of a thread.
#include <algorithm>
#include <set>

#include "emulator/calls.h"
#include "emulator/decoder.h"
#include "emulator/instructions/table.h"
#include "emulator/printf_arguments.h"

namespace warplens::emulator {
namespace {

uint32_t segment_of(Decoder& d, const std::string& label) {
  const ptx::Declaration* const declared = d.declaration_of({.name = label});
  if (declared == nullptr || declared->kind != ptx::Declaration::Kind::Label)
    throw Unsupported{Unsupported::What::BranchTarget, label};
  return d.builder().segment_of_label(declared->index);
}

void decode_branch(Decoder& d) {
  d.take("uni");
  const uint32_t target = segment_of(d, d.operand(0).name);
  const auto& guard = d.statement().guard;
  if (guard) return d.builder().branch(d.named(*guard), guard->negated, target);
  d.builder().end_segment(Ending::Jump, 0, target);
}

Value equals(Decoder& d, Value value, uint64_t constant) {
  return d.fast([](uint64_t a, uint64_t b) { return a == b; }, value, d.constant(constant));
}

void decode_indexed_branch(Decoder& d) {
  d.take("idx");
  d.take("uni");
  const ptx::Declaration* const list = d.declaration_of(d.operand(1));
  if (list == nullptr || list->kind != ptx::Declaration::Kind::Targets) throw Unsupported{};
  const Value index = d.resized(d.source<uint32_t>(0), 8);
  uint64_t place = 0;
  for (const std::string& label : d.builder().function().source->target_lists[list->index]) {
    d.builder().branch(equals(d, index, place++), false, segment_of(d, label));
  }
  d.builder().emit_stop(stop::JumpPastTable{});
}

struct CallOperands {
  explicit CallOperands(Decoder& d) {
    const bool has_results = d.operand(0).kind == ptx::Operand::Kind::List;
    const size_t at = has_results ? 1 : 0;
    if (has_results) results = slots(d, d.operand(0));
    target = &d.operand(at);
    if (d.operand_count() > at + 1) arguments = slots(d, d.operand(at + 1));
  }

  std::vector<FrameCopy> slots(Decoder& d, const ptx::Operand& list) {
    std::vector<FrameCopy> copies;
    const FunctionLayout& caller = d.builder().function();
    for (const ptx::Operand& item : list.items) {
      const ptx::Declaration* const declared = d.declaration_of(item);
      if (declared == nullptr || declared->kind != ptx::Declaration::Kind::Variable)
        throw Unsupported{Unsupported::What::ArgumentsInRegisters};
      const ptx::Variable& variable = caller.source->variables[declared->index];
      if (variable.space != ptx::Space::Param ||
          (caller.source->is_entry && declared->index < caller.source->parameter_count))
        throw Unsupported{};
      variables.push_back(&variable);
      copies.push_back({.caller_offset = caller.variable_offsets[declared->index],
                        .bytes = static_cast<uint32_t>(variable.size)});
    }
    return copies;
  }

  bool suit(const ptx::Function& function) const {
    return function.is_defined && !function.is_entry && function.result_count == results.size() &&
           function.parameter_count == arguments.size();
  }

  std::vector<FrameCopy> results;
  std::vector<FrameCopy> arguments;
  std::vector<const ptx::Variable*> variables;  // of the results, and then of the arguments
  const ptx::Operand* target = nullptr;
};

void emit_call(Decoder& d, const CallOperands& operands, const ptx::Function& function) {
  Builder& builder = d.builder();
  Program& program = builder.program();
  CallSite call{.caller = builder.function_number(),
                .continuation = builder.current_segment(),
                .is_builtin = !function.is_defined,
                .arguments = operands.arguments,
                .results = operands.results};
  const auto number = static_cast<int64_t>(program.calls.size());
  if (call.is_builtin) {
    const Handler builtin = find_builtin(function.name, call.arguments.size());
    if (builtin == nullptr || builder.function().frame_bytes == 0)
      throw Unsupported{Unsupported::What::Function, ptx::plain_name(function.name)};
    program.needs_one_core = true;
    call.allocates = function.name == "malloc" || function.name == "free";
    if (call.allocates) program.allocates = true;
    if (function.name == "vprintf") {
      call.printf_bytes = printf_argument_bytes(*builder.function().source, *builder.site().statement);
      call.has_narrow_long = builder.module().source().has_narrow_long;
    }
    program.calls.push_back(std::move(call));
    builder.emit_step({.run = builtin, .immediate = number});
    // It never returns, which makes it a way out of a loop.
    if (function.name == "__assertfail") builder.end_segment(Ending::Exit);
    return;
  }
  if (!operands.suit(function)) throw Unsupported{};
  const uint32_t callee = builder.number_of(function);
  call.callee = callee;
  size_t variable = 0;
  for (auto* const copies : {&call.results, &call.arguments}) {
    for (FrameCopy& copy : *copies) {
      if (function.variables[variable].space != ptx::Space::Param) throw Unsupported{};
      copy.callee_offset = program.functions[callee].variable_offsets[variable];
      copy.bytes = static_cast<uint32_t>(std::min<uint64_t>(copy.bytes, function.variables[variable++].size));
    }
  }

  ParameterRegisters& parameters = builder.parameters();
  if (parameters.is_enabled()) {
    call.arguments.clear();
    call.results.clear();
    for (size_t i = function.result_count; i < operands.variables.size(); ++i)
      parameters.pass_argument(d, *operands.variables[i], function.variables[i]);
  }
  program.calls.push_back(std::move(call));
  builder.emit_step({.run = call_entry(), .immediate = number});
  builder.end_segment(Ending::Call, callee);
  if (!parameters.is_enabled()) return;
  for (size_t i = 0; i < function.result_count; ++i)
    parameters.take_result(d, *operands.variables[i], function.variables[i]);
}

std::set<std::string_view> names_whose_address_is_taken(const ptx::Module& module) {
  std::set<std::string_view> names;
  for (const ptx::Variable& variable : module.variables) {
    for (const ptx::Relocation& relocation : variable.initial.relocations) names.insert(relocation.symbol);
  }
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Statement& statement : function.body) {
      if (statement.opcode.starts_with("mov") && statement.operands.size() == 2)
        names.insert(statement.operands[1].name);
    }
  }
  return names;
}

// An indirect call becomes a test against each function that it could mean.
void decode_call(Decoder& d) {
  d.take("uni");
  Builder& builder = d.builder();
  const ptx::Module& module = builder.module().source();
  const CallOperands operands(d);
  if (const ptx::Function* const function = module.find_function(operands.target->name))
    return emit_call(d, operands, *function);

  const Value pointer = d.source(*operands.target, type_of<uint64_t>());
  const uint32_t done = builder.new_segment();
  const auto candidates = names_whose_address_is_taken(module);
  for (const ptx::Function& function : module.functions) {
    if (!operands.suit(function) || !candidates.contains(function.name)) continue;
    const uint32_t otherwise = builder.new_segment();
    builder.branch(equals(d, pointer, builder.module().address_of(function.name).value_or(0)), true,
                   otherwise);
    emit_call(d, operands, function);
    builder.end_segment(Ending::Jump, 0, done);
    builder.continue_in(otherwise);
  }
  builder.emit_stop(stop::CallToNoFunction{});
  builder.continue_in(done);
}

void decode_return(Decoder& d) {
  d.take("uni");
  const bool ends_thread = d.mnemonic() == "exit" || d.builder().function().source->is_entry;
  if (!ends_thread) d.builder().parameters().leave(d);
  d.builder().end_segment(ends_thread ? Ending::Exit : Ending::Return);
}

void decode_stack_allocation(Decoder& d) {
  d.take_type();
  d.builder().program().grows_stack = true;
  d.result(d.compute(allocate_on_stack, 8, {d.source<uint64_t>(1)}, Always));
}

void decode_trap(Decoder& d) {
  d.builder().emit_stop(stop::Aborted{});
}

void decode_sleep(Decoder& d) {
  d.take_type();
}

}  // namespace

InstructionFamily control_instructions() {
  InstructionFamily family{.name = "Control"};
  family.add({.mnemonics = "bra",
              .summary = "Branch",
              .manual = {"control-flow-instructions-bra"},
              .cost = cost::jump,
              .decode = decode_branch});
  family.add({.mnemonics = "brx",
              .summary = "Branch through a table",
              .manual = {"control-flow-instructions-brx-idx"},
              .cost = cost::simple,
              .decode = decode_indexed_branch});
  family.add({.mnemonics = "call",
              .summary = "Call, also recursive, indirect or virtual; printf, malloc, free and assert",
              .manual = {"control-flow-instructions-call"},
              .cost = cost::jump,
              .decode = decode_call});
  family.add({.mnemonics = "ret exit",
              .summary = "Leave a function or end the thread",
              .manual = {"control-flow-instructions-ret", "control-flow-instructions-exit"},
              .cost = cost::leaving,
              .decode = decode_return});
  family.add({.mnemonics = "alloca",
              .summary = "Take memory from the stack",
              .manual = {"stack-manipulation-instructions-alloca"},
              .cost = cost::simple,
              .decode = decode_stack_allocation});
  family.add({.mnemonics = "trap brkpt",
              .summary = "Abort the launch",
              .manual = {"miscellaneous-instructions-trap", "miscellaneous-instructions-brkpt"},
              .cost = cost::simple,
              .decode = decode_trap});
  family.add({.mnemonics = "nanosleep",
              .summary = "Sleep, which the PTX manual allows to take no time",
              .manual = {"miscellaneous-instructions-nanosleep"},
              .cost = cost::simple,
              .decode = decode_sleep});
  return family;
}

}  // namespace warplens::emulator
