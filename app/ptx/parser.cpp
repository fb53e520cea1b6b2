// The structure of a module: its directives, functions, scopes and statements.
#include <algorithm>
#include <tuple>

#include "core/launch.h"
#include "ptx/file_names.h"
#include "ptx/lexer.h"
#include "ptx/module.h"
#include "ptx/values.h"

namespace warplens::ptx {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {}

  Module parse_module() {
    while (lexer_.peek().kind != Token::Kind::End) parse_top_level();
    return std::move(module_);
  }

 private:
  using Position = std::tuple<uint64_t, uint64_t, uint64_t>;

  void parse_top_level() {
    if (lexer_.accept(".version") || lexer_.accept(".target")) return skip_list();
    if (lexer_.accept(".address_size")) {
      if (lexer_.take_integer() != 64) lexer_.fail("only 64-bit addresses are supported");
    } else if (lexer_.accept(".file")) {
      const auto number = static_cast<uint32_t>(lexer_.take_integer());
      module_.files[number] = unescaped_path(lexer_.peek().text);
      skip_list();
    } else if (lexer_.accept(".section")) {
      const std::string name(lexer_.take_word());
      module_.sections[name] = parse_section(lexer_);
    } else if (lexer_.accept(".pragma") || lexer_.accept(".alias")) {
      skip_statement();
    } else {
      parse_definition();
    }
  }

  void parse_definition() {
    const bool is_extern = lexer_.accept(".extern");
    if (lexer_.at(".visible") || lexer_.at(".weak") || lexer_.at(".common")) lexer_.take();
    if (lexer_.at(".entry") || lexer_.at(".func")) return parse_function();
    if (!lexer_.at_directive() || !space_named(lexer_.peek().text.substr(1)))
      lexer_.fail("expected a declaration");
    for (Variable& variable : parse_variables(is_extern)) module_.variables.push_back(std::move(variable));
  }

