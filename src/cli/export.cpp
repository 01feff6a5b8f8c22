#include "src/cli/export.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "src/cli/command.hpp"
#include "src/cli/output_folder.hpp"
#include "src/cli/progress.hpp"
#include "src/io/decode/fleet.hpp"
#include "src/io/tree/json_parser.hpp"
#include "src/io/trim.hpp"
#include "src/io/wording.hpp"
#include "src/kube/feed/export.hpp"

namespace placement::cli {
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
  explicit FleetFolder(const std::string& target) : folder_(target) {}

  void Add(std::string_view cluster, std::string_view file, std::string_view line) {
    if (!progress_.Update(++objects_, 0)) return;
    const std::string name = fmt::format("{}{}", file, kExportExtension);
    if (cluster.empty())
      return top_.try_emplace(name, folder_.staging() / name).first->second.Add(line);
    if (IsFolderName(cluster)) return FileAt(std::filesystem::path(cluster) / name).Add(line);
    // The annotation outranks the folder, and no name that is used as it is has an underscore.
    const std::size_t serial = serials_.emplace(cluster, serials_.size() + 1).first->second;
    FileAt(fmt::format("cluster_{}/{}", serial, name))
        .Add(io::Trim(io::Object(parser_.Parse(line, 1)),
                      {{std::string(io::kOwnerAnnotation), std::string(cluster)}}));
  }

  // Returns the number of objects.
  Result<std::size_t> Publish() {
    for (auto& entry : top_) entry.second.Close();
    if (member_file_) member_file_->Close();
    if (!progress_.Update(objects_, 0)) return Status::Of(Status::Code::kCancelled, "interrupted");
    folder_.Publish();
    return objects_;
  }

 private:
  // One at a time, since a fleet may have more files than a process can open.
  LineFile& FileAt(const std::filesystem::path& path) {
    if (member_file_ && path == member_path_) return *member_file_;
    if (member_file_) member_file_->Close();
    member_path_ = path;
    return member_file_.emplace(folder_.staging() / path);
  }

  Progress progress_{"objects saved"};
  OutputFolder folder_;
  std::map<std::string, LineFile> top_;
  std::filesystem::path member_path_;
  std::optional<LineFile> member_file_;
  std::map<std::string, std::size_t> serials_;
  io::JsonParser parser_;
  std::size_t objects_ = 0;
};

Result<std::size_t> SaveFleet(const ExportOptions& options) {
  Result<kube::LiveFleetOptions> live = ToFleetOptions(options.live);
  if (!live.ok()) return live.status();
  live->on_warning = [](std::string_view message) { Tell("warning", message); };
  // The folder is tried at once but made late, so that a signal during the reading leaves nothing.
  std::optional<FleetFolder> folder(std::in_place, options.folder);
  folder.reset();
  const auto made = [&]() -> FleetFolder& {
    return folder ? *folder : folder.emplace(options.folder);
  };
  const Status status =
      kube::ExportFleet(*std::move(live), kLivePatience,
                        [&](std::string_view cluster, std::string_view file,
                            std::string_view line) { made().Add(cluster, file, line); });
  if (!status.ok()) return status;
  return made().Publish();
}

}  // namespace

int Export(const ExportOptions& options) {
  const Result<std::size_t> objects = SaveFleet(options);
  if (!objects.ok()) return Refuse(objects.status());
  Tell("note", fmt::format("saved {} in {}", io::Count(*objects, "object"), options.folder));
  return EXIT_SUCCESS;
}

}  // namespace placement::cli
