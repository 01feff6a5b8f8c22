#include "placement/extender.hpp"

#include <algorithm>

namespace placement {
namespace {

Status Lacks(const char* verb) {
  return Status::Of(Status::Code::kNotImplemented, std::string("it does not implement ") + verb);
}

}  // namespace

Result<Extender::FilterAnswer> Extender::Filter(const Question& /*question*/) const {
  return Lacks("Filter");
}

Result<std::vector<Extender::NodeScore>> Extender::Prioritize(const Question& /*question*/) const {
  return Lacks("Prioritize");
}

Result<Extender::VictimsByNode> Extender::Preempt(const Question& /*question*/,
                                                  const VictimsByNode& /*candidates*/) const {
  return Lacks("Preempt");
}

Status Extender::Bind(const Target& /*target*/) const { return Lacks("Bind"); }

bool Extender::IsInterestedIn(const PodSpec& spec) const {
  const std::vector<std::string>& managed = traits().managed_resources;
  const auto names_one = [&](const Container& container) {
    return std::ranges::any_of(managed, [&](const std::string& name) {
      return container.requests.contains(name) || container.limits.contains(name);
    });
  };
  return managed.empty() || std::ranges::any_of(spec.containers, names_one) ||
         std::ranges::any_of(spec.init_containers, names_one);
}

}  // namespace placement
