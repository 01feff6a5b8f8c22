#include <algorithm>
#include <array>

#include "builtin.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {
namespace {

constexpr std::int64_t kLeastBytes = std::int64_t{23} << 20;
constexpr std::int64_t kMostBytesEach = std::int64_t{1000} << 20;

std::string WithTag(const std::string& image) {
  const std::size_t last = image.find_last_of(":/");
  return last != std::string::npos && image[last] == ':' ? image : image + ":latest";
}

// Prefers nodes that have the pod's images, the more so the more nodes have them, which keeps all
// replicas from piling onto the one node that pulled first.
class ImageLocality final : public NodeScorer {
 public:
  Plan PreScoreCluster(NodeCycle& cycle) const override {
    const ClusterView& cluster = cycle.cluster;
    const PodSpec& spec = cycle.replica.pod->spec;
    if (!cluster.may_have_images()) return {.same_for_all = 0};

    Images images{.most = kMostBytesEach *
                          (std::ssize(spec.containers) + std::ssize(spec.init_containers))};
    for (const auto* containers : {&spec.containers, &spec.init_containers}) {
      for (const Container& container : *containers) {
        Symbol name = cycle.interner.Intern(WithTag(container.image));
        std::size_t holders = 0;
        for (std::size_t index = 0; index < cluster.block_count(); ++index) {
          holders += cluster.block(index).images().RowsWithKey(name).count();
        }
        if (holders == 0) continue;
        images.spread.emplace_back(std::move(name), static_cast<double>(holders) /
                                                        static_cast<double>(cluster.node_count()));
      }
    }
    if (images.spread.empty()) return {.same_for_all = 0};
    cycle.state.Put(std::move(images));
    return {};
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    const auto& images = cycle.state.Get<Images>();
    const auto most = static_cast<double>(images.most);
    std::array<std::int64_t, kBlockRows> bytes;  // NOLINT(*-member-init): set for `with_any`.
    RowMask with_any;
    for (const auto& image : images.spread) {
      nodes.images().ForEach(image.first, [&](const ImageEntry& entry, const RowMask& holders) {
        const auto worth = static_cast<std::int64_t>(
            std::min(static_cast<double>(entry.size_bytes) * image.second, most));
        (holders & rows).ForEach([&](std::size_t row) {
          bytes[row] = std::min((with_any.Test(row) ? bytes[row] : 0) + worth, images.most);
          with_any.Set(row);
        });
      });
    }
    scores.fill(0);
    with_any.ForEach([&](std::size_t row) {
      scores[row] =
          static_cast<std::int32_t>(kMaxScore * (std::max(bytes[row], kLeastBytes) - kLeastBytes) /
                                    (images.most - kLeastBytes));
    });
  }

 private:
  struct Images {
    std::int64_t most = 0;
    std::vector<std::pair<Symbol, double>> spread;  // With the share of nodes that have it.
  };
};

}  // namespace

void RegisterImageLocality(Registry& registry) {
  registry.node["ImageLocality"] = FactoryOf<ImageLocality>();
}

}  // namespace placement
