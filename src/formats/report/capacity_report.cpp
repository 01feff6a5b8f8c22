#include <fmt/format.h>

#include <algorithm>

#include "placement/report.hpp"
#include "src/formats/report/phrases.hpp"
#include "src/formats/report/sheet.hpp"

namespace placement::io {
namespace {

void AddCapacity(const Capacity& capacity, Table& table) {
  constexpr std::size_t kMostListed = 20;
  const std::string name =
      capacity.workloads.size() > 1
          ? fmt::format("{} and {} more", Describe(capacity.request), capacity.workloads.size() - 1)
          : Describe(capacity.request);
  table.AddRow({name, "(all)", std::to_string(capacity.fits)},
               capacity.max_replicas == 0
                   ? ""
                   : fmt::format("its autoscaler's maximum of {} {}", capacity.max_replicas,
                                 capacity.max_replicas_fit ? "fits" : "does not fit"));
  std::vector<ClusterCapacity> clusters = capacity.clusters;
  std::ranges::stable_sort(clusters, std::greater<>(), &ClusterCapacity::fits);
  for (const auto& [cluster, fits, basis, limit] :
       std::span(clusters).first(std::min(clusters.size(), kMostListed))) {
    table.AddRow({"", cluster, std::to_string(fits), std::string(ToString(basis)),
                  limit.detail.empty() ? limit.cause : limit.cause + ": " + limit.detail});
  }
  if (clusters.size() > kMostListed) {
    table.AddRow({""}, fmt::format("and {}; -o json lists all",
                                   Count(clusters.size() - kMostListed, "more cluster")));
  }
  for (const std::string& remark :
       RemarksOf({.warnings = capacity.warnings, .unchecked = capacity.unchecked}))
    table.AddRow({""}, remark);
}

std::string SummarizeCapacity(std::span<const Capacity> capacities) {
  if (capacities.size() > 1)
    return "Each workload is counted as if the others took no room; --together counts all at once.";
  const Capacity& only = capacities.front();
  const std::string_view unit = only.workloads.empty() ? (only.fits == 1 ? "replica" : "replicas")
                                : only.fits == 1       ? "copy of everything"
                                                       : "copies of everything";
  return fmt::format("The present nodes take {} more {}.", only.fits, unit);
}

}  // namespace

std::string Report(std::span<const Capacity> capacities, Markup markup) {
  if (capacities.empty()) return "";
  Table table({{"WORKLOAD"}, {"CLUSTER"}, {"FITS", true}, {"BASIS"}, {"LIMITED BY"}});
  for (const Capacity& each : capacities) AddCapacity(each, table);
  Sheet sheet(markup);
  sheet.Add(table);
  return std::move(sheet).Finish(SummarizeCapacity(capacities));
}

}  // namespace placement::io
