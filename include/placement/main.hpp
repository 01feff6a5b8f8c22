#pragma once

#include "placement/registry.hpp"

namespace placement {

// The whole of the `placement` command, with `serve` and `controller`, for a program that has
// plugins of its own. Link placement::cli. Returns the exit status. For example:
//
//   int main(int argc, char** argv) {
//     placement::Registry registry = placement::BuiltInPlugins();
//     registry.cluster["Residency"] = placement::FactoryOf<ResidencyFilter>();
//     return placement::Main(argc, argv, registry);
//   }
//
// Call it once, before the program starts any thread: it handles signals, and may end the process.
int Main(int argc, char** argv, const Registry& registry = BuiltInPlugins());

}  // namespace placement
