#include "ptx/dwarf.h"

#include <algorithm>

#include "core/error.h"

namespace warplens::ptx::dwarf {
namespace {

class Cursor {
 public:
  Cursor(const Module& module, std::string_view section, uint64_t start = 0) : at_(start) {
    const auto found = module.sections.find(section);
    if (found == module.sections.end()) throw InputError("The debug information has no {} section.", section);
    bytes_ = &found->second;
  }

  uint64_t at() const { return at_; }
  bool done() const { return at_ >= bytes_->data.size(); }

  uint64_t fixed(uint32_t size) {
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; ++i) {
      if (done()) throw InputError("The debug information ends too early.");
      value |= static_cast<uint64_t>(bytes_->data[at_++]) << (8 * i);
    }
    return value;
  }

  uint64_t leb128() {
    uint64_t value = 0;
    for (uint32_t shift = 0;; shift += 7) {
      const uint64_t byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  std::string string() {
    std::string text;
    while (const uint64_t c = fixed(1)) text += static_cast<char>(c);
    return text;
  }

  Value relocated(uint32_t size) {
    const auto found = std::ranges::lower_bound(bytes_->relocations, at_, {}, &Relocation::at);
    const bool symbolic = found != bytes_->relocations.end() && found->at == at_;
    const uint64_t number = fixed(size);
    return symbolic ? Value{static_cast<uint64_t>(found->offset), found->symbol} : Value{number};
  }

  Value expression(uint64_t length) {
    constexpr uint64_t address = 0x03;
    constexpr uint64_t plus_constant = 0x23;
    constexpr uint64_t in_register = 0x90;
    if (length > bytes_->data.size()) throw InputError("The debug information ends too early.");
    const uint64_t end = at_ + length;
    Place place;
    while (at_ < end) {
      const uint64_t operation = fixed(1);
      if (operation == address) {
        place.symbol = relocated(8).text;
      } else if (operation == plus_constant) {
        place.offset += leb128();
      } else if (operation == in_register) {
        // NVIDIA numbers a register by the characters of its name.
        for (uint64_t name = leb128(); name != 0; name >>= 8)
          place.register_name.insert(0, 1, static_cast<char>(name));
      } else {
        place = {};
        break;
      }
    }
    at_ = end;
    return {.place = place, .is_expression = true};
  }

  Value value(uint64_t form) {
    switch (form) {
      case 0x01:
      case 0x07:
      case 0x14: return relocated(8);
      case 0x03: return expression(fixed(2));
      case 0x04: return expression(fixed(4));
      case 0x05:
      case 0x12: return relocated(2);
      case 0x06:
      case 0x0e:
      case 0x10:
      case 0x13:
      case 0x17: return relocated(4);
      case 0x08: return {.text = string()};
      case 0x09:
      case 0x18: return expression(leb128());
      case 0x0a: return expression(fixed(1));
      case 0x0b:
      case 0x0c:
      case 0x11: return relocated(1);
      case 0x0d:
      case 0x0f:
      case 0x15: return {leb128()};
      case 0x19: return {1};
      default: throw InputError("The debug information uses the unknown form {:#x}.", form);
    }
  }

 private:
  const Bytes* bytes_;
  uint64_t at_;
};

struct Abbreviation {
  Tag tag{};
  bool has_children = false;
  std::vector<std::pair<Attribute, uint64_t>> forms;
};

std::map<uint64_t, Abbreviation> read_abbreviations(const Module& module) {
  std::map<uint64_t, Abbreviation> abbreviations;
  Cursor cursor(module, ".debug_abbrev");
  while (const uint64_t code = cursor.leb128()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation.tag = static_cast<Tag>(cursor.leb128());
    abbreviation.has_children = cursor.fixed(1) != 0;
    while (const uint64_t attribute = cursor.leb128()) {
      abbreviation.forms.emplace_back(static_cast<Attribute>(attribute), cursor.leb128());
    }
    cursor.leb128();
  }
  return abbreviations;
}

}  // namespace

const Value* Entry::find(Attribute attribute) const {
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? nullptr : &found->second;
}

std::string Entry::text(Attribute attribute) const {
  const Value* const value = find(attribute);
  return value != nullptr ? value->text : "";
}

uint64_t Entry::number(Attribute attribute) const {
  const Value* const value = find(attribute);
  return value == nullptr ? 0 : value->is_expression ? value->place.offset : value->number;
}

std::map<uint64_t, Entry> read_entries(const Module& module) {
  constexpr uint64_t unit_header_bytes = 11;
  constexpr size_t max_depth = 256;
  const auto abbreviations = read_abbreviations(module);
  std::map<uint64_t, Entry> entries;
  std::vector<Entry*> parents;
  for (Cursor cursor(module, ".debug_info", unit_header_bytes); !cursor.done();) {
    const uint64_t offset = cursor.at();
    const uint64_t code = cursor.leb128();
    if (code == 0) {
      if (!parents.empty()) parents.pop_back();
      continue;
    }
    const auto abbreviation = abbreviations.find(code);
    if (abbreviation == abbreviations.end())
      throw InputError("The debug information uses an undefined abbreviation.");
    Entry& entry = entries[offset];
    entry.tag = abbreviation->second.tag;
    for (const auto& [attribute, form] : abbreviation->second.forms)
      entry.attributes[attribute] = cursor.value(form);
    if (!parents.empty()) parents.back()->children.push_back(offset);
    if (abbreviation->second.has_children) parents.push_back(&entry);
    if (parents.size() > max_depth) throw InputError("The debug information nests too deeply.");
  }
  return entries;
}

std::vector<PlaceRange> read_place_list(const Module& module, uint64_t offset) {
  std::vector<PlaceRange> ranges;
  for (Cursor cursor(module, ".debug_loc", offset);;) {
    PlaceRange range{cursor.relocated(8).text, cursor.relocated(8).text};
    if (range.from.empty()) return ranges;
    range.place = cursor.expression(cursor.fixed(2)).place;
    ranges.push_back(std::move(range));
  }
}

}  // namespace warplens::ptx::dwarf
