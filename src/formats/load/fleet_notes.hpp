#pragma once

#include <string>
#include <vector>

#include "src/formats/load/fleet_sink.hpp"

// What the user is told of a fleet that has been read.
namespace placement::io {

void NoteWhatWasPassedOver(const Tally& tally, std::vector<std::string>& notes);

// The signs that files are incomplete, or are of more clusters than they were taken for.
// REQUIRES: the cache has all of the fleet.
void NoteWhatLooksWrong(const Fleet& fleet, std::vector<std::string>& notes);

}  // namespace placement::io
