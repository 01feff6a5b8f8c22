// The parts of the sandbox. Lua raises errors with longjmp, so no function that may raise one holds
// an object with a destructor. Such objects live in the Run, or in a helper that raises nothing.

#pragma once

#include <cstddef>
#include <cstdint>
#include <lua.hpp>
#include <string>
#include "placement/document.hpp"
#include "src/formats/workloads/lua/call.hpp"

namespace placement::io::lua {

// All that one call keeps outside Lua.
struct Run {
  static constexpr std::int64_t kSteps = 5'000'000;
  static constexpr std::size_t kMemory = std::size_t{32} << 20U;
  static constexpr std::size_t kLargestBlock = std::size_t{1} << 20U;

  [[nodiscard]] static Run& Of(lua_State* state) {
    void* run = nullptr;
    lua_getallocf(state, &run);
    return *static_cast<Run*>(run);
  }

  const Call& call;
  Reply reply;
  std::int64_t steps = kSteps;  // What is left. The call has failed once it is negative.
  std::size_t memory = 0;
  std::size_t largest_block = 0;
  bool out_of_memory = false;
  Tree scratch;       // For a value on its way into Lua.
  std::string error;  // Likewise for a message.
};

// values.cpp. Values cross as JSON does.
void Push(lua_State* state, Value value);
// Adds the value at the top of the stack to `tree`. Throws InputError, and raises nothing.
// REQUIRES: ReserveStack has been called.
void Read(lua_State* state, Tree& tree);
void ReserveStack(lua_State* state);

// library.cpp. Fills the globals with all that a script may use.
void OpenLibraries(lua_State* state);
// kube.cpp. Pushes the table of the functions that require("kube") has in C++.
void PushKubeFunctions(lua_State* state);

}  // namespace placement::io::lua
