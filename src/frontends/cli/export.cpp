#include "src/frontends/cli/export.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <utility>

#include "placement/kube/live_fleet.hpp"
#include "placement/text.hpp"
#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/progress.hpp"

namespace placement::cli {
namespace {

Result<std::size_t> SaveFleet(const ExportOptions& options) {
  const Result<Configuration> config = Configure(options.source);
  if (!config.ok()) return config.status();
  const CacheOptions cache{.kinds = config->registry.kinds,
                           .exported_annotations = config->registry.exported_annotations,
                           .workload_kinds = config->registry.workload_kinds};
  Result<kube::LiveFleetOptions> live = ToAnyFleetOptions(options.source.live);
  if (!live.ok()) return live.status();
  live->on_warning = [](std::string_view message) { Tell("warning", message); };
  std::optional<Progress> progress;  // Until it exists, a signal simply ends the process.
  return kube::ExportFleet(*std::move(live), cache, options.folder, kLivePatience,
                           [&](std::size_t saved) {
                             if (!progress) progress.emplace("objects saved");
                             return progress->Update(saved, 0);
                           });
}

}  // namespace

int Export(const ExportOptions& options) {
  const Result<std::size_t> objects = SaveFleet(options);
  if (!objects.ok()) return Refuse(objects.status());
  Tell("note", fmt::format("saved {} in {}", io::Count(*objects, "object"), options.folder));
  return EXIT_SUCCESS;
}

}  // namespace placement::cli
