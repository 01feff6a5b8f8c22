#include "src/karmada/controller/events.hpp"

#include <fmt/format.h>

#include <utility>

#include "src/core/model/text.hpp"
#include "src/formats/kinds/encode/writer.hpp"

namespace placement::controller {

std::vector<Event> EventsOf(const Write& write, const Condition& told) {
  const BindingState& binding = *write.binding;
  Event event{.name = binding.ref.name,
              .object = binding.ref,
              .uid = binding.uid,
              .is_warning = !told.holds,
              .reason = write.only_tells ? told.reason
                        : told.holds     ? "ScheduleBindingSucceed"
                                         : "ScheduleBindingFailed",
              .message = told.message};
  if (told.holds)
    event.message.insert(kSuccessMessage.size(),
                         fmt::format(" Result: {{{}}}", Spell(write.clusters)));
  std::vector<Event> events = {event};
  if (binding.workload.name.empty()) return events;
  event.object = binding.workload;
  event.uid = binding.workload_uid;
  events.push_back(std::move(event));
  return events;
}

kube::Call CallToRecord(const Event& event, std::chrono::system_clock::time_point time) {
  const ObjectRef& object = event.object;
  const std::int64_t now = std::chrono::system_clock::to_time_t(time);
  io::Writer out;
  out.Object([&] {
    out.Key("metadata").Object([&] {
      out.Optional("name",
                   fmt::format("{:.200}.{:x}", event.name, time.time_since_epoch().count()));
    });
    out.Key("involvedObject").Object([&] {
      out.Optional("apiVersion", object.api_version);
      out.Optional("kind", object.kind);
      out.Optional("namespace", object.namespace_name);
      out.Optional("name", object.name);
      out.Optional("uid", event.uid);
    });
    out.Optional("type", event.is_warning ? "Warning" : "Normal");
    out.Optional("reason", event.reason);
    out.Optional("message", CutTo(event.message, 1024));
    out.Key("source").Object([&] { out.Optional("component", "placement"); });
    out.Time("firstTimestamp", now);
    out.Time("lastTimestamp", now);
    out.Optional("count", 1);
  });
  const std::string space = object.namespace_name.empty() ? "default" : object.namespace_name;
  return {.method = "POST",
          .path = fmt::format("/api/v1/namespaces/{}/events", kube::PathSegment(space)),
          .body = std::move(out).Finish()};
}

}  // namespace placement::controller
