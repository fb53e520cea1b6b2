#include "emulator/instructions/table.h"

#include <unordered_map>

#include "core/text.h"

namespace warplens::emulator {

std::span<const InstructionFamily> instruction_families() {
  static const std::vector families{
      arithmetic_instructions(), wide_integer_instructions(), bit_instructions(),    maths_instructions(),
      comparison_instructions(), conversion_instructions(),   memory_instructions(), atomic_instructions(),
      texture_instructions(),    warp_instructions(),         control_instructions()};
  return families;
}

const InstructionForm* find_instruction(std::string_view mnemonic) {
  static const auto forms = [] {
    std::unordered_map<std::string_view, const InstructionForm*> by_mnemonic;
    for (const InstructionFamily& family : instruction_families()) {
      for (const InstructionForm& form : family.forms) {
        for (const std::string_view each : split(form.mnemonics, " ")) by_mnemonic[each] = &form;
      }
    }
    return by_mnemonic;
  }();
  const auto found = forms.find(mnemonic);
  return found == forms.end() ? nullptr : found->second;
}

}  // namespace warplens::emulator
