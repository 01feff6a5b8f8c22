#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "placement/engine.hpp"
#include "placement/io.hpp"
#include "src/frontends/cli/command.hpp"
#include "src/frontends/cli/live_source.hpp"

// Reading what a command works on.
namespace placement::cli {

struct SourceOptions {
  std::vector<std::string> fleet;  // Each PATH or NAME=PATH.
  LiveSource live;                 // In place of `fleet`, if given.
  std::vector<std::string> requests;
  std::vector<std::string> config;
  std::string profile = "default";
  int threads = 0;
  Registry registry;
};

struct Workspace {
  Engine engine;
  Snapshot snapshot;
  RequestOptions request_options;
  std::chrono::duration<double> load_time;
};

using MessageSink = std::function<decltype(TellAll)>;

// Reads `config` over the named profile, and tells its warnings.
Result<Configuration> Configure(const SourceOptions& options, const MessageSink& tell = TellAll);

// Reads `fleet`, or `live` as it is now, into the cache, and tells its notes.
Result<LoadedFleet> FillCache(const SourceOptions& options, Cache& cache,
                              const MessageSink& tell = TellAll);

// Makes the engine and loads the fleet. Call it once: the fleet is never freed.
Result<Workspace> OpenWorkspace(const SourceOptions& options);

// Reads `requests`, and fails if there are none or the engine refuses one.
Result<std::vector<Request>> ReadValidRequests(const SourceOptions& options,
                                               const Workspace& workspace);

// Ends standard error with a line of JSON. Percentiles are given if there are `durations`.
void PrintStats(const Workspace& workspace, std::size_t decisions,
                std::chrono::duration<double> decide_time,
                std::vector<std::chrono::nanoseconds> durations = {},
                std::chrono::duration<double> fix_time = {});

}  // namespace placement::cli
