// The parts that most programs need: the cache, the engine, the Scheduler and the file formats.
// A plugin also includes the headers of its extension points, from placement/plugin/.

#pragma once

#include "placement/cache.hpp"  // IWYU pragma: export
#include "placement/capacity.hpp"
#include "placement/decision.hpp"     // IWYU pragma: export
#include "placement/engine.hpp"       // IWYU pragma: export
#include "placement/io.hpp"           // IWYU pragma: export
#include "placement/plugin_args.hpp"  // IWYU pragma: export
#include "placement/profile.hpp"      // IWYU pragma: export
#include "placement/registry.hpp"     // IWYU pragma: export
#include "placement/rightsize.hpp"
#include "placement/scheduler.hpp"  // IWYU pragma: export
#include "placement/snapshot.hpp"   // IWYU pragma: export
#include "placement/status.hpp"     // IWYU pragma: export
#include "placement/version.h"      // IWYU pragma: export
