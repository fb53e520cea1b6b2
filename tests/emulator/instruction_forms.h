// Every form of every arithmetic and warp instruction, as a kernel that applies it to edge and random
// operands.
#pragma once

#include <string>
#include <vector>

#include "core/device.h"

namespace warplens::test {

constexpr uint32_t form_threads = 2048;

struct Form {
  std::string opcode;
  std::vector<std::string> types;  // the result's, then the operands'
  std::string statement;           // in which d is the result and a, b, c and e are the operands
  // For an approximate instruction: the error allowed, relative to the result or to `floor` if that is
  // larger.
  double tolerance = 0;
  double floor = 0;
};

const std::vector<Form>& instruction_forms();
// One module with a kernel for each form.
std::string forms_ptx(const std::vector<Form>& forms);
// The result of each thread. The device must have the module of `forms` loaded, or load it.
std::vector<uint64_t> run_form(Device& device, const std::string& ptx, size_t number, const Form& form);
std::vector<uint64_t> operands_of(const Form& form);
// Equal bits, or within the form's tolerance.
bool agree(const Form& form, uint64_t a, uint64_t b);

}  // namespace warplens::test
