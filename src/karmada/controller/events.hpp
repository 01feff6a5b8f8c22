#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "src/karmada/controller/write.hpp"

namespace placement::controller {

struct Event {
  std::string name;  // What the event's own name starts with. Not every object's name would do.
  ObjectRef object;
  std::string uid;
  bool is_warning = false;
  std::string reason;
  std::string message;
};

// One for the binding and one for its workload.
[[nodiscard]] std::vector<Event> EventsOf(const Write& write, const Condition& told);

// `time` ends the event's name, so it must differ from that of every other event.
[[nodiscard]] kube::Call CallToRecord(const Event& event,
                                      std::chrono::system_clock::time_point time);

}  // namespace placement::controller
