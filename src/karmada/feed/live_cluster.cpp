#include "src/karmada/feed/live_cluster.hpp"

#include <utility>

#include "placement/document.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/values.hpp"

namespace placement::kube {

Cluster DecodeLiveCluster(const io::Object& object) {
  Cluster cluster = io::DecodeCluster(object);
  if (object.status()["conditions"].empty()) cluster.ready = false;
  return cluster;
}

Cluster UnreadableCluster(const io::Object& object, const std::string& name, const Status& why) {
  Cluster cluster{
      .name = name,
      .ready = false,
      .warning = "it counts as not ready, since its Cluster cannot be read: " + why.ToString()};
  // Each field is tried by itself, since any one of them may be the fault.
  const auto salvage = [&](const auto& read) {
    Result<Cluster> more = io::CatchInputError([&] {
      Cluster copy = cluster;
      read(copy);
      io::ThrowIfError(Validate(copy));
      return copy;
    });
    if (more.ok()) cluster = *std::move(more);
  };
  const io::Value spec = object.spec();
  salvage([&](Cluster& it) { it.deleting = object.metadata()["deletionTimestamp"].present(); });
  salvage([&](Cluster& it) { it.labels = io::DecodeLabels(object.metadata()["labels"]); });
  salvage([&](Cluster& it) { it.provider = spec["provider"].String(); });
  salvage([&](Cluster& it) { it.region = spec["region"].String(); });
  salvage([&](Cluster& it) {
    it.zones = spec["zones"].Strings();
    if (it.zones.empty() && !spec["zone"].empty()) it.zones = {spec["zone"].String()};
  });
  return cluster;
}

}  // namespace placement::kube
