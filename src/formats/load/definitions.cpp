#include "src/formats/load/definitions.hpp"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "placement/document.hpp"

namespace placement::io {

Identity Identify(std::initializer_list<std::string_view> parts) {
  fmt::memory_buffer joined;
  joined.push_back('\0');
  for (const std::string_view part : parts) {
    joined.append(part);
    joined.push_back('\0');
  }
  const std::string_view text(joined.data(), joined.size());
  // Shifted by a byte, a text has an unrelated hash.
  const std::uint64_t first = std::hash<std::string_view>()(text);
  const std::uint64_t second = std::hash<std::string_view>()(text.substr(1));
  return {{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(first >> 32U),
           static_cast<std::uint32_t>(second) | 1U}};
}

Definitions::Slot& Definitions::Find(Identity identity) {
  for (std::size_t at = Identity::Hash()(identity);; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.identity == identity || slot.identity == Identity()) return slot;
  }
}

std::optional<Position> Definitions::Add(Identity identity, Position position) {
  Slot& slot = Find(identity);
  if (slot.identity == identity) return slot.position;
  slot = {identity, position};
  if (++count_ > slots_.size() / 4 * 3) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.identity != Identity()) Find(old.identity) = old;
    }
  }
  return std::nullopt;
}

void Definitions::FailTwice(std::string_view object, Position first, Position second,
                            bool is_member) const {
  const bool may_be_two = is_member && first.file != second.file;
  throw InputError(
      Status::Invalid("", fmt::format("is defined twice, also at {}; keep one{}",
                                      files_[first.file].Place(first.line),
                                      may_be_two ? ", or if these are two clusters' files, give "
                                                   "each as --fleet NAME=PATH"
                                                 : ""))
          .In(object)
          .In(files_[second.file].Place(second.line)));
}

}  // namespace placement::io
