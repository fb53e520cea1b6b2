// Loads and stores. A warp that stays within one region is checked and moved with vector code.
#include "emulator/instructions/access.h"
#include "emulator/instructions/table.h"

namespace warplens::emulator {
namespace {

// A load's rows are its results and then the address. A store's are the address and then its values.
template <class Element, bool Loads>
struct Transfer {
  using Word = Stored<Element>;

  static Row address_row(const Instruction& instruction) {
    return instruction.rows[Loads ? instruction.row_count - 1 : 0];
  }
  static Word* values(const Instruction& instruction, const BlockState& block, uint32_t warp, uint32_t part) {
    return block.row<Word>(instruction.rows[Loads ? part : part + 1], warp);
  }

  template <class Offsets>
  static void move(const Instruction& instruction, BlockState& block, uint32_t warp, uint32_t lanes,
                   std::byte* base, const Offsets& offsets) {
    for (uint32_t part = 0; part + 1 < instruction.row_count; ++part) {
      Word* const row = values(instruction, block, warp, part);
      const auto move_lane = [&](uint32_t lane) {
        Element& cell = reinterpret_cast<Element*>(base + offsets[lane])[part];
        if constexpr (Loads) {
          row[lane] = cell;
        } else {
          cell = static_cast<Element>(row[lane]);
        }
      };
      if (base == nullptr) {
        if constexpr (Loads) set_lanes(row, lanes, [](uint32_t) { return Word{0}; });
      } else if (lanes == all_lanes) {
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < warp_size; ++lane) move_lane(lane);
      } else {
        for (const uint32_t lane : Bits(lanes)) move_lane(lane);
      }
    }
  }

  // Moves `Count` lanes at once, from consecutive cells or, for a load, from the same cell.
  template <uint32_t Count>
  static void move_run(Word* row, std::byte* start, bool same_cell) {
    auto* const cells = reinterpret_cast<Element*>(start);
    if constexpr (Loads) {
      const Word first = cells[0];
      if (same_cell) return void(std::fill_n(row, Count, first));
    }
#pragma GCC ivdep
    for (uint32_t lane = 0; lane < Count; ++lane) {
      if constexpr (Loads) {
        row[lane] = cells[lane];
      } else {
        cells[lane] = static_cast<Element>(row[lane]);
      }
    }
  }
};

// Whether `Count` addresses each lie `step` bytes after the one before.
template <uint32_t Count, class Address>
bool is_run(const Address* addresses, Address step) {
  Address differences = 0;
#pragma GCC unroll 4
  for (uint32_t lane = 0; lane < Count; ++lane)
    differences |= (addresses[lane] - static_cast<Address>(lane) * step) ^ addresses[0];
  return differences == 0;
}

template <class Element, bool Loads, class Address>
struct LoadStore : Transfer<Element, Loads> {
  using Base = Transfer<Element, Loads>;
  static constexpr uint32_t half = warp_size / 2;

  static void run(const Instruction& instruction, BlockState& block) {
    const Row address_row = Base::address_row(instruction);
    const Address bytes = sizeof(Element) * (instruction.row_count - 1);
    const auto displacement = static_cast<Address>(instruction.immediate);
    Region* region = nullptr;
    Address bias = 0;
    Address last = 0;
    if constexpr (!Loads) ++block.stores;
    for (const uint32_t warp : Bits(block.active.warps)) {
      const uint32_t lanes = block.active.masks[warp];
      const Address* const addresses = block.row<Address>(address_row, warp);
      const Address first = addresses[*Bits(lanes)];
      if (region == nullptr || first + bias > last) {
        region = sizeof(Address) == 4 ? block.find_shared(static_cast<uint32_t>(first + displacement))
                                      : block.find(first + displacement);
        if (region != nullptr &&
            (region->size < bytes || ((region->base | region->bank_offset) & (bytes - 1)) != 0))
          region = nullptr;
        if (region != nullptr) {
          bias = displacement - static_cast<Address>(region->base);
          last = static_cast<Address>(region->size - bytes);
        }
      }
      if (region == nullptr || !within(instruction, block, warp, *region, addresses, bias, last, bytes)) {
        access_lanes(instruction, block, warp, address_row, Base::template move<LaneOffsets>);
      }
    }
  }

