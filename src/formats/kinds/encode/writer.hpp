#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "placement/model/fleet.hpp"
#include "placement/model/placement.hpp"
#include "placement/model/pod.hpp"
#include "placement/text.hpp"

namespace placement::io {

// Writes the parts that Kubernetes' and Karmada's objects share.
class Writer : public JsonWriter<Writer> {
 public:
  using JsonWriter::Optional;
  using JsonWriter::Write;

  template <typename T>
  void Optional(std::string_view key, const std::optional<T>& value) {
    if (value) Key(key).Write(*value);
  }
  // A list of objects, whose members `body(item)` writes. Left out if empty.
  template <typename T, typename Body>
  void Objects(std::string_view key, const std::vector<T>& items, const Body& body) {
    if (items.empty()) return;
    Key(key).Array([&] {
      for (const T& item : items) Object([&] { body(item); });
    });
  }

  // values.cpp
  void Optional(std::string_view key, const Labels& labels);
  void Optional(std::string_view key, const ResourceList& resources);
  void Amount(std::string_view resource, Quantity amount);
  void Time(std::string_view key, std::int64_t seconds);
  void Write(const Requirement& requirement);
  void Write(const LabelSelector& selector);
  void Write(const Taint& taint);
  void Write(const Toleration& toleration);

  // objects.cpp. This writes members of the open object.
  void NodeSpecAndStatus(const Node& node, const ResourceList& capacity);

  // pod.cpp
  void Write(const PodSpec& spec);
  void AsAdmitted(PodSpec spec);  // With the defaults that an API server would fill in.
  void ReplicaRequirements(const PodSpec& spec);

  // placement.cpp. These write members of the open object. Without `additions`, PlacementMembers
  // leaves to Additions what Karmada has no fields for.
  void PlacementMembers(const Placement& placement, bool additions);
  void Additions(const Placement& placement);
};

}  // namespace placement::io
