#include <fmt/format.h>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "placement/kube/live_fleet.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/trim.hpp"
#include "src/formats/text/output_folder.hpp"
#include "src/karmada/feed/feed.hpp"

namespace placement::kube {

namespace {

constexpr std::string_view kExportExtension = ".jsonl";

// Whether a folder of this name is a plain one, is read by --fleet, and is none of our files.
bool IsFolderName(std::string_view cluster) {
  constexpr std::size_t kLongest = 253;
  return cluster.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == cluster.npos &&
         !cluster.starts_with('.') && !cluster.starts_with('-') &&
         !cluster.ends_with(kExportExtension) && cluster.size() <= kLongest;
}

// The control plane's files at the top, and a folder for each cluster.
class FleetFolder {
 public:
  FleetFolder(const std::filesystem::path& target, const ExportProgress& progress,
              const CacheOptions& options)
      : progress_(progress), kinds_(options), folder_(target) {}

  void Add(std::string_view cluster, std::string_view file, std::string_view line) {
    if (!progress_(++objects_)) return;
    const std::string name = fmt::format("{}{}", file, kExportExtension);
    if (cluster.empty())
      return top_.try_emplace(name, folder_.staging() / name).first->second.Add(line);
    if (IsFolderName(cluster)) return FileAt(std::filesystem::path(cluster) / name).Add(line);
    // An empty list has no metadata that could name its cluster.
    if (line.ends_with(R"("items":[]})")) return;
    // The annotation outranks the folder, and no name that is used as it is has an underscore.
    const std::size_t serial = serials_.emplace(cluster, serials_.size() + 1).first->second;
    FileAt(fmt::format("cluster_{}/{}", serial, name))
        .Add(io::Trim(io::Object(parser_.Parse(line, 1)),
                      {{std::string(io::kOwnerAnnotation), std::string(cluster)}}, kinds_));
  }

  // Returns the number of objects.
  Result<std::size_t> Publish() {
    for (auto& entry : top_) entry.second.Close();
    if (member_file_) member_file_->Close();
    if (!progress_(objects_)) return Status::Of(Status::Code::kCancelled, "interrupted");
    folder_.Publish();
    return objects_;
  }

 private:
  // One at a time, since a fleet may have more files than a process can open.
  io::LineFile& FileAt(const std::filesystem::path& path) {
    if (member_file_ && path == member_path_) return *member_file_;
    if (member_file_) member_file_->Close();
    member_path_ = path;
    return member_file_.emplace(folder_.staging() / path);
  }

  const ExportProgress& progress_;
  const io::KindTable kinds_;
  io::OutputFolder folder_;
  std::map<std::string, io::LineFile> top_;
  std::filesystem::path member_path_;
  std::optional<io::LineFile> member_file_;
  std::map<std::string, std::size_t> serials_;
  io::JsonParser parser_;
  std::size_t objects_ = 0;
};

}  // namespace

Result<std::size_t> ExportFleet(LiveFleetOptions options, CacheOptions cache_options,
                                const std::filesystem::path& folder,
                                std::chrono::milliseconds patience,
                                const ExportProgress& progress) try {
  if (Status status = CheckFleetOptions(options); !status.ok()) return status;
  // The folder is tried at once but made late, so that a signal during the reading leaves nothing.
  std::ignore = io::OutputFolder(folder);
  Cache cache(std::move(cache_options));
  Feed feed(cache, std::move(options), /*saves=*/true);
  if (Status status = feed.AwaitSync(patience, {}); !status.ok()) return status;
  progress(0);
  FleetFolder output(folder, progress, cache.options());
  feed.Save(std::bind_front(&FleetFolder::Add, &output));
  return output.Publish();
} catch (const io::InputError& error) {
  return error.status();
} catch (const std::runtime_error& error) {
  return Status::Of(Status::Code::kFailed, error.what());
}

}  // namespace placement::kube