  // False, with nothing done, if a lane is out of bounds or misaligned.
  static bool within(const Instruction& instruction, BlockState& block, uint32_t warp, Region& region,
                     const Address* addresses, Address bias, Address last, Address bytes) {
    const uint32_t lanes = block.active.masks[warp];
    const auto fits = [&](Address offset, Address span) {
      return offset <= last && span <= last - offset && (offset & (bytes - 1)) == 0;
    };
    const auto notify = [&](auto offset_of, bool contiguous) {
      if (block.observers.empty() || region.space == ptx::Space::Param) return;
      alignas(64) LaneOffsets offsets;
      for (uint32_t lane = 0; lane < warp_size; ++lane) offsets[lane] = offset_of(lane);
      const Access access{instruction, block.program.sites[instruction.site], region, warp, lanes, offsets,
                          contiguous};
      for (Observer* observer : block.observers) observer->access(block, access);
    };

    // Each half of a warp is usually a run of cells or a single cell: a row of a 16-wide block, or half a
    // row.
    if (lanes == all_lanes && bytes == sizeof(Element)) {
      const Address low = addresses[0] + bias;
      const Address high = addresses[half] + bias;
      const Address step = addresses[1] - addresses[0];
      const bool same_cell = step == 0;
      if ((step == bytes || (Loads && same_cell)) && is_run<half>(addresses, step) &&
          is_run<half>(addresses + half, step)) {
        if (!fits(low, (half - 1) * step) || !fits(high, (half - 1) * step)) return false;
        notify([&](uint32_t lane) -> Address { return addresses[lane] + bias; },
               !same_cell && high == low + half * bytes);
        auto* const row = Base::values(instruction, block, warp, 0);
        Base::template move_run<half>(row, region.data + low, same_cell);
        Base::template move_run<half>(row + half, region.data + high, same_cell);
        return true;
      }
    }

    alignas(64) Lanes<Address> offsets;
    const Address first = addresses[*Bits(lanes)];
    Address highest = 0;
    Address low_bits = 0;
    for (uint32_t lane = 0; lane < warp_size; ++lane) {
      const Address inactive = (lanes & lane_bits[lane]) != 0 ? Address{0} : ~Address{0};
      offsets[lane] = ((addresses[lane] & ~inactive) | (first & inactive)) + bias;
      highest = std::max(highest, offsets[lane]);
      low_bits |= offsets[lane];
    }
    if (highest > last || (low_bits & (bytes - 1)) != 0) return false;
    notify([&](uint32_t lane) { return offsets[lane]; }, false);
    Base::move(instruction, block, warp, lanes, region.data, offsets);
    return true;
  }
};

template <bool Loads>
Handler transfer_handler(ptx::Type type, ptx::Space space) {
  Handler handler = nullptr;
  with_type<uint8_t, uint16_t, uint32_t, uint64_t>({ptx::Type::Kind::Unsigned, type.bits}, [&]<class T>(T) {
    handler = space == ptx::Space::Shared ? vectorized<LoadStore<T, Loads, uint32_t>>()
                                          : vectorized<LoadStore<T, Loads, uint64_t>>();
  });
  return handler;
}

std::span<const ptx::Operand> parts_of(Decoder& d, const ptx::Operand& operand) {
  const size_t count = d.take("v2") ? 2 : d.take("v4") ? 4 : 1;
  const auto parts =
      operand.kind == ptx::Operand::Kind::Vector ? std::span(operand.items) : std::span(&operand, 1);
  if (parts.size() != count) throw Unsupported{};
  return parts;
}

template <class T>
void read_parameter(const Instruction& instruction, BlockState& block) {
  T value;
  std::memcpy(&value, &block.grid.parameters[instruction.immediate], sizeof value);
  block.active.for_each([&](uint32_t thread) {
    block.write({instruction.rows[0], sizeof(Stored<T>)}, thread, value);
  });
}

// Where a load reads the kernel's own parameters, which never change.
std::optional<uint64_t> parameter_offset(Decoder& d, const ptx::Operand& address, uint32_t bytes) {
  const FunctionLayout& function = d.builder().function();
  if (address.kind != ptx::Operand::Kind::Address || !function.source->is_entry) return std::nullopt;
  const ptx::Declaration* const declared = d.declaration_of(address.items.front());
  if (declared == nullptr || declared->kind != ptx::Declaration::Kind::Variable ||
      declared->index >= function.source->parameter_count) {
    return std::nullopt;
  }
  const int64_t offset =
      function.variable_offsets[declared->index] + std::min<int64_t>(address.offset, INT32_MAX);
  if (offset < 0 || offset + bytes > d.builder().program().parameter_bytes) return std::nullopt;
  return offset;
}

void decode_load(Decoder& d) {
  const ptx::Space space = d.take_space().value_or(ptx::Space::Generic);
  const ptx::Type type = d.take_type();
  const auto parts = parts_of(d, d.operand(0));
  const auto bytes = static_cast<uint32_t>(type.bytes() * parts.size());
  std::vector<Value> values;
  for (size_t i = 0; i < parts.size(); ++i) values.push_back(d.builder().temporary(stored_bytes(type)));

  if (const auto offset = parameter_offset(d, d.operand(1), bytes)) {
    with_type<uint8_t, uint16_t, uint32_t, uint64_t>({ptx::Type::Kind::Unsigned, type.bits}, [&]<class T>(T) {
      for (size_t i = 0; i < values.size(); ++i) {
        d.builder().emit({.run = read_parameter<T>,
                          .results = {values[i]},
                          .varies = Never,
                          .immediate = static_cast<int64_t>(*offset + i * sizeof(T)),
                          .reads_parameter = true});
      }
    });
  } else {
    emit_access(d, {.run = transfer_handler<true>(type, space), .results = values}, AccessKind::Load,
                d.operand(1), space, bytes);
  }
  const bool is_signed = type.kind == ptx::Type::Kind::Signed;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (is_signed && type.bits == 8) values[i] = d.fast([](int8_t a) { return a; }, values[i]);
    if (is_signed && type.bits == 16) values[i] = d.fast([](int16_t a) { return a; }, values[i]);
    d.assign(parts[i], values[i], is_signed);
  }
}

void decode_store(Decoder& d) {
  const ptx::Space space = d.take_space().value_or(ptx::Space::Generic);
  const ptx::Type type = d.take_type();
  const auto parts = parts_of(d, d.operand(1));
  Step step{.run = transfer_handler<false>(type, space)};
  for (const ptx::Operand& part : parts) step.operands.push_back(d.source(part, type));
  emit_access(d, std::move(step), AccessKind::Store, d.operand(0), space,
              static_cast<uint32_t>(type.bytes() * parts.size()));
}

void decode_prefetch(Decoder& d) {
  d.take_space();
  d.take_any({"L1", "L2"});
}

}  // namespace

InstructionFamily memory_instructions() {
  return {"Memory",
          {{"ld ldu", "Load from any space", decode_load},
           {"st", "Store to any space", decode_store},
           {"prefetch prefetchu", "A cache hint, which changes no value", decode_prefetch}}};
}

}  // namespace warplens::emulator
