#include "src/formats/load/owners.hpp"

#include <fmt/format.h>

#include "src/formats/kinds/fleet.hpp"

namespace placement::io {

std::string_view NamedOwner(const Object& object, const File& file) {
  const std::string_view annotated = object.metadata()["annotations"][kOwnerAnnotation].Text();
  return annotated.empty() ? file.cluster : annotated;
}

std::string_view OnlyOwner(const Object& object, const std::set<std::string>& clusters) {
  if (clusters.empty()) return "default";
  if (clusters.size() == 1) return *clusters.begin();
  object.root().Fail(
      fmt::format("could belong to any of {} clusters; pass its file as --fleet NAME=PATH, put "
                  "it in a sub-folder named after its cluster, or annotate it with {}",
                  clusters.size(), kOwnerAnnotation));
}

}  // namespace placement::io
