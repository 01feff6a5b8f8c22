#pragma once

#include <string>

#include "placement/model/fleet.hpp"
#include "src/formats/text/object.hpp"

// How a Cluster of a live control plane is read, where that differs from one in a file.
namespace placement::kube {

// It is not ready until its status says so. Throws InputError.
[[nodiscard]] Cluster DecodeLiveCluster(const io::Object& object);

// Stands in for a Cluster that cannot be decoded. Leaving that out would make it look deleted, and
// its workloads would be taken off it. The stand-in is not ready, so it keeps what it has and gets
// no more, and it has as much of what policies select by as can be read.
[[nodiscard]] Cluster UnreadableCluster(const io::Object& object, const std::string& name,
                                        const Status& why);

}  // namespace placement::kube
