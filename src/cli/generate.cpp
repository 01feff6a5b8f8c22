#include "src/cli/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <mutex>
#include <variant>
#include <vector>

#include "src/cli/command.hpp"
#include "src/cli/output_folder.hpp"
#include "src/cli/progress.hpp"
#include "src/cli/table.hpp"
#include "src/framework/parallelizer.hpp"
#include "src/generator/bindings.hpp"
#include "src/io/encode/objects.hpp"
#include "src/io/wording.hpp"

namespace placement::cli {
namespace {

namespace fs = std::filesystem;
using generator::BoundFleet;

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
  Meter(Progress& progress, std::size_t total) : progress_(progress), total_(total) {}

  // Returns whether to go on.
  bool Count() {
    if (const std::size_t done = ++done_; done % 1024 == 0 || done == total_) {
      const std::scoped_lock lock(mutex_);
      if (!progress_.Update(done, total_)) stopped_ = true;
    }
    return !stopped_;
  }

 private:
  Progress& progress_;
  std::size_t total_;
  std::mutex mutex_;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> stopped_ = false;
};

// A sub-folder names its members' cluster, which spares the loader a second pass. Returns the
// Cluster object, or nothing if it was interrupted.
std::string WriteMembers(const BoundFleet& fleet, int index, const fs::path& folder, Meter& meter) {
  const fs::path own = folder / generator::ClusterName(index);
  LineFile nodes(own / "nodes.jsonl");
  LineFile pods(own / "pods.jsonl");
  const std::optional<Cluster> cluster = fleet.StreamCluster(index, [&](const Change& member) {
    if (const Node* node = std::get_if<Node>(&member)) {
      nodes.Add(io::Encode(*node));
    } else {
      pods.Add(io::Encode(std::get<Pod>(member)));
    }
    return meter.Count();
  });
  nodes.Close();
  pods.Close();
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
              Progress& progress) {
  const int others = recipe.fleet.clusters + recipe.nodes + recipe.bindings + recipe.requests;
  Meter meter(progress, CountPods(recipe, fleet) + static_cast<std::size_t>(others));
  generator::Random random = generator::RequestDraws(recipe.fleet);
  const auto binding = [&](int index) {
    return io::EncodeBinding(fleet.bindings()[static_cast<std::size_t>(index)]);
  };
  const auto request = [&](int index) {
    return io::EncodePlacementRequest(generator::DrawRequest(recipe.fleet, random, index));
  };
  return WriteClusters(fleet, recipe.fleet.clusters, threads, folder / "fleet", meter) &&
         WriteLines(folder / "fleet" / "bindings.jsonl", recipe.bindings, meter, binding) &&
         WriteLines(folder / "requests.jsonl", recipe.requests, meter, request);
}

// As an argument that can be pasted into a shell, and that is taken neither for a flag nor for
// NAME=PATH.
std::string AsArgument(const fs::path& path) {
  std::string text = path.string();
  if (path.is_relative() && (text.starts_with('-') || text.find('=') < text.find('/'))) {
    text.insert(0, "./");
  }
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

void PrintNextSteps(const Recipe& recipe, std::size_t pods, const fs::path& folder) {
  const auto count = [](int number, const char* noun) {
    return io::Count(static_cast<std::size_t>(number), noun);
  };
  Print(fmt::format("Wrote {} in {}, {}, {}, {} and {}.\n", count(recipe.fleet.clusters, "cluster"),
                    count(recipe.fleet.regions, "region"), count(recipe.nodes, "node"),
                    io::Count(pods, "pod"), count(recipe.bindings, "binding"),
                    count(recipe.requests, "request")));
  const std::string fleet = Printable(AsArgument(folder / "fleet"));
  // As it was typed, since it need not be on the PATH.
  const std::string program = Printable(AsArgument(program_invocation_name));
  if (recipe.requests > 0 || recipe.bindings > 0) Print("\nTry:\n");
  if (recipe.requests > 0) {
    Print(fmt::format("  {} place --fleet {} -f {} --stats\n", program, fleet,
                      Printable(AsArgument(folder / "requests.jsonl"))));
  }
  if (recipe.bindings > 0) {
    Print(
        fmt::format("  {0} whatif --fleet {1} --lose region={2}\n"
                    "  {0} whatif --fleet {1} --each cluster\n",
                    program, fleet, generator::RegionName(0)));
  }
  FlushOutput();
}

// Returns the number of pods.
Result<std::size_t> MakeFolder(const Recipe& recipe, const GenerateOptions& options) {
  Progress progress(
      "Generating");  // It outlives the folder, so that a signal never cuts that short.
  OutputFolder folder(options.folder);
  const Result<BoundFleet> fleet =
      BoundFleet::Create(recipe.fleet, {.count = recipe.bindings,
                                        .threads = options.threads,
                                        .progress = [&](std::size_t done, std::size_t total) {
                                          return progress.Update(done, total);
                                        }});
  if (!fleet.ok()) return fleet.status();
  if (!WriteAll(recipe, *fleet, options.threads, folder.staging(), progress)) {
    return Status::Of(Status::Code::kCancelled, "interrupted");
  }
  folder.Publish();
  return CountPods(recipe, *fleet);
}

}  // namespace

int Generate(const GenerateOptions& options) {
  const Result<Recipe> recipe = ReadRecipe(options);
  if (!recipe.ok()) return Refuse(recipe.status());
  const Result<std::size_t> pods = MakeFolder(*recipe, options);
  if (!pods.ok()) return Refuse(pods.status());
  PrintNextSteps(*recipe, *pods, options.folder);
  return 0;
}

}  // namespace placement::cli
