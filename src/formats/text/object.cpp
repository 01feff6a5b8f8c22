#include "src/formats/text/object.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include <boost/container_hash/hash.hpp>
#include "placement/document.hpp"
#include "src/core/model/text.hpp"
#include "src/formats/text/limits.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

constexpr std::string_view kListSuffix = "List";
constexpr std::size_t kLongestShown = 320;  // No name that Kubernetes accepts is cut.

// Never throws, so that it can describe an object that is at fault.
std::string TextOrEmpty(Value parent, std::string_view name) {
  if (parent.type() != Type::kObject || parent[name].type() >= Type::kArray) return "";
  return CutTo(parent[name].String(), kLongestShown);
}

std::string DescribeRoot(Value root, std::string_view kind) {
  if (root.type() != Type::kObject) return "";
  return Describe(ObjectRef{
      .kind = kind.empty() ? TextOrEmpty(root, "kind") : CutTo(std::string(kind), kLongestShown),
      .namespace_name = TextOrEmpty(root["metadata"], "namespace"),
      .name = TextOrEmpty(root["metadata"], "name")});
}

// Kubernetes takes any object with a list of `items` for a list.
bool IsList(Value value) {
  if (value.type() != Type::kObject) return false;
  const Value items = value["items"];
  if (items.type() == Type::kArray) return true;
  const Value kind = value["kind"];
  return kind.type() == Type::kString && kind.Text().ends_with(kListSuffix) &&
         TextOrEmpty(value["metadata"], "name").empty();
}

void CheckOwnType(const Object& object) {
  constexpr std::array<std::string_view, 6> kKinds = {"PlacementRequest",    "NodeGroup",
                                                      "MachineType",         "ClusterScaling",
                                                      "EngineConfiguration", "PriceTable"};
  if (object.api_version() != "placement/v1") {
    object.root()["apiVersion"].Fail(
        fmt::format("{} is not known; use placement/v1", Quote(object.api_version())));
  }
  if (std::ranges::find(kKinds, object.kind()) == kKinds.end()) {
    object.root()["kind"].Fail(fmt::format("placement/v1 has no kind {}; {}", Quote(object.kind()),
                                           Advise(object.kind(), kKinds)));
  }
  object.metadata().CheckSpelling({"name", "namespace", "labels", "annotations", "uid"});
}

[[noreturn]] void FailUntyped(Value root, std::string_view missing) {
  if (root["type"].present() && root["object"].present()) {
    root.Fail("is an event of a watch; get the objects without --output-watch-events");
  }
  if (root["name"].present() && root["version"].present() && root["apiVersion"].present()) {
    root.Fail("is a Helm chart; pipe in the output of helm template");
  }
  root.CheckSpelling({"apiVersion", "kind", "metadata", "spec", "status", "items"});
  root[missing].Fail(
      "is required; every object needs an apiVersion and a kind, such as v1 and Node");
}

void Visit(Value value, const ListType& list, const std::function<void(const Object&)>& visit,
           const std::function<void(const ListType&)>& on_empty_list, int depth) {
  if (IsList(value)) {
    if (depth == kMaxNesting) value.Fail("lists are nested too deeply");
    value.CheckSpelling({"items"});
    ListType inner;
    inner.Learn(value);
    for (const Value item : value["items"].Items())
      Visit(item, inner, visit, on_empty_list, depth + 1);
    if (value["items"].empty() && on_empty_list) on_empty_list(inner);
    return;
  }
  std::string_view kind;
  try {
    const Object object(value, list);
    kind = object.kind();
    visit(object);
  } catch (const InputError& error) {
    const std::string name = DescribeRoot(value, kind);
    throw InputError(name.empty() ? error.status() : error.status().In(name));
  }
}

}  // namespace

