// Flink and Spark, whose operators work a pod's requests out from the sizes of a JVM.

#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/workloads/operators/operators.hpp"

namespace placement::io {

namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

// Java's "2048m" is 2048 MiB. Kubernetes' own forms, such as "2Gi", are read too.
std::int64_t DecodeJvmMemory(Value value, std::int64_t fallback, std::int64_t bare_unit) {
  if (value.empty()) return fallback;
  const std::string_view text = value.Text();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit;
  for (const char letter : text.substr(static_cast<std::size_t>(end - text.data()))) {
    if (letter != ' ') unit += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgtp").find(unit.front());
  const std::string_view rest = std::string_view(unit).substr(unit.empty() ? 0 : 1);
  const double bytes = unit.empty() ? number * static_cast<double>(bare_unit)
                                    : number * std::pow(1024.0, static_cast<double>(power));
  if (error != std::errc() || power == std::string_view::npos ||
      !(rest.empty() || rest == "b" || rest == "i" || rest == "ib") ||
      !(bytes >= 0 && bytes < 0x1p60))
    value.Fail("is not an amount of memory; write it as in 2048m or 2g");
  return static_cast<std::int64_t>(bytes);
}

void SetAmount(Container& container, std::string_view resource, Quantity amount) {
  container.requests[std::string(resource)] = container.limits[std::string(resource)] = amount;
}

// The role's template is laid over the common one, field by field.
PodTemplate FlinkPod(Value common, Value role, const Expansion& out) {
  Tree tree;
  const Tree::Index root = tree.Add(Type::kObject);
  for (const std::string_view part : {"metadata", "spec"}) {
    tree.SetKey(part);
    const Tree::Index merged = tree.Add(Type::kObject);
    for (const Value layer : {common[part], role["podTemplate"][part]}) {
      for (const Value field : layer.Members()) {
        tree.SetKey(field.key());
        field.CopyTo(tree);
      }
    }
    tree.Close(merged);
  }
  tree.Close(root);
  const Value merged(tree);
  PodTemplate pod = out.Template(merged);
  pod.spec.node_selector.merge(DecodeLabels(common["spec"]["nodeSelector"]));
  pod.labels.merge(DecodeLabels(common["metadata"]["labels"]));

  std::size_t main = 0;
  for (const Value each : merged["spec"]["containers"].Items()) {
    if (each["name"].Text() == "flink-main-container") break;
    ++main;
  }
  if (main == pod.spec.containers.size()) pod.spec.containers.emplace_back();
  const Value resource = role["resource"];
  Container& container = pod.spec.containers[main];
  SetAmount(container, kCpu,
            resource["cpu"].present() ? DecodeQuantity(resource["cpu"]) : Quantity::FromUnits(1));
  if (!resource["memory"].empty())
    SetAmount(container, kMemory, Quantity::FromUnits(DecodeJvmMemory(resource["memory"], 0, 1)));
  return pod;
}

// Spark starts from a role's template, and lays its own container over the template's first or over
// the one of Spark's name. `pod` is what the role's other fields give, with that container first.
void AddSparkTemplate(PodTemplate base, PodTemplate& pod) {
  std::size_t main = 0;
  PodSpec& spec = base.spec;
  for (std::size_t i = 0; i < spec.containers.size(); ++i) {
    if (spec.containers[i].name.starts_with("spark-kubernetes-")) main = i;
  }
  if (main < spec.containers.size()) {
    pod.spec.containers.front().requests.merge(spec.containers[main].requests);
    pod.spec.containers.front().limits.merge(spec.containers[main].limits);
    spec.containers.erase(spec.containers.begin() + static_cast<std::ptrdiff_t>(main));
  }
  const auto prepend = [](auto& to, const auto& from) {
    to.insert(to.begin(), from.begin(), from.end());
  };
  prepend(spec.containers, pod.spec.containers);
  prepend(spec.init_containers, pod.spec.init_containers);
  prepend(spec.tolerations, pod.spec.tolerations);
  prepend(spec.pod_affinity.required, pod.spec.pod_affinity.required);
  prepend(spec.pod_anti_affinity.required, pod.spec.pod_anti_affinity.required);
  if (pod.spec.required_node_affinity)
    spec.required_node_affinity = pod.spec.required_node_affinity;
  if (!pod.spec.priority_class_name.empty())
    spec.priority_class_name = pod.spec.priority_class_name;
  for (const auto& [key, value] : pod.spec.node_selector) spec.node_selector[key] = value;
  spec.host_network = spec.host_network || pod.spec.host_network;
  spec.security = pod.spec.security;
  pod.labels.merge(base.labels);
  pod.spec = std::move(spec);
}

PodTemplate SparkPod(Value spec, Value role, const Expansion& out) {
  PodTemplate pod = out.TemplateFrom(role, {"affinity", "nodeSelector", "tolerations",
                                            "initContainers", "priorityClassName", "hostNetwork"});
  pod.labels = DecodeLabels(role["labels"]);
  pod.spec.node_selector.merge(DecodeLabels(spec["nodeSelector"]));
  const bool is_jvm = spec["type"].Text() == "Java" || spec["type"].Text() == "Scala";
  const Value given = spec["memoryOverheadFactor"];
  const double factor = given.empty() ? (is_jvm ? 0.1 : 0.4)
                                      : static_cast<double>(DecodeQuantity(given).millis()) / 1000;
  const std::int64_t memory = DecodeJvmMemory(role["memory"], 1024 * kMebibyte, kMebibyte);
  const std::int64_t mebibytes = memory / kMebibyte;
  const std::int64_t usual =
      std::max<std::int64_t>(
          384, static_cast<std::int64_t>(std::min(factor, 8.0) * static_cast<double>(mebibytes))) *
      kMebibyte;

  Container& main = pod.spec.containers.emplace_back();
  SetAmount(main, kMemory,
            Quantity::FromUnits(memory) +
                Quantity::FromUnits(DecodeJvmMemory(role["memoryOverhead"], usual, kMebibyte)));
  main.requests[std::string(kCpu)] = role["coreRequest"].empty()
                                         ? Quantity::FromUnits(DecodeCount(role["cores"], 1))
                                         : DecodeQuantity(role["coreRequest"]);
  if (!role["coreLimit"].empty())
    main.limits[std::string(kCpu)] = DecodeQuantity(role["coreLimit"]);
  if (const Value gpu = role["gpu"]; gpu.present())
    SetAmount(main, gpu["name"].Required().Text(), DecodeQuantity(gpu["quantity"].Required()));
  for (const Value sidecar : role["sidecars"].Items())
    pod.spec.containers.push_back(ContainerOf(sidecar["resources"]));
  if (role["template"].present()) AddSparkTemplate(out.Template(role["template"]), pod);
  return pod;
}

}  // namespace

void ExpandFlinkDeployment(const Object& object, Expansion& out) {
  const Value spec = object.spec();
  const Value setting = spec["flinkConfiguration"]["taskmanager.numberOfTaskSlots"];
  const std::int64_t slots =
      std::max<std::int64_t>(setting.empty() ? 1 : DecodeQuantity(setting).units(), 1);
  const auto needed =
      static_cast<std::int32_t>((DecodeCount(spec["job"]["parallelism"], 1) - 1) / slots + 1);
  out.Add("jobmanager", DecodeCount(spec["jobManager"]["replicas"], 1),
          FlinkPod(spec["podTemplate"], spec["jobManager"], out));
  out.Add("taskmanager", DecodeCount(spec["taskManager"]["replicas"], needed),
          FlinkPod(spec["podTemplate"], spec["taskManager"], out));
}

void ExpandSparkApplication(const Object& object, Expansion& out) {
  const Value spec = object.spec();
  std::int32_t executors = DecodeCount(spec["executor"]["instances"], 1);
  if (const Value dynamic = spec["dynamicAllocation"]; dynamic["enabled"].Bool())
    executors = std::max({executors, DecodeCount(dynamic["initialExecutors"], 0),
                          DecodeCount(dynamic["minExecutors"], 1)});
  out.Add("driver", 1, SparkPod(spec, spec["driver"], out));
  out.Add("executor", executors, SparkPod(spec, spec["executor"], out));
}

}  // namespace placement::io
