#include "src/remote/extender/requests.hpp"

#include <utility>

#include "src/formats/kinds/encode/writer.hpp"

namespace placement::http {
namespace {

std::string UidOf(const Request& request) {
  return request.uid.empty() ? StandInUid(request.workload) : request.uid;
}

void WriteMetadata(const ObjectRef& ref, const std::string& uid, const Labels& labels,
                   io::Writer& out) {
  out.Key("metadata").Object([&] {
    out.Key("name").Write(ref.name);
    out.Optional("namespace", ref.namespace_name);
    out.Optional("uid", uid);
    out.Optional("labels", labels);
  });
}

void WritePod(const Extender::Question& question, io::Writer& out) {
  out.Key("Pod").Object([&] {
    WriteMetadata(question.request.workload, UidOf(question.request), question.pod.labels, out);
    out.Key("spec").AsAdmitted(question.pod.spec);
    out.Key("status").Raw("{}");
  });
}

// The cache keeps no capacity. Extenders that share out devices read it, and for a device it is the
// allocatable amount.
void WriteNode(const Node& node, io::Writer& out) {
  out.Object([&] {
    WriteMetadata({.name = node.name}, "", node.labels, out);
    out.NodeSpecAndStatus(node, node.allocatable);
  });
}

void WriteVictim(const ObjectRef& pod, const std::string& node, bool names_only, io::Writer& out) {
  out.Object([&] {
    if (names_only) return out.Key("UID").Write(StandInUid(pod));
    WriteMetadata(pod, StandInUid(pod), {}, out);
    out.Key("spec").Object([&] { out.Key("nodeName").Write(node); });
    out.Key("status").Raw("{}");
  });
}

}  // namespace

std::string StandInUid(const ObjectRef& pod) { return pod.namespace_name + "/" + pod.name; }

std::string EncodeNodesRequest(const Extender::Question& question, bool names_only) {
  io::Writer out;
  out.Object([&] {
    WritePod(question, out);
    out.Key(names_only ? "Nodes" : "NodeNames").Raw("null");
    if (names_only) return out.List("NodeNames", question.nodes);
    out.Key("Nodes").Object([&] {
      out.Key("metadata").Raw("{}");
      out.Key("items").Array([&] {
        for (std::size_t i = 0; i < question.nodes.size(); ++i)
          WriteNode(question.describe(i), out);
      });
    });
  });
  return std::move(out).Finish();
}

std::string EncodePreemptRequest(const Extender::Question& question,
                                 const Extender::VictimsByNode& candidates, bool names_only) {
  io::Writer out;
  const auto write_victims = [&](const std::string& node, const Extender::Victims& victims) {
    out.Key(node).Object([&] {
      out.Key("Pods").Array([&] {
        for (const ObjectRef& pod : victims.pods) WriteVictim(pod, node, names_only, out);
      });
      out.Key("NumPDBViolations").Write(victims.budget_violations);
    });
  };
  out.Object([&] {
    WritePod(question, out);
    out.Key(names_only ? "NodeNameToVictims" : "NodeNameToMetaVictims").Raw("null");
    out.Key(names_only ? "NodeNameToMetaVictims" : "NodeNameToVictims").Object([&] {
      for (const auto& [node, victims] : candidates) write_victims(node, victims);
    });
  });
  return std::move(out).Finish();
}

std::string EncodeBindRequest(const Request& request, const std::string& node) {
  io::Writer out;
  out.Object([&] {
    out.Key("PodName").Write(request.workload.name);
    out.Key("PodNamespace").Write(request.workload.namespace_name);
    out.Key("PodUID").Write(UidOf(request));
    out.Key("Node").Write(node);
  });
  return std::move(out).Finish();
}

}  // namespace placement::http
