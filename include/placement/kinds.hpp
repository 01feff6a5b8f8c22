#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include "placement/cache.hpp"
#include "placement/document.hpp"

namespace placement::io {

// Defines the kind of a Storable type, for Registry::kinds. Link placement::io. `decode` takes an
// io::Object and returns a T, whose cluster, namespace and name are then filled in. For example:
//
//   registry.kinds.push_back(io::DefineKind<Residency>(
//       "example.com/v1", "residencies", "{spec: {countries}}", [](const io::Object& object) {
//         return Residency{.countries = object.spec()["countries"].Required().Strings()};
//       }));
template <Storable T, typename Decode>
[[nodiscard]] KindDefinition DefineKind(std::string api_version, std::string resource,
                                        std::string fields, Decode decode) {
  return {T::kKind, std::move(api_version), std::move(resource), std::move(fields),
          [decode](const Object& object, std::string_view cluster, ChangeBatch& changes) {
            T decoded = decode(object);
            if constexpr (!T::kKind.in_control_plane) decoded.cluster = cluster;
            if constexpr (T::kKind.namespaced) decoded.namespace_name = object.Namespace();
            decoded.name = object.Name();
            StoredObject stored(std::move(decoded));
            ThrowIfError(stored.status());
            changes.emplace_back(std::move(stored));
          }};
}

// In YAML, the ClusterRole that lets the live feed read a member cluster, and its binding. It
// covers the built-in kinds and those of `own` that live in members.
[[nodiscard]] std::string MemberRole(std::span<const KindDefinition> own);

}  // namespace placement::io
