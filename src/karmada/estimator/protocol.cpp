// A call's requirements are those of a binding in another encoding. So they are written out as the
// binding's JSON, and get the checks and the meaning that a binding's have.

#include "src/karmada/estimator/protocol.hpp"

#include <fmt/format.h>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/kinds/encode/writer.hpp"
#include "src/formats/kinds/pod.hpp"

namespace placement::estimator {
namespace {

using Field = protozero::pbf_tag_type;
using WireType = protozero::pbf_wire_type;

constexpr std::size_t kMostComponents = 10'000;  // Of one call, with those that are assumed.

[[noreturn]] void RefuseCall(std::string why) {
  throw io::InputError(Status::Invalid("", std::move(why)));
}

// One protobuf message. Fields that nobody asks for are passed over, as protobuf demands.
class Message {
 public:
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::vector<std::string_view> All(Field field) const {
    std::vector<std::string_view> values;
    ForEach(field, WireType::length_delimited, [&](protozero::pbf_reader& reader) {
      const protozero::data_view view = reader.get_view();
      values.emplace_back(view.data(), view.size());
    });
    return values;
  }
  // Karmada 1.18 moved some fields to new numbers, and sends both.
  [[nodiscard]] std::vector<std::string_view> All(Field field, Field old_field) const {
    std::vector<std::string_view> values = All(field);
    return values.empty() ? All(old_field) : values;
  }
  [[nodiscard]] std::string_view Bytes(Field field) const {
    const std::vector<std::string_view> values = All(field);
    return values.empty() ? "" : values.back();
  }
  [[nodiscard]] std::string Text(Field field) const { return std::string(Bytes(field)); }
  [[nodiscard]] Message Part(Field field) const { return Message(Bytes(field)); }
  [[nodiscard]] std::int64_t Number(Field field) const {
    std::int64_t value = 0;
    ForEach(field, WireType::varint,
            [&](protozero::pbf_reader& reader) { value = reader.get_int64(); });
    return value;
  }

 private:
  void ForEach(Field field, WireType type, const auto& read) const {
    for (protozero::pbf_reader reader(bytes_.data(), bytes_.size()); reader.next(field);) {
      if (reader.wire_type() != type)
        RefuseCall(fmt::format("field {} has the wrong wire type", field));
      read(reader);
    }
  }

