#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "placement/status.hpp"

namespace placement {

class Plugin;

// Makes a plugin from its entry of Profile::args, which is empty if the profile has none.
using PluginFactory = std::function<Result<std::shared_ptr<const Plugin>>(const std::any& args)>;

// The plugins that a profile can name. The levels are apart because both have a TaintToleration.
struct Registry {
  // Rewriters, cluster filters and scorers, room, selectors, dividers and repairers.
  std::map<std::string, PluginFactory, std::less<>> cluster;
  // Node filters and scorers, reservers, permitters and binders.
  std::map<std::string, PluginFactory, std::less<>> node;
};

// Add your own to the result, or replace some of these by name.
[[nodiscard]] Registry BuiltInPlugins();

}  // namespace placement
