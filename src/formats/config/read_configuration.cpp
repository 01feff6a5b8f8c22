#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "placement/document.hpp"
#include "placement/engine.hpp"
#include "placement/io.hpp"
#include "src/formats/config/settings.hpp"
#include "src/formats/kinds/cloud.hpp"
#include "src/formats/text/limits.hpp"
#include "src/formats/text/stream/pipeline.hpp"
#include "src/formats/text/wording.hpp"

namespace placement {
namespace io {
namespace {

struct ConfigKind {
  std::string_view group;
  std::string_view kind;
  void (*apply)(const Object& object, Settings& settings);
};

void ApplyPriceTable(const Object& object, Settings& settings) {
  const PriceTable& table =
      settings.result.registry.price_tables.emplace_back(DecodePriceTable(object));
  std::string nodes;
  for (const auto& [key, value] : table.node_selector)
    nodes += fmt::format(" with {}={}", key, value);
  for (const Value price : object.spec()["hourly"].Members())
    settings.Claim(fmt::format("the price of {}{}", price.key(), nodes), price);
}

// In the order in which they are applied.
constexpr std::array<ConfigKind, 5> kKinds = {{
    {"kubescheduler.config.k8s.io", "KubeSchedulerConfiguration", ApplySchedulerConfiguration},
    {"multiarch.openshift.io", "ClusterPodPlacementConfig", ApplyClusterPodPlacementConfig},
    {"multiarch.openshift.io", "PodPlacementConfig", ApplyPodPlacementConfig},
    {kOwnGroup, "EngineConfiguration", ApplyEngineConfiguration},
    {kOwnGroup, "PriceTable", ApplyPriceTable},
}};

struct Document {
  const ConfigKind* kind = nullptr;
  Position position;
  Tree tree;
};

const ConfigKind& KindOf(const Object& object) {
  std::vector<std::string_view> names;
  for (const ConfigKind& each : kKinds) {
    if (object.Is(each.group, each.kind)) return each;
    if (object.kind() == each.kind) {
      object.root()["apiVersion"].Fail(fmt::format("must be of the group {}", each.group));
    }
    names.push_back(each.kind);
  }
  object.root()["kind"].Fail(fmt::format("{} is not a kind of configuration; {}",
                                         Quote(object.kind()), Advise(object.kind(), names)));
}

// For one thread alone, which needs no turns.
class DocumentSink final : public Sink {
 public:
  explicit DocumentSink(std::vector<Document>& documents) : documents_(documents) {}

  void Clear() override {}
  void Decode(const Object& object, Position position) override {
    if (documents_.size() == kMaxConfigurationObjects) {
      object.root().Fail(
          fmt::format("a configuration has at most {} objects", kMaxConfigurationObjects));
    }
    documents_.push_back({.kind = &KindOf(object), .position = position});
    object.CopyTo(documents_.back().tree);
  }
  void Commit() override {}

 private:
  std::vector<Document>& documents_;
};

// Trying the profile after each object is what lets the engine's errors name that object.
void Apply(const Document& document, const std::string& place, Settings& settings) {
  std::vector<std::string>& warnings = settings.result.warnings;
  settings.place = place;
  const std::size_t earlier_warnings = warnings.size();
  try {
    ForEachObject(Value(document.tree), {}, [&](const Object& object) {
      document.kind->apply(object, settings);
      ThrowIfError(Engine::Create(settings.result.engine_options(1)).status());
    });
  } catch (const InputError& error) {
    throw InputError(error.status().In(place));
  }
  for (std::size_t i = earlier_warnings; i < warnings.size(); ++i) {
    warnings[i].insert(0, place + ": ");
  }
}

Configuration ReadOrThrow(const std::vector<Input>& inputs, const ConfigurationOptions& options) {
  Listing listing = ListFiles(inputs);
  const std::vector<File>& files = listing.files;
  std::vector<Document> documents;
  ReadObjects(files, 1, [&] { return std::make_unique<DocumentSink>(documents); });

  Settings settings{.registry = options.registry,
                    .make_extender = options.make_extender,
                    .result = {.profile = options.profile,
                               .warnings = std::move(listing.notes),
                               .registry = options.registry}};
  if (!inputs.empty() && documents.empty()) {
    settings.result.warnings.emplace_back("the configuration is empty");
  }
  for (const ConfigKind& kind : kKinds) {
    for (const Document& document : documents) {
      if (document.kind != &kind) continue;
      Apply(document, files[document.position.file].Place(document.position.line), settings);
    }
  }
  const Profile& profile = settings.result.profile;
  if (profile.args.contains(kArchitecturePlugin) &&
      std::ranges::find(profile.rewriters, kArchitecturePlugin) == profile.rewriters.end()) {
    settings.result.warnings.emplace_back(
        "this profile does not look at architectures, so their settings have no effect");
  }
  return std::move(settings.result);
}

}  // namespace
}  // namespace io

Result<Configuration> ReadConfiguration(const std::vector<Input>& inputs,
                                        const ConfigurationOptions& options) {
  return io::CatchInputError([&] { return io::ReadOrThrow(inputs, options); });
}

}  // namespace placement
