#include "core/device.h"

#include <cstring>

namespace warplens {

Call make_call(const Plan& plan, std::span<const DeviceAddress> addresses) {
  Call call{.launch = plan.launch, .checks = plan.checks};
  const auto put = [&](const Parameter& parameter, size_t skipped, uint64_t bits, size_t bytes) {
    call.arguments.resize(std::max<size_t>(call.arguments.size(), parameter.argument + 1));
    std::vector<std::byte>& argument = call.arguments[parameter.argument];
    argument.resize(std::max(argument.size(), parameter.offset + skipped + bytes));
    std::memcpy(&argument[parameter.offset + skipped], &bits, bytes);
  };
  size_t array = 0;
  for (const Parameter& parameter : plan.kernel->parameters) {
    if (const auto alias = plan.aliases.find(parameter.name); alias != plan.aliases.end()) {
      const ArraySpec* const owner = plan.find_array(alias->second.array);
      put(parameter, 0, addresses[owner - plan.arrays.data()] + alias->second.index * size_of(owner->type),
          sizeof(DeviceAddress));
      continue;
    }
    if (parameter.is_array) {
      if (parameter.symbol.empty()) {
        put(parameter, 0, addresses[array], sizeof(DeviceAddress));
        call.arrays.push_back({addresses[array], plan.arrays[array].bytes(), plan.arrays[array].writable()});
      }
      ++array;
      continue;
    }
    const std::vector<Scalar>& values = plan.scalars.at(parameter.name);
    for (size_t i = 0; i < values.size(); ++i)
      put(parameter, i * size_of(parameter.type), values[i].bits, size_of(parameter.type));
  }
  return call;
}

}  // namespace warplens
