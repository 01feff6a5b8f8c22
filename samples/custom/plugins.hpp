#pragma once

#include "placement/registry.hpp"

void RegisterCarbon(placement::Registry& registry);
void RegisterResidency(placement::Registry& registry);