void ListType::Learn(Value envelope) {
  envelope.CheckNoRepeats();
  const auto learn = [](Value field, std::string& known) {
    if (!field.present()) return;
    if (!known.empty()) field.Fail("is given twice; put a line with --- between two YAML objects");
    known = field.Text();
  };
  learn(envelope["apiVersion"], api_version);
  learn(envelope["kind"], kind);
}

Object::Object(Value root, const ListType& list)
    : root_(root),
      metadata_(root["metadata"]),
      api_version_(root["apiVersion"].Text()),
      kind_(root["kind"].Text()) {
  if (!root.present()) root.Fail("expected an object, found nothing");
  root.CheckNoRepeats();
  if (kind_.empty() && list.kind.ends_with(kListSuffix)) {
    kind_ = std::string_view(list.kind).substr(0, list.kind.size() - kListSuffix.size());
    if (api_version_.empty()) api_version_ = list.api_version;
  }
  if (kind_.empty()) FailUntyped(root, "kind");
  if (api_version_.empty()) FailUntyped(root, "apiVersion");
  group_ = GroupOf(api_version_);
  if (group_ == kOwnGroup || kind_ == "PlacementRequest") CheckOwnType(*this);
}

std::string Object::Namespace() const {
  const std::string_view given = metadata_["namespace"].Text();
  return std::string(given.empty() ? "default" : given);
}

Tree::Index Object::CopyTo(Tree& tree) const {
  const Tree::Index copy = tree.Add(Type::kObject);
  tree.SetKey("apiVersion");
  tree.Add(Type::kString, api_version_);
  tree.SetKey("kind");
  tree.Add(Type::kString, kind_);
  for (const Value member : root_.Members()) {
    if (member.key() == "apiVersion" || member.key() == "kind") continue;
    tree.SetKey(member.key());
    member.CopyTo(tree);
  }
  tree.Close(copy);
  return copy;
}

void ForEachObject(Value value, const ListType& list,
                   const std::function<void(const Object&)>& visit,
                   const std::function<void(const ListType&)>& on_empty_list) {
  Visit(value, list, visit, on_empty_list, 0);
}

std::string Describe(const ObjectRef& ref) {
  if (ref.name.empty()) return ref.kind;
  return fmt::format("{}{}{}{}{}", ref.kind, ref.kind.empty() ? "" : " ", ref.namespace_name,
                     ref.namespace_name.empty() ? "" : "/", ref.name);
}

std::string Describe(const Object& object) { return DescribeRoot(object.root(), object.kind()); }

void KindCounts::Add(std::string_view api_version, std::string_view kind) {
  const std::string_view group = GroupOf(api_version);
  ++counts_[fmt::format("{}{}{}", kind, group.empty() ? "" : ".", group)];
}

void KindCounts::Add(const KindCounts& other) {
  for (const auto& [kind, count] : other.counts_) counts_[kind] += count;
}

std::size_t KindCounts::total() const {
  std::size_t total = 0;
  for (const auto& entry : counts_) total += entry.second;
  return total;
}

std::string KindCounts::ToString() const {
  std::vector<std::string> parts;
  parts.reserve(counts_.size());
  for (const auto& [kind, count] : counts_) parts.push_back(fmt::format("{} {}", count, kind));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string KindCounts::NameCustom() const {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts_) {
    if (std::ranges::count(kind, '.') > 1 && !kind.ends_with(".k8s.io") &&
        parts.size() < kMostNamed)
      parts.push_back(fmt::format("{} {}", count, kind));
  }
  return parts.empty() ? "" : fmt::format(", among them {}", fmt::join(parts, ", "));
}

std::size_t HashOf(Value value) {
  const std::hash<std::string_view> hash_text;
  auto hash = static_cast<std::size_t>(value.type());
  if (value.type() < Type::kArray) return hash ^ hash_text(value.Text());
  for (const Value child : value.type() == Type::kArray ? value.Items() : value.Members()) {
    boost::hash_combine(hash, hash_text(child.key()));
    boost::hash_combine(hash, HashOf(child));
  }
  return hash;
}

}  // namespace placement::io
