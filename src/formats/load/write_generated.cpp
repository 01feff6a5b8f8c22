#include <atomic>
#include <mutex>
#include <stdexcept>
#include <variant>
#include <vector>

#include "placement/generator.hpp"
#include "src/core/framework/parallelizer.hpp"
#include "src/core/generator/bindings.hpp"
#include "src/formats/kinds/encode/objects.hpp"
#include "src/formats/text/output_folder.hpp"

namespace placement::generator {

namespace {

namespace fs = std::filesystem;
using io::LineFile;
using Progress = std::function<bool(std::size_t done, std::size_t total)>;

std::size_t CountPods(const Recipe& recipe, const BoundFleet& fleet) {
  if (recipe.nodes == 0) return 0;
  std::int64_t pods = std::int64_t{recipe.nodes} * recipe.fleet.pods_per_node;
  for (const Request& binding : fleet.bindings()) {
    for (const ClusterReplicas& cluster : binding.previous) pods += cluster.replicas;
  }
  return static_cast<std::size_t>(pods);
}

// Counts the objects that all threads write.
class Meter {
 public:
  Meter(const Progress& progress, std::size_t total) : progress_(progress), total_(total) {}

  // Returns whether to go on.
  bool Count() {
    if (const std::size_t done = ++done_; done % 1024 == 0 || done == total_) {
      const std::scoped_lock lock(mutex_);
      if (!progress_(done, total_)) stopped_ = true;
    }
    return !stopped_;
  }

 private:
  const Progress& progress_;
  std::size_t total_;
  std::mutex mutex_;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> stopped_ = false;
};

// A sub-folder names its members' cluster, which spares the loader a second pass. Returns the
// Cluster object, or nothing if it was interrupted.
std::string WriteMembers(const BoundFleet& fleet, int index, const fs::path& folder, Meter& meter) {
  const fs::path own = folder / ClusterName(index);
  LineFile nodes(own / "nodes.jsonl");
  LineFile pods(own / "pods.jsonl");
  LineFile quotas(own / "resourcequotas.jsonl");
  const std::optional<Cluster> cluster = fleet.StreamCluster(index, [&](const Change& member) {
    if (const Node* node = std::get_if<Node>(&member)) {
      nodes.Add(io::Encode(*node));
    } else if (const auto* quota = std::get_if<ResourceQuota>(&member)) {
      quotas.Add(io::Encode(*quota));
      return true;  // The meter's total leaves them out.
    } else {
      pods.Add(io::Encode(std::get<Pod>(member)));
    }
    return meter.Count();
  });
  nodes.Close();
  pods.Close();
  quotas.Close();
  return cluster ? io::Encode(*cluster) : "";
}

// These return false if they were interrupted.
bool WriteClusters(const BoundFleet& fleet, int count, int threads, const fs::path& folder,
                   Meter& meter) {
  constexpr int kAtOnce = 256;  // Their Cluster objects wait in memory, to be written in order.
  const Parallelizer parallelizer(threads);
  LineFile file(folder / "clusters.jsonl");
  for (int first = 0; first < count; first += kAtOnce) {
    std::vector<std::string> clusters(static_cast<std::size_t>(std::min(kAtOnce, count - first)));
    parallelizer.For(clusters.size(), [&](std::size_t i) {
      clusters[i] = WriteMembers(fleet, first + static_cast<int>(i), folder, meter);
    });
    for (const std::string& cluster : clusters) {
      if (!meter.Count()) return false;
      file.Add(cluster);
    }
  }
  file.Close();
  return true;
}

template <typename MakeLine>
bool WriteLines(const fs::path& path, int count, Meter& meter, const MakeLine& make_line) {
  LineFile file(path);
  for (int index = 0; index < count; ++index) {
    if (!meter.Count()) return false;
    file.Add(make_line(index));
  }
  file.Close();
  return true;
}

bool WriteAll(const Recipe& recipe, const BoundFleet& fleet, int threads, const fs::path& folder,
              const Progress& progress) {
  const int others = recipe.fleet.clusters + recipe.nodes + recipe.bindings + recipe.requests;
  Meter meter(progress, CountPods(recipe, fleet) + static_cast<std::size_t>(others));
  Random random = RequestDraws(recipe.fleet);
  const auto binding = [&](int index) {
    return io::EncodeBinding(fleet.bindings()[static_cast<std::size_t>(index)]);
  };
  const auto request = [&](int index) {
    return io::EncodePlacementRequest(DrawRequest(recipe.fleet, random, index));
  };
  return WriteClusters(fleet, recipe.fleet.clusters, threads, folder / "fleet", meter) &&
         WriteLines(folder / "fleet" / "bindings.jsonl", recipe.bindings, meter, binding) &&
         WriteLines(folder / "requests.jsonl", recipe.requests, meter, request);
}

}  // namespace

Result<std::size_t> WriteFleet(const Recipe& recipe, const fs::path& folder, int threads,
                               const Progress& progress) try {
  io::OutputFolder output(folder);
  const Result<BoundFleet> fleet = BoundFleet::Create(
      recipe.fleet, {.count = recipe.bindings, .threads = threads, .progress = progress});
  if (!fleet.ok()) return fleet.status();
  if (!WriteAll(recipe, *fleet, threads, output.staging(), progress))
    return Status::Of(Status::Code::kCancelled, "interrupted");
  output.Publish();
  return CountPods(recipe, *fleet);
} catch (const std::runtime_error& error) {
  return Status::Of(Status::Code::kFailed, error.what());
}

}  // namespace placement::generator
