#include "src/karmada/feed/source.hpp"

#include <fmt/format.h>

#include <vector>

#include "placement/document.hpp"
#include "src/formats/kinds/trim.hpp"

namespace placement::kube {

std::string CollectionPath(std::string_view api_version, std::string_view resource,
                           std::string_view namespace_name) {
  return fmt::format("/{}/{}{}{}/{}", api_version == "v1" ? "api" : "apis", api_version,
                     namespace_name.empty() ? "" : "/namespaces/",
                     namespace_name.empty() ? "" : PathSegment(namespace_name), resource);
}

Change DecodeAs(const KindDefinition& kind, const io::Object& object, std::string_view cluster) {
  if (object.kind() != kind.kind.name)
    object.root()["kind"].Fail("is not the kind that was asked for");
  ChangeBatch one;
  kind.decode(object, cluster, one);
  return std::move(one.at(0));
}

// Gathers steps on the watcher's thread, and hands them to the loop a page at a time.
class Source::Sink final : public WatchSink {
 public:
  explicit Sink(const Source& source)
      : context_(source.context_),
        decode_(source.handlers_.decode),
        salvage_(source.handlers_.salvage),
        source_(source.self_) {}

  void Put(const Item& item) override {
    const io::Value metadata = item.object.metadata();
    ObjectKey key;
    try {
      key = {metadata["namespace"].String(), metadata["name"].String()};
      io::ThrowIfError(item.fault);
      steps_.emplace_back([task = Decode(item, key)](Source& /*source*/) { task(); });
      if (!context_.saves) return;
      steps_.emplace_back([key, line = io::Trim(item.object, {}, context_.kinds)](Source& source) {
        source.saved_[key] = line;
      });
    } catch (const io::InputError& error) {
      PassOver(item, key, error.status());
    }
  }

  void Remove(std::string_view namespace_name, std::string_view name) override {
    steps_.emplace_back([key = ObjectKey(namespace_name, name)](Source& source) {
      source.saved_.erase(key);
      source.handlers_.remove(key);
    });
    awaits_verdict_ = troubled_;
  }

  void Flush() override {
    if (steps_.empty() || awaits_verdict_) return;
    context_.loop.Post([source = source_, steps = std::exchange(steps_, {})] {
      for (const Step& step : steps) {
        if (source.expired()) return;
        Source& alive = **source.lock();
        step(alive);
      }
    });
  }

  void InSync(bool exists) override {
    steps_.emplace_back([exists](Source& source) {
      if (!exists) return source.Fail(Health::kAbsent, "the server has no such collection");
      source.problem_.clear();
      source.Set(Health::kWhole);
    });
    troubled_ = awaits_verdict_ = false;
    Flush();
  }

  void Trouble(const Status& why) override {
    const auto since = std::exchange(silent_since_, {}).value_or(std::chrono::steady_clock::now());
    steps_.emplace_back([why, since](Source& source) { source.Trouble(why, since); });
    troubled_ = true;
    awaits_verdict_ = false;
    Flush();
  }

  void SilentSince(std::chrono::steady_clock::time_point time) override { silent_since_ = time; }

 private:
  using Step = std::function<void(Source&)>;

  void PassOver(const Item& item, const ObjectKey& key, const Status& fault) {
    const Task salvage = salvage_ ? salvage_(item, key, fault) : nullptr;
    steps_.emplace_back([key, salvage, why = fault.In(io::Describe(item.object))](Source& source) {
      source.context_.Warn(fmt::format("{}: passed over {}", source.place_, why.ToString()));
      if (salvage) return salvage();
      if (!source.handlers_.refuse) return;
      source.saved_.erase(key);
      source.handlers_.refuse(key);
    });
  }

  // Only the rare object that fails pays for being detached.
  [[nodiscard]] Task Decode(const Item& item, const ObjectKey& key) const try {
    return decode_(item, key);
  } catch (const io::InputError&) {
    io::Tree tree;
    return decode_({Detach(item.object, tree), item.json}, key);
  }

  FeedContext& context_;
  decltype(Handlers::decode) decode_;
  decltype(Handlers::salvage) salvage_;
  std::weak_ptr<Source*> source_;
  std::vector<Step> steps_;
  bool troubled_ = false;
  std::optional<std::chrono::steady_clock::time_point> silent_since_;
  // A collection that has gone is emptied first. Its pods must not go a round ahead of its nodes.
  bool awaits_verdict_ = false;
};

Source::Source(FeedContext& context, std::shared_ptr<const Client> client, std::string place,
               Collection collection, Handlers handlers)
    : context_(context),
      loading_(client == context.options.control_plane ? context.loading_control_plane
                                                       : context.loading_members),
      place_(std::move(place)),
      resource_(collection.path.substr(collection.path.rfind('/') + 1)),
      handlers_(std::move(handlers)) {
  ++loading_;
  collection.urgent = client == context.options.control_plane;
  watch_ = context_.watcher.Watch(std::move(client), std::move(collection),
                                  std::make_shared<Sink>(*this));
}

Source::~Source() {
  if (health_ == Health::kLoading) --loading_;
}

void Source::Save(std::string_view cluster, const SaveLine& save) const {
  for (const auto& entry : saved_) save(cluster, resource_, entry.second);
}

void Source::Set(Health health) {
  if (health == health_) return;
  if (health_ == Health::kLoading) --loading_;
  health_ = health;
  // A copy, since the handler may destroy this source.
  if (const std::function<void()> changed = handlers_.health_changed) changed();
}

void Source::Fail(Health health, std::string_view why) {
  problem_ = fmt::format("cannot read {}: {}", resource_, why);
  Set(health);
}

void Source::Trouble(const Status& why, std::chrono::steady_clock::time_point since) {
  if (health_ == Health::kAbsent) return;
  if (health_ == Health::kWhole) {
    const std::chrono::milliseconds patience = context_.options.stale_after;
    since_ = since;
    context_.loop.Post(
        [weak = std::weak_ptr(self_), patience] {
          if (weak.expired()) return;
          Source& source = **weak.lock();
          if (source.health_ == Health::kBehind &&
              std::chrono::steady_clock::now() - source.since_ >= patience) {
            source.Set(Health::kLost);
          }
        },
        since_ + patience);
  }
  const bool was_whole = health_ == Health::kWhole || health_ == Health::kBehind;
  Fail(was_whole ? Health::kBehind : Health::kLost, why.ToString());
}

}  // namespace placement::kube
