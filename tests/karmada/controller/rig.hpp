#pragma once

#include <map>
#include <string>

#include "placement/testing/builders.hpp"
#include "src/karmada/controller/reconciler.hpp"
#include "tests/support/catch.hpp"

namespace placement::controller {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using namespace placement::testing;    // NOLINT(google-build-using-namespace)
using Fate = Written::Fate;

// Plays the API server, the watch and the writers.
class Rig {
 public:
  struct Stored {
    BindingState state;
    Request request;
  };

  explicit Rig(const ChangeBatch& fleet, const EngineOptions& engine = {},
               ControllerOptions given = {})
      : scheduler(*Scheduler::Create(Holds::Unexpiring(
            {.engine = engine, .on_verdict = [this](const Ticket& it) { verdict = it; }}))),
        options(std::move(given)) {
    Change(fleet);
  }

  void Change(const ChangeBatch& changes) const { REQUIRE(scheduler->cache().Apply(changes).ok()); }

  Stored& Add(const std::string& name, Request request) {
    request.workload.name = name;
    request.binding = ObjectRef{"", "ResourceBinding", "default", name};
    return stored[name] = {{.ref = *request.binding,
                            .generation = 1,
                            .workload = request.workload,
                            .scheduler_name = "placement",
                            .schedulable = true,
                            .placement_changed = request.previous.empty(),
                            .annotations_current = !request.previous.empty()},
                           request};
  }
  void Create(const std::string& name, Request request) {
    Add(name, std::move(request));
    Show(name);
  }
  void Show(const std::string& name) {
    Stored& it = stored.at(name);
    ++it.state.version;
    Change({it.request});
    reconciler.Observe({it.state.ref, std::make_shared<BindingState>(it.state),
                        std::make_shared<Request>(it.request)});
  }
  void Delete(const std::string& name) {
    Change({BindingDeletion{stored.at(name).request.workload}});
    reconciler.Observe({stored.at(name).state.ref});
  }

  std::vector<Write> Step(Duration later = 0s) {
    now += later;
    return reconciler.Step(now).writes;
  }

  // Stores the write and tells so, but does not show it.
  void Accept(const Write& write) {
    auto& [state, request] = stored.at(write.binding->ref.name);
    const bool placed = write.places();
    if (write.changes_clusters) ++state.generation;
    if (placed) {
      request.previous = write.clusters;
      state.placement_changed = false;
      state.partial = !write.succeeds();
      request.fresh = request.fresh && state.partial;
      state.annotations_current = true;
      state.migration = write.migration;
      request.observed_affinity = write.group;
      state.group = state.observed_group = write.group;
    }
    if (write.condition) state.scheduled = write.condition;
    if (write.succeeds() || !write.condition) state.observed_generation = state.generation;
    reconciler.Finish(write, {Fate::kDone, placed, state.version + 1, state.generation}, now);
  }

  // Carries out all that is asked for, and says what that was.
  std::string Settle(Duration later = 10s) {
    std::string said;
    for (std::vector<Write> writes = Step(later); !writes.empty(); writes = Step()) {
      REQUIRE(said.size() < 1000);
      for (const Write& write : writes) {
        said += (said.empty() ? "" : "; ") + write.binding->ref.name + " " +
                (write.patches_spec ? Spell(write.clusters)
                 : write.condition  ? write.condition->reason
                                    : "observed");
        Accept(write);
        Show(write.binding->ref.name);
      }
    }
    return said;
  }

  [[nodiscard]] std::size_t decisions() const {
    return reconciler.counts().scheduled + reconciler.counts().failed;
  }

  std::unique_ptr<Scheduler> scheduler;
  Ticket verdict;
  ControllerOptions options;
  Reconciler reconciler{*scheduler, (options.scheduler_name = "placement", options), [] {}};
  std::map<std::string, Stored> stored;
  Time now = Time() + 1h;
};

}  // namespace placement::controller
