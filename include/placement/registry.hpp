#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include <vector>
#include "placement/cache.hpp"
#include "placement/status.hpp"

namespace placement {

class Plugin;
namespace io {
class Value;
}  // namespace io

// Makes a plugin from its entry of Profile::args, which is empty if the profile has none.
using PluginFactory = std::function<Result<std::shared_ptr<const Plugin>>(const std::any& args)>;

// The plugins that a profile can name, and other extensions of the engine. Cluster plugins and node
// plugins are in separate maps because a name, such as TaintToleration, can occur in both.
struct Registry {
  // Rewriters of requests and of pods, cluster filters and scorers, room estimators, selectors,
  // dividers and repairers.
  std::map<std::string, PluginFactory, std::less<>> cluster;
  // Node filters and scorers, reservers, permitters and binders.
  std::map<std::string, PluginFactory, std::less<>> node;
  // By plugin name: turns the `args` of a configuration file into what the plugin's factory takes.
  // A decoder reads them as placement/document.hpp shows.
  std::map<std::string, std::function<std::any(const io::Value& args)>, std::less<>> arguments;
  // Kinds of your own, which are then loaded, watched and exported as the built-in ones are.
  std::vector<KindDefinition> kinds;
  // Plugins see every annotation of a cluster or a workload, but annotations can hold secrets. So
  // an export keeps only those whose keys start with one of these, such as "example.com/".
  std::vector<std::string> exported_annotations;
  // How to count the pods of your own workload kinds. These take precedence over interpreter
  // scripts and over the built-in kinds.
  std::vector<WorkloadDescription> workload_kinds;
  // Prices for the nodes and node groups that have no price of their own.
  std::vector<PriceTable> price_tables;
};

// Returns a registry of the built-in plugins. Add your own to it, or replace some by name.
[[nodiscard]] Registry BuiltInPlugins();

}  // namespace placement
