#include "src/formats/text/stream/dumps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "placement/text.hpp"

namespace placement::io {
namespace {

namespace fs = std::filesystem;

// A file, or a folder with a file for each namespace, in a support bundle's cluster-resources.
struct BundlePart {
  std::string_view name, api_version, kind;
};

constexpr std::array<BundlePart, 17> kBundleParts = {{
    {"nodes", "v1", "Node"},
    {"pods", "v1", "Pod"},
    {"namespaces", "v1", "Namespace"},
    {"limitranges", "v1", "LimitRange"},
    {"resource-quota", "v1", "ResourceQuota"},
    {"resource-quotas", "v1", "ResourceQuota"},
    {"pvs", "v1", "PersistentVolume"},
    {"pvcs", "v1", "PersistentVolumeClaim"},
    {"deployments", "apps/v1", "Deployment"},
    {"statefulsets", "apps/v1", "StatefulSet"},
    {"replicasets", "apps/v1", "ReplicaSet"},
    {"daemonsets", "apps/v1", "DaemonSet"},
    {"jobs", "batch/v1", "Job"},
    {"pod-disruption-budgets", "policy/v1", "PodDisruptionBudget"},
    {"priorityclasses", "scheduling.k8s.io/v1", "PriorityClass"},
    {"storage-classes", "storage.k8s.io/v1", "StorageClass"},
    {"volumeattachments", "storage.k8s.io/v1", "VolumeAttachment"},
}};

// Its first bytes, without the spaces and quotes that differ between JSON and YAML. Those of UTF-16
// lose their zeros too.
std::string Squeeze(std::string head) {
  std::erase_if(head, [](char each) { return each == ' ' || each == '"' || each == '\0'; });
  return head;
}

std::string HeadOf(const fs::path& path) {
  std::string head(16 << 10, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), std::ssize(head));
  head.resize(static_cast<std::size_t>(file.gcount()));
  return head;
}

std::optional<fs::path> FindList(const fs::path& folder, const std::string& name) {
  for (const char* extension : {".json", ".yaml"}) {
    if (fs::exists(folder / (name + extension))) return folder / (name + extension);
  }
  return std::nullopt;
}

// A fleet may have the same files, with a cluster's name in place of each namespace's. So the
// folders must be named after the namespaces of their pods, or have a list that only a dump has.
bool IsClusterInfo(const fs::path& folder) {
  if (!FindList(folder, "nodes")) return false;
  bool found = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory()) continue;
    if (FindList(entry, "nodes")) return false;
    const std::optional<fs::path> pods = FindList(entry, "pods");
    if (found || !pods) continue;
    const std::string head = Squeeze(HeadOf(*pods));
    found = FindList(entry, "replication-controllers") ||
            (head.find("kind:PodList") != std::string::npos &&
             head.find("namespace:" + entry.path().filename().string()) != std::string::npos);
  }
  return found;
}

class LogFilter {
 public:
  explicit LogFilter(ReadBytes read) : read_(std::move(read)) {}

  std::size_t operator()(char* buffer, std::size_t size) {
    while (handed_out_ == ready_.size() && Refill()) {
    }
    const std::size_t copied = ready_.copy(buffer, size, handed_out_);
    handed_out_ += copied;
    return copied;
  }

 private:
  static constexpr std::string_view kStart = "\n==== START logs for ";
  static constexpr std::size_t kLongestMark = 1024;

  // Returns false at the end. A mark may straddle two reads, so the last bytes wait for the next.
  bool Refill() {
    constexpr std::size_t kChunk = std::size_t{64} << 10U;
    if (ended_) return false;
    const std::size_t kept = unsorted_.size();
    unsorted_.resize(kept + kChunk);
    unsorted_.resize(kept + read_(unsorted_.data() + kept, kChunk));
    ended_ = unsorted_.size() == kept;
    ready_.clear();
    handed_out_ = 0;
    std::string_view rest = unsorted_;
    const std::size_t waiting = ended_ ? 0 : 2 * kLongestMark;
    while (rest.size() > waiting) {
      const std::size_t reach = rest.size() - waiting;
      rest.remove_prefix(end_mark_.empty() ? TakeText(rest, reach) : SkipLog(rest, reach));
    }
    unsorted_.erase(0, unsorted_.size() - rest.size());
    return true;
  }

