#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "placement/simulated_provider.hpp"

namespace placement {
namespace {

constexpr std::string_view kMinSize = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
constexpr std::string_view kMaxSize = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
constexpr std::int64_t kDefaultMaxPods = 110;

std::string CapacityKey(std::string_view name) {
  return fmt::format("capacity.cluster-autoscaler.kubernetes.io/{}", name);
}

std::string FieldOf(std::string_view key) { return fmt::format("metadata.annotations[{}]", key); }

Status Malformed(std::string_view text, std::string_view expected) {
  return Status::Invalid("", fmt::format("{:?} is not {}", text, expected));
}

Status ParseCount(std::string_view text, std::int32_t& count) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error == std::errc() && stop == end && count >= 0) return {};
  return Malformed(text, "a count; write a whole number from 0 to 2147483647");
}

// Whether `text` has only letters, digits and `marks`.
bool IsMadeOf(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [marks](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           marks.find(c) != std::string_view::npos;
  });
}

bool IsKey(std::string_view text) { return !text.empty() && IsMadeOf(text, "-_./"); }
bool IsValue(std::string_view text) { return IsMadeOf(text, "-_."); }

struct Halves {
  std::string_view before, after;
  bool found = false;
};

Halves Cut(std::string_view text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {.before = text};
  return {text.substr(0, at), text.substr(at + 1), true};
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

Status AddLabel(std::string_view entry, Node& node) {
  const auto [key, value, found] = Cut(entry, '=');
  if (!found || !IsKey(key) || !IsValue(value)) return Malformed(entry, "a label; write key=value");
  node.labels[std::string(key)] = value;
  return {};
}

Status AddTaint(std::string_view entry, Node& node) {
  const Halves taint = Cut(entry, ':');
  const Halves label = Cut(taint.before, '=');
  const TaintEffect effect = taint.after == "NoSchedule"         ? TaintEffect::kNoSchedule
                             : taint.after == "PreferNoSchedule" ? TaintEffect::kPreferNoSchedule
                             : taint.after == "NoExecute"        ? TaintEffect::kNoExecute
                                                                 : TaintEffect::kAny;
  if (effect == TaintEffect::kAny || !IsKey(label.before) || !IsValue(label.after)) {
    return Malformed(entry,
                     "a taint; write key=value:Effect or key:Effect, where the effect is "
                     "NoSchedule, PreferNoSchedule or NoExecute");
  }
  node.taints.push_back({std::string(label.before), std::string(label.after), effect});
  return {};
}

Status AddVolumeLimit(std::string_view entry, Node& node) {
  const auto [driver, limit, found] = Cut(entry, '=');
  std::int32_t count = 0;
  if (!found || !IsKey(driver) || !ParseCount(limit, count).ok()) {
    return Malformed(entry, "a limit on volumes; write driver=count");
  }
  node.capacity[fmt::format("attachable-volumes-csi-{}", driver)] = Quantity::FromUnits(count);
  return {};
}

// Reads annotations and keeps the first error, so that its callers need not stop at each.
class Reader {
 public:
  explicit Reader(const Labels& annotations) : annotations_(annotations) {}

  const Status& status() const { return status_; }

  void Note(std::string_view key, const Status& status) {
    if (status_.ok()) status_ = status.Under(FieldOf(key));
  }

  std::optional<std::string_view> Text(std::string_view key) const {
    const auto found = annotations_.find(key);
    if (found == annotations_.end()) return std::nullopt;
    return found->second;
  }

  std::optional<std::int32_t> Count(std::string_view key) {
    const auto text = Text(key);
    if (!text) return std::nullopt;
    std::int32_t count = 0;
    Note(key, ParseCount(*text, count));
    return count;
  }

  std::string Name(std::string_view key) {
    const auto text = Text(key);
    if (text && !IsKey(*text)) Note(key, Malformed(*text, "a name such as example.com/gpu"));
    return std::string(text.value_or(""));
  }

  void Amount(std::string_view key, std::string_view resource, ResourceList& into) {
    const auto text = Text(key);
    if (!text) return;
    const Result<Quantity> amount = Quantity::Parse(*text);
    Note(key, amount.status());
    if (amount.ok()) into[std::string(resource)] = *amount;
  }

  void List(std::string_view key, Status (*add)(std::string_view, Node&), Node& node) {
    Halves rest{.after = Trim(Text(key).value_or(""))};
    if (rest.after.empty()) return;
    do {
      rest = Cut(rest.after, ',');
      Note(key, add(Trim(rest.before), node));
    } while (rest.found);
  }

 private:
  const Labels& annotations_;
  Status status_;
};

Node ReadNode(const ClusterApiObject& object, bool has_dra_driver, Reader& reader) {
  Node node{.labels = {{"kubernetes.io/arch", "amd64"}, {"kubernetes.io/os", "linux"}},
            .capacity = object.capacity};
  reader.Amount(CapacityKey("cpu"), kCpu, node.capacity);
  reader.Amount(CapacityKey("memory"), kMemory, node.capacity);
  reader.Amount(CapacityKey("ephemeral-disk"), kEphemeralStorage, node.capacity);
  node.capacity.emplace(kPods, Quantity::FromUnits(kDefaultMaxPods));
  if (const auto pods = reader.Count(CapacityKey("maxPods"))) {
    node.capacity[std::string(kPods)] = Quantity::FromUnits(*pods);
  }

  const std::optional<std::int32_t> gpus = reader.Count(CapacityKey("gpu-count"));
  const std::string gpu_resource = reader.Name(CapacityKey("gpu-type"));
  if (gpus && !gpu_resource.empty()) {
    node.capacity[gpu_resource] = Quantity::FromUnits(*gpus);
  } else if (!gpu_resource.empty()) {
    reader.Note(CapacityKey("gpu-count"), Status::Invalid("", "is missing, and gpu-type needs it"));
  } else if (gpus.value_or(0) > 0 && !has_dra_driver) {  // A driver's devices are no resource.
    reader.Note(CapacityKey("gpu-type"),
                Status::Invalid("", "is missing; write a resource such as nvidia.com/gpu"));
  }

  reader.List(CapacityKey("labels"), AddLabel, node);
  reader.List(CapacityKey("taints"), AddTaint, node);
  reader.List(CapacityKey("csi-driver"), AddVolumeLimit, node);
  return node;
}

Result<std::optional<SimulatedGroup>> ReadGroup(const ClusterApiObject& object) {
  const std::optional<SimulatedGroup> no_group;
  Reader reader(object.annotations);
  SimulatedGroup group{.name = object.name,
                       .min_size = reader.Count(kMinSize).value_or(0),
                       .max_size = reader.Count(kMaxSize).value_or(0),
                       .target_size = object.replicas};
  if (group.max_size < group.min_size) {
    reader.Note(kMaxSize, Status::Invalid("", fmt::format("{} is below the minimum size of {}",
                                                          group.max_size, group.min_size)));
  }
  if (!reader.status().ok()) return reader.status();
  if (group.max_size == 0) return no_group;
  if (object.replicas < 0) return Status::Invalid("spec.replicas", "is negative; write 0 or more");

  group.dra_driver = reader.Name(CapacityKey("dra-driver"));
  Node node = ReadNode(object, !group.dra_driver.empty(), reader);
  if (!reader.status().ok()) return reader.status();
  if (!node.capacity.contains(kCpu) || !node.capacity.contains(kMemory)) {
    return object.replicas == 0 ? no_group : std::optional(std::move(group));
  }

  node.allocatable = node.capacity;
  for (const auto& [resource, reserved] : object.reserved) {
    const auto amount = node.allocatable.find(resource);
    if (amount == node.allocatable.end()) continue;
    if (reserved < Quantity() || reserved > amount->second) {
      return Status::Invalid(resource, "must be between 0 and the capacity").Under("reserved");
    }
    amount->second = amount->second - reserved;
  }
  group.fresh = NodeTemplate{.node = std::move(node)};
  return std::optional(std::move(group));
}

}  // namespace

Result<std::optional<SimulatedGroup>> GroupFromClusterApi(const ClusterApiObject& object) {
  Result<std::optional<SimulatedGroup>> group = ReadGroup(object);
  if (!group.ok()) return group.status().In(object.name);
  return group;
}

}  // namespace placement
