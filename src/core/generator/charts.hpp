#pragma once

#include <cstdint>
#include <string>

#include "placement/model/fleet.hpp"
#include "placement/model/request.hpp"
#include "src/core/generator/random.hpp"

// What GeneratorOptions::realistic adds: the labels, images and rules of a fleet that runs Helm
// charts.

namespace placement::generator {

inline constexpr int kMostTeams = 2000;

// Each team has a namespace. REQUIRES: chart >= 0.
[[nodiscard]] std::string TeamOf(std::int64_t chart);
[[nodiscard]] ResourceQuota QuotaOfTeam(const std::string& cluster, int team);

// Brings the node to about 50 labels, 15 of them with values of its own, and gives it 50 images.
void AddNodeDetail(Node& node, Random& random);

// Gives a pod the labels, image and rules of the chart release `name`. Of ten charts, two keep
// their pods on different nodes, four prefer to, and two spread them over zones. REQUIRES: the pod
// has a container.
void DressAsChart(const std::string& name, std::int64_t chart, Labels& labels, PodSpec& spec);

}  // namespace placement::generator