  // These two act on a mark that starts within `reach`, and return how much they have used.
  std::size_t TakeText(std::string_view text, std::size_t reach) {
    const std::size_t start = std::min(text.find(kStart), reach);
    ready_.append(text.substr(0, start));
    if (start == reach) return reach;
    const std::string_view name = text.substr(start + kStart.size(), kLongestMark);
    end_mark_ = fmt::format("==== END logs for {}", name.substr(0, name.find_first_of("\r\n")));
    return start;
  }

  // A log that lacks its last line break has the end mark on its own last line.
  std::size_t SkipLog(std::string_view text, std::size_t reach) {
    const std::size_t end = std::min(text.find(end_mark_), reach);
    ready_.append(static_cast<std::size_t>(std::ranges::count(text.substr(0, end), '\n')), '\n');
    return end == reach ? reach : end + std::exchange(end_mark_, {}).size();
  }

  ReadBytes read_;
  std::string unsorted_;
  std::string ready_;
  std::size_t handed_out_ = 0;
  std::string end_mark_;  // Empty outside a log.
  bool ended_ = false;
};

}  // namespace

Dump FindDump(const fs::path& folder) {
  if (fs::exists(folder / "cluster-resources/nodes.json") ||
      (fs::exists(folder / "nodes.json") && fs::is_directory(folder / "pods") &&
       fs::exists(folder / "groups.json")))
    return Dump::kSupportBundle;
  return IsClusterInfo(folder) ? Dump::kClusterInfo : Dump::kNone;
}

std::optional<ListType> RoleInDump(Dump dump, const fs::path& relative) {
  if (dump == Dump::kClusterInfo)
    return relative.stem() == "events" ? std::nullopt : std::optional(ListType());
  const fs::path inner = *relative.begin() == "cluster-resources"
                             ? relative.lexically_relative("cluster-resources")
                             : relative;
  const fs::path part = inner.has_parent_path() ? inner.parent_path() : inner.stem();
  const auto* const found = std::ranges::find(kBundleParts, part.string(), &BundlePart::name);
  if (found == kBundleParts.end() || inner.extension() != ".json") return std::nullopt;
  return ListType{std::string(found->api_version), std::string(found->kind) + "List"};
}

std::string NoteOnDump(Dump dump, const fs::path& folder, std::size_t skipped) {
  if (dump == Dump::kSupportBundle) {
    const bool lacks_pods = fs::exists(folder / "cluster-resources/pods-errors.json");
    return fmt::format("{} is a support bundle; skipped {} that placement does not read{}",
                       folder.string(), Count(skipped, "file"),
                       lacks_pods ? ". Its pods-errors.json says that some pods are missing" : "");
  }
  // Every cluster has this namespace.
  if (fs::exists(folder / "kube-public")) return {};
  return fmt::format(
      "{} lacks some namespaces, so their pods take no room; dump the cluster with "
      "--all-namespaces",
      folder.string());
}

bool StartsLikeDump(std::string_view head) {
  std::string start = Squeeze(std::string(head.substr(0, 256)));
  std::erase(start, '\r');
  // In YAML the list's own kind follows its items.
  return start.find("kind:NodeList") != std::string::npos ||
         start.find("apiVersion:v1\nitems:") != std::string::npos;
}

bool IsDumpFile(const fs::path& path) { return StartsLikeDump(HeadOf(path)); }

ReadBytes WithoutLogs(ReadBytes read) { return LogFilter(std::move(read)); }

}  // namespace placement::io