  std::string_view bytes_;
};

void WriteObjects(std::string_view key, const std::vector<std::string_view>& messages,
                  io::Writer& out, const auto& write_members) {
  out.Objects(key, messages, [&](std::string_view each) { write_members(Message(each)); });
}

void WriteNodeClaim(const Message& claim, io::Writer& out) {
  out.Key("nodeSelector").Object([&] {
    for (const std::string_view each : claim.All(2))
      out.Key(Message(each).Bytes(1)).Write(Message(each).Bytes(2));
  });
  WriteObjects("tolerations", claim.All(5, 3), out, [&](const Message& toleration) {
    out.Optional("key", toleration.Bytes(1));
    out.Optional("operator", toleration.Bytes(2));
    out.Optional("value", toleration.Bytes(3));
    out.Optional("effect", toleration.Bytes(4));
  });
  const std::vector<std::string_view> affinity = claim.All(4, 1);
  if (affinity.empty()) return;
  const auto write_requirement = [&](const Message& requirement) {
    out.Optional("key", requirement.Bytes(1));
    out.Optional("operator", requirement.Bytes(2));
    out.List("values", requirement.All(3));
  };
  out.Key("hardNodeAffinity").Object([&] {
    WriteObjects("nodeSelectorTerms", Message(affinity.back()).All(1), out,
                 [&](const Message& term) {
                   WriteObjects("matchExpressions", term.All(1), out, write_requirement);
                   WriteObjects("matchFields", term.All(2), out, write_requirement);
                 });
  });
}

// The two messages of requirements differ only in these numbers.
struct RequirementFields {
  Field priority_class;
  Field requests;
};

PodTemplate DecodeRequirements(const Message& requirements, RequirementFields fields) {
  io::Writer out;
  out.Object([&] {
    out.Key("nodeClaim").Object([&] { WriteNodeClaim(requirements.Part(1), out); });
    out.Optional("priorityClassName", requirements.Bytes(fields.priority_class));
    out.Key("resourceRequest").Object([&] {
      for (const std::string_view each : requirements.All(fields.requests, 2))
        out.Key(Message(each).Bytes(1)).Write(Message(each).Part(2).Bytes(1));
    });
  });
  thread_local io::JsonParser parser;
  const std::string json = std::move(out).Finish();
  return io::DecodeReplicaRequirements(parser.Parse(json, 1));
}

// Adds their number to `total`.
std::vector<Component> DecodeComponents(const std::vector<std::string_view>& messages,
                                        std::size_t& total) {
  total += messages.size();
  if (total > kMostComponents)
    RefuseCall(fmt::format("a call may have at most {} components", kMostComponents));
  std::vector<Component> components;
  for (const std::string_view bytes : messages) {
    const Message each(bytes);
    const std::int64_t replicas = each.Number(3);
    if (replicas < 0 || replicas > 1'000'000)
      RefuseCall(fmt::format("a component has {} replicas; it may have 0 to 1000000", replicas));
    components.push_back({each.Text(1), static_cast<std::int32_t>(replicas),
                          DecodeRequirements(each.Part(2), {.priority_class = 3, .requests = 4})});
  }
  return components;
}

// What has another form is passed over, since the metadata is only meant for logs.
void ReadObject(std::string_view object, ObjectRef& workload) {
  constexpr std::string_view kKind = "kind=";
  constexpr std::string_view kName = ", name=";
  const std::size_t name = object.find(kName);
  const std::size_t slash = object.find('/', name);
  if (!object.starts_with(kKind) || slash == std::string_view::npos) return;
  workload.kind = object.substr(kKind.size(), name - kKind.size());
  workload.namespace_name = object.substr(name + kName.size(), slash - name - kName.size());
  workload.name = object.substr(slash + 1);
}

Query DecodeOrThrow(Method method, const Message& call, std::string_view object) {
  Query query{.method = method, .cluster = call.Text(1)};
  if (query.cluster.empty()) RefuseCall("the call names no cluster");
  if (method == Method::kUnschedulable) {
    const Message resource = call.Part(2);
    query.workload = {resource.Text(1), resource.Text(2), resource.Text(3), resource.Text(4)};
    query.threshold = std::chrono::nanoseconds(call.Number(3));
    return query;
  }
  std::size_t total = 0;
  if (method == Method::kReplicas) {
    query.workload.namespace_name = call.Part(2).Bytes(3);
    query.components = {
        {.replicas = 1,
         .pod = DecodeRequirements(call.Part(2), {.priority_class = 4, .requests = 5})}};
  } else {
    query.workload.namespace_name = call.Bytes(3);
    query.components = DecodeComponents(call.All(2), total);
    if (query.components.empty()) RefuseCall("the call has no components");
  }
  for (const std::string_view each : call.All(method == Method::kReplicas ? 3 : 4))
    query.assumed.push_back({Message(each).Text(1), DecodeComponents(Message(each).All(2), total)});
  ReadObject(object, query.workload);
  return query;
}

}  // namespace

std::optional<Method> MethodNamed(std::string_view path) {
  constexpr std::string_view kService =
      "/github.com.karmada_io.karmada.pkg.estimator.service.Estimator/";
  if (!path.starts_with(kService)) return std::nullopt;
  path.remove_prefix(kService.size());
  if (path == "MaxAvailableReplicas") return Method::kReplicas;
  if (path == "MaxAvailableComponentSets") return Method::kComponentSets;
  if (path == "GetUnschedulableReplicas") return Method::kUnschedulable;
  return std::nullopt;
}

Result<Query> DecodeQuery(Method method, std::string_view message, std::string_view object) try {
  return io::CatchInputError([&] { return DecodeOrThrow(method, Message(message), object); });
} catch (const protozero::exception& error) {
  return Status::Invalid("", fmt::format("the call is no protobuf message: {}", error.what()));
}

std::string EncodeReply(std::int32_t count) {
  std::string reply;
  protozero::pbf_writer(reply).add_int32(1, count);
  return reply;
}

}  // namespace placement::estimator
