// Every instruction that the emulator knows. Each is declared once, in the file of its family.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace warplens::emulator {

class Decoder;

struct InstructionForm {
  std::string_view mnemonics;  // separated by spaces
  std::string_view summary;
  void (*decode)(Decoder& decoder);
};

struct InstructionFamily {
  std::string_view name;
  std::vector<InstructionForm> forms;
};

InstructionFamily arithmetic_instructions();
InstructionFamily wide_integer_instructions();
InstructionFamily bit_instructions();
InstructionFamily maths_instructions();
InstructionFamily comparison_instructions();
InstructionFamily conversion_instructions();
InstructionFamily memory_instructions();
InstructionFamily atomic_instructions();
InstructionFamily texture_instructions();
InstructionFamily warp_instructions();
InstructionFamily control_instructions();

std::span<const InstructionFamily> instruction_families();
const InstructionForm* find_instruction(std::string_view mnemonic);

}  // namespace warplens::emulator
