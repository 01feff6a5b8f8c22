#include "node/overcommit_keys.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "placement/plugin/derived_column.hpp"

namespace placement::overcommit {
namespace {

constexpr std::string_view kPrefix = "katalyst.kubewharf.io/";

std::string Key(std::string_view before, std::string_view resource, std::string_view after = "") {
  return std::string(kPrefix).append(before).append(resource).append(after);
}

bool Annotated(const Labels& annotations) {
  const auto first = annotations.lower_bound(kPrefix);
  return first != annotations.end() && first->first.starts_with(kPrefix);
}

const std::string* Find(const Labels& annotations, const std::string& key) {
  const auto found = annotations.find(key);
  return found != annotations.end() ? &found->second : nullptr;
}

std::optional<std::int64_t> ParseRatio(std::string_view text) {
  constexpr double kMostRatio = 1e6;
  if (text.starts_with('+')) text.remove_prefix(1);
  double ratio = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), ratio);
  if (error != std::errc{} || stop != text.data() + text.size() || !std::isfinite(ratio))
    return std::nullopt;
  return std::llround(std::clamp(ratio, 1.0, kMostRatio) * kRatioOne);
}

struct Ratio {
  std::int64_t value = kRatioOne;
  bool misconfigured = false;
};

// The configured ratio, capped by the realtime and the predicted one; 1 if any cannot be read.
Ratio RatioOf(const Node& node, std::string_view resource) {
  const std::string* configured = Find(node.annotations, Key("", resource, "_overcommit_ratio"));
  if (configured == nullptr) return {};
  const std::optional<std::int64_t> parsed = ParseRatio(*configured);
  if (!parsed) return {.misconfigured = true};
  std::int64_t ratio = *parsed;
  for (const std::string_view cap : {"realtime_", "predict_"}) {
    if (const std::string* text = Find(node.annotations, Key(cap, resource, "_overcommit_ratio"))) {
      ratio = std::min(ratio, ParseRatio(*text).value_or(kRatioOne));
    }
  }
  return {ratio};
}

const std::string* OriginalCpu(const Node& node) {
  return Find(node.annotations, Key("original_allocatable_", kCpu));
}

class Pinned final : public DerivedColumn {
 public:
  [[nodiscard]] std::string_view name() const override { return kPinnedColumn; }

  [[nodiscard]] std::int64_t OfPod(const Labels& /*labels*/, const PodSpec& spec) const override {
    // The kubelet pins no core for a pod that is sized as a whole.
    if (spec.containers.empty() || spec.containers.front().limits.empty() ||
        !spec.requests.empty() || !spec.limits.empty() ||
        QosClassOf(spec) != QosClass::kGuaranteed) {
      return 0;
    }
    const auto whole_cores = [](const Container& container) {
      const Quantity cpu = container.limits.find(kCpu)->second;
      return cpu.millis() % 1000 == 0 ? cpu : Quantity();
    };
    Quantity pinned;
    for (const Container& container : spec.containers) pinned += whole_cores(container);
    for (const Container& init : spec.init_containers) pinned = std::max(pinned, whole_cores(init));
    return pinned.millis();
  }
};

class Physical final : public DerivedColumn {
 public:
  [[nodiscard]] std::string_view name() const override { return kPhysicalColumn; }

  [[nodiscard]] std::int64_t OfNode(const Node& node) const override {
    const std::string* original = Annotated(node.annotations) ? OriginalCpu(node) : nullptr;
    if (original == nullptr) return 0;
    const Result<Quantity> cpu = Quantity::Parse(*original);
    return cpu.ok() ? cpu->millis() : 0;
  }
};

class ExtraRatio final : public DerivedColumn {
 public:
  [[nodiscard]] std::string_view name() const override { return kExtraRatioColumn; }

  [[nodiscard]] std::int64_t OfNode(const Node& node) const override {
    return Annotated(node.annotations) ? RatioOf(node, kCpu).value - kRatioOne : 0;
  }
};

class Flags final : public DerivedColumn {
 public:
  [[nodiscard]] std::string_view name() const override { return kFlagsColumn; }

  [[nodiscard]] std::int64_t OfNode(const Node& node) const override {
    if (!Annotated(node.annotations)) return 0;
    std::int64_t flags = 0;
    if (const std::string* original = OriginalCpu(node)) {
      flags |= Quantity::Parse(*original).ok() ? kScaled : kBadOriginal;
    }
    const Ratio memory = RatioOf(node, kMemory);
    if (memory.value > kRatioOne) flags |= kStretchesMemory;
    if (memory.misconfigured || RatioOf(node, kCpu).misconfigured) flags |= kBadRatio;
    return flags;
  }

  [[nodiscard]] std::int64_t OfCustomResource(const CustomNodeResource& resource) const override {
    const auto flag_if = [&](std::string_view manager, std::string_view policy, std::int64_t flag) {
      const std::string* value =
          Find(resource.annotations, Key("overcommit_", manager, "_manager"));
      return value != nullptr && *value == policy ? flag : 0;
    };
    return flag_if(kCpu, "static", kStaticCpuPolicy) |
           flag_if(kMemory, "Static", kStaticMemoryPolicy);
  }
};

}  // namespace

std::int64_t Stretch(std::int64_t amount, std::int64_t ratio) {
  if (std::int64_t product = 0; amount >= 0 && !__builtin_mul_overflow(amount, ratio, &product)) {
    return product / kRatioOne;
  }
  __extension__ using Wide = __int128;
  const Wide product = Wide{amount} * ratio;
  const Wide floor = product / kRatioOne - (product % kRatioOne < 0 ? 1 : 0);
  return static_cast<std::int64_t>(std::clamp<Wide>(floor, -INT64_MAX, INT64_MAX));
}

void AddColumns(CacheOptions& options) {
  options.columns.insert(options.columns.end(),
                         {std::make_shared<Pinned>(), std::make_shared<Physical>(),
                          std::make_shared<ExtraRatio>(), std::make_shared<Flags>()});
}

void ScaleIfUnscaled(Node& node) {
  if (!Annotated(node.annotations)) return;
  for (const std::string_view resource : {kCpu, kMemory}) {
    const std::string original = Key("original_allocatable_", resource);
    const std::int64_t ratio = RatioOf(node, resource).value;
    const auto allocatable = node.allocatable.find(resource);
    if (ratio == kRatioOne || node.annotations.contains(original) ||
        allocatable == node.allocatable.end())
      continue;
    const std::int64_t physical = allocatable->second.AmountOf(resource);
    const std::int64_t scaled = Stretch(physical, ratio);
    node.annotations[original] = std::to_string(physical) + (resource == kCpu ? "m" : "");
    allocatable->second =
        resource == kCpu ? Quantity::FromMillis(scaled) : Quantity::FromUnits(scaled);
  }
}

}  // namespace placement::overcommit
