#include "placement/fleet_updater.hpp"

#include <fmt/format.h>

#include <utility>

#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/kind_table.hpp"
#include "src/formats/load/update_fleet.hpp"

namespace placement {

FleetUpdater::FleetUpdater(Cache& cache, LoadedFleet loaded) : cache_(cache) {
  Store(std::move(loaded));
}

template <typename Update>
Result<UpdateReport> FleetUpdater::Run(Input input, const Update& update) {
  if (input.text && input.path.empty()) input.path = "input";
  std::vector<Input> inputs;
  inputs.push_back(std::move(input));
  const std::scoped_lock lock(update_mutex_);
  Result<io::FleetUpdate> done = update(inputs, cache_, *loaded());
  if (!done.ok()) return done.status();
  UpdateReport report{.snapshot = cache_.GetSnapshot().version(),
                      .objects = done->objects,
                      .deleted = done->deleted,
                      .notes = std::exchange(done->fleet.notes, {})};
  Store(std::move(done->fleet));
  return report;
}

Result<UpdateReport> FleetUpdater::Apply(Input input) {
  return Run(std::move(input), io::ApplyToFleet);
}

Result<UpdateReport> FleetUpdater::Delete(Input input) {
  return Run(std::move(input), io::DeleteFromFleet);
}

Result<UpdateReport> FleetUpdater::Replace(std::string_view kind, Input input) {
  const Result<io::KindTable> kinds =
      io::CatchInputError([&] { return io::KindTable(cache_.options()); });
  if (!kinds.ok()) return kinds.status();
  const KindDefinition* known = kinds->Find(kind);
  if (known == nullptr || known->kind.in_control_plane) {
    std::vector<std::string_view> names;
    for (const KindDefinition& each : kinds->all()) {
      if (!each.kind.in_control_plane) names.push_back(each.kind.name);
    }
    return Status::Invalid("kind", fmt::format("{:?} cannot be replaced; give one of {}", kind,
                                               fmt::join(names, ", ")));
  }
  if (input.cluster.empty())
    return Status::Invalid("cluster", "name the cluster whose objects to replace");
  // A body that went missing must not pass for a cluster that has nothing.
  if (input.text && input.text->find_first_not_of(" \t\r\n") == std::string::npos)
    return Status::Invalid("input", fmt::format("it is blank; to delete every {}, give []", kind));
  return Run(std::move(input),
             [&](const std::vector<Input>& inputs, Cache& cache, const LoadedFleet& loaded) {
               return io::ReplaceInFleet(known->kind, inputs, cache, loaded);
             });
}

std::shared_ptr<const LoadedFleet> FleetUpdater::loaded() const {
  const std::scoped_lock lock(loaded_mutex_);
  return loaded_;
}

void FleetUpdater::SetLoaded(LoadedFleet loaded) {
  const std::scoped_lock lock(update_mutex_);
  Store(std::move(loaded));
}

void FleetUpdater::Store(LoadedFleet loaded) {
  loaded.notes.clear();
  auto next = std::make_shared<const LoadedFleet>(std::move(loaded));
  const std::scoped_lock lock(loaded_mutex_);
  loaded_.swap(next);
}

}  // namespace placement
