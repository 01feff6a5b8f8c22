#include "src/formats/workloads/lua/call.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include "src/core/model/text.hpp"
#include "src/formats/workloads/lua/state.hpp"

namespace placement::io::lua {

namespace {

constexpr int kInstructionsPerCheck = 100;

void* Allocate(void* context, void* block, std::size_t old_size, std::size_t size) {
  Run& run = *static_cast<Run*>(context);
  if (size > old_size) {
    if (size > Run::kLargestBlock || run.memory + size - old_size > Run::kMemory) {
      run.out_of_memory = true;
      run.steps = -1;
      return nullptr;
    }
    run.steps -= static_cast<std::int64_t>(size / 64);
    run.largest_block = std::max(run.largest_block, size);
  }
  run.memory = run.memory + size - old_size;
  if (size > 0) return std::realloc(block, size);
  std::free(block);
  return nullptr;
}

// One instruction may go over a whole string or table, so it costs more once there is a large one.
void CountSteps(lua_State* state, lua_Debug* /*where*/) {
  Run& run = Run::Of(state);
  run.steps -= kInstructionsPerCheck * static_cast<std::int64_t>(1 + run.largest_block / 1024);
  if (run.steps >= 0) return;
  // From now on every instruction fails, so pcall cannot keep the script going.
  lua_sethook(state, CountSteps, LUA_MASKCOUNT, 1);
  luaL_error(state, "out of steps");
}

void KeepResults(lua_State* state, Run& run) try {
  Tree& tree = run.reply.results;
  const Tree::Index list = tree.Add(Type::kArray);
  for (int i = 0; i < 2; ++i) {
    lua_pushvalue(state, i - 2);
    Read(state, tree);
    lua_pop(state, 1);
  }
  tree.Close(list);
} catch (const InputError& error) {
  run.error = "its result " + error.status().ToString();
}

int LoadAndCall(lua_State* state) {
  Run& run = Run::Of(state);
  const Call& call = run.call;
  OpenLibraries(state);
  // Compiled chunks are not checked by Lua, and can reach any memory.
  if (call.source.starts_with(LUA_SIGNATURE[0])) luaL_error(state, "it is not source text");
  if (luaL_loadbuffer(state, call.source.data(), call.source.size(), "=script") != 0)
    lua_error(state);
  lua_sethook(state, CountSteps, LUA_MASKCOUNT, kInstructionsPerCheck);
  lua_call(state, 0, 0);
  lua_getglobal(state, call.function);
  if (!lua_isfunction(state, -1)) luaL_error(state, "it defines no such function");
  Push(state, call.object);
  if (call.number) lua_pushinteger(state, *call.number);
  lua_call(state, call.number ? 2 : 1, 2);
  ReserveStack(state);
  run.error.clear();
  KeepResults(state, run);
  return 0;
}

}  // namespace

Reply RunScript(const Call& call) {
  constexpr std::size_t kLongestMessage = 300;
  Run run{call};
  const std::unique_ptr<lua_State, decltype(&lua_close)> state(lua_newstate(Allocate, &run),
                                                               lua_close);
  if (state == nullptr) throw std::bad_alloc();
  if (lua_cpcall(state.get(), LoadAndCall, nullptr) != 0)
    run.error = lua_type(state.get(), -1) == LUA_TSTRING ? lua_tostring(state.get(), -1)
                                                         : "it raised an error";
  if (run.steps < 0)
    run.error =
        run.out_of_memory
            ? "it ran out of memory, of which it has 32 MiB, and 1 MiB for one string or table"
            : "it ran out of steps, as an endless loop would";
  if (!run.error.empty()) throw InputError(Status::Invalid("", CutTo(run.error, kLongestMessage)));
  return std::move(run.reply);
}

}  // namespace placement::io::lua