  std::vector<Variable> parse_variables(bool is_extern) {
    Variable common{.is_extern = is_extern};
    const uint64_t element_bytes = parse_variable_type(lexer_, common);
    std::vector<Variable> variables;
    do {
      parse_declarator(lexer_, element_bytes, variables.emplace_back(common));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return variables;
  }

  void parse_function() {
    Function function{.is_entry = lexer_.take().text == ".entry"};
    function.result_count = parse_parameters(function);
    function.name = lexer_.take_word();
    function.parameter_count = parse_parameters(function);
    while (!lexer_.at("{") && !lexer_.at(";")) {
      const std::string_view word = lexer_.take().text;
      if (word == ".pragma") skip_statement();
      if (word != ".maxntid" && word != ".reqntid") continue;
      function.max_threads = lexer_.take_integer();
      while (lexer_.accept(","))
        function.max_threads = saturating_product(function.max_threads, lexer_.take_integer());
    }
    if (lexer_.take().text == "{") parse_body(function);

    const auto [known, is_new] = function_numbers_.try_emplace(function.name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (function.is_defined) {
      module_.functions[known->second] = std::move(function);
    }
  }

  uint32_t parse_parameters(Function& function) {
    uint32_t count = 0;
    if (!lexer_.accept("(")) return count;
    for (; !lexer_.accept(")"); ++count) {
      if (count > 0) lexer_.expect(",");
      if (lexer_.at(".reg")) lexer_.fail("parameters in registers are not supported");
      Variable parameter;
      parse_declarator(lexer_, parse_variable_type(lexer_, parameter), parameter);
      declare(function, 0, std::move(parameter));
    }
    return count;
  }

  static void declare(Function& function, uint32_t scope, Variable variable) {
    function.scopes[scope].names[variable.name] = {Declaration::Kind::Variable, variable.type,
                                                   static_cast<uint32_t>(function.variables.size()), scope};
    function.variables.push_back(std::move(variable));
  }

  void parse_body(Function& function) {
    constexpr int max_depth = 256;
    function.is_defined = true;
    location_ = -1;
    uint32_t scope = 0;
    for (int depth = 1; depth > 0;) {
      if (lexer_.accept("{")) {
        if (++depth > max_depth) lexer_.fail("braces nest too deeply");
        function.scopes.push_back({.parent = scope});
        scope = static_cast<uint32_t>(function.scopes.size() - 1);
      } else if (lexer_.accept("}")) {
        --depth;
        scope = function.scopes[scope].parent;
      } else if (lexer_.at_directive()) {
        parse_body_directive(function, scope);
      } else if (!lexer_.accept(";")) {
        parse_statement(function, scope);
      }
    }
  }

  void parse_body_directive(Function& function, uint32_t scope) {
    if (lexer_.accept(".loc")) return parse_location();
    if (lexer_.accept(".pragma")) return skip_statement();
    if (lexer_.accept(".reg")) return parse_registers(function.scopes[scope], scope);
    const bool is_extern = lexer_.accept(".extern");
    if (!lexer_.at_directive() || !space_named(lexer_.peek().text.substr(1)))
      lexer_.fail("unknown directive");
    for (Variable& variable : parse_variables(is_extern)) declare(function, scope, std::move(variable));
  }

  void parse_registers(Scope& scope, uint32_t scope_number) {
    Variable common;
    const uint64_t bytes = parse_variable_type(lexer_, common);
    const uint32_t lanes = static_cast<uint32_t>(bytes) / common.type.bytes();
    do {
      const std::string name(lexer_.take_word());
      Declaration declaration{Declaration::Kind::Register, common.type, lanes, scope_number};
      if (lexer_.accept("<")) {
        declaration.index = static_cast<uint32_t>(lexer_.take_integer());
        lexer_.expect(">");
        scope.register_ranges[name] = declaration;
      } else if (lanes == 1) {
        scope.names[name] = declaration;
      } else {
        for (uint32_t lane = 0; lane < lanes; ++lane) scope.names[name + '.' + "xyzw"[lane]] = declaration;
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  Position parse_position() { return {lexer_.take_integer(), lexer_.take_integer(), lexer_.take_integer()}; }

  void parse_location() {
    const Position position = parse_position();
    Location location{static_cast<uint32_t>(std::get<0>(position)), static_cast<int>(std::get<1>(position))};
    while (lexer_.accept(",")) {
      if (!lexer_.accept("inlined_at")) {
        lexer_.take();
        parse_operand(lexer_);
        continue;
      }
      // The caller's own .loc came earlier, and says where that in turn was inlined.
      const Position caller = parse_position();
      const auto [known, is_new] = latest_locations_.try_emplace(caller, module_.locations.size());
      if (is_new) {
        module_.locations.push_back(
            {static_cast<uint32_t>(std::get<0>(caller)), static_cast<int>(std::get<1>(caller))});
      }
      location.inlined_at = known->second;
    }
    location_ = static_cast<int>(module_.locations.size());
    latest_locations_[position] = location_;
    module_.locations.push_back(location);
  }

  void parse_statement(Function& function, uint32_t scope) {
    Statement statement{.scope = scope, .location = location_, .ptx_line = lexer_.peek().line};
    if (lexer_.accept("@")) statement.guard = parse_operand(lexer_);
    statement.opcode = lexer_.take_word();
    if (lexer_.accept(":")) return parse_label(function, scope, statement.opcode);
    while (lexer_.at_directive()) statement.opcode += lexer_.take().text;
    while (!lexer_.accept(";")) {
      if (!statement.operands.empty()) lexer_.expect(",");
      statement.operands.push_back(parse_operand(lexer_));
    }
    function.body.push_back(std::move(statement));
  }

  void parse_label(Function& function, uint32_t scope, const std::string& name) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) return skip_statement();
    Declaration label{Declaration::Kind::Label, {}, static_cast<uint32_t>(function.body.size()), scope};
    if (lexer_.accept(".branchtargets")) {
      label = {Declaration::Kind::Targets, {}, static_cast<uint32_t>(function.target_lists.size()), scope};
      auto& targets = function.target_lists.emplace_back();
      do {
        targets.emplace_back(lexer_.take_word());
      } while (lexer_.accept(","));
      lexer_.expect(";");
    }
    function.scopes[scope].names[name] = label;
  }

  void skip_list() {
    do {
      lexer_.take();
    } while (lexer_.accept(","));
  }

  void skip_statement() {
    while (!lexer_.accept(";")) lexer_.take();
  }

  Lexer lexer_;
  Module module_;
  std::map<std::string, size_t> function_numbers_;
  std::map<Position, int> latest_locations_;
  int location_ = -1;
};

}  // namespace

Module parse(std::string_view text) {
  Module module = Parser(text).parse_module();
  module.has_narrow_long = text.ends_with(narrow_long_mark);
  return module;
}

}  // namespace warplens::ptx
