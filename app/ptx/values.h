// The parts of PTX's grammar that spell values: operands, declarations with their initializers, and data
// sections.
#pragma once

#include "ptx/lexer.h"
#include "ptx/module.h"

namespace warplens::ptx {

Operand parse_operand(Lexer& lexer);

// Reads directives such as ".shared .align 4 .b8" into `variable`, and returns the bytes of one element.
uint64_t parse_variable_type(Lexer& lexer, Variable& variable);
// Reads "name[4][2] = {...}".
void parse_declarator(Lexer& lexer, uint64_t element_bytes, Variable& variable);

// Reads the braces of a .section.
Bytes parse_section(Lexer& lexer);

// The bits of a literal as an operand of `type`.
uint64_t literal_bits(const Operand& literal, Type type);

}  // namespace warplens::ptx
