#pragma once

#include "placement/engine.hpp"
#include "placement/io.hpp"

namespace placement::io {

// The first request that the engine refuses, with where it was read.
Status CheckRequests(const Engine& engine, const LoadedRequests& loaded);

}  // namespace placement::io
