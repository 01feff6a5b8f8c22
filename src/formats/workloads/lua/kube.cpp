#include <fmt/format.h>
#include "src/formats/kinds/encode/writer.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/workloads/lua/state.hpp"

namespace placement::io::lua {

namespace {

// Each of these leaves its result in Run::scratch, or throws InputError.

void KeepJson(Writer written, std::string_view member, Run& run) {
  JsonParser parser;
  parser.Parse(std::move(written).Finish(), 1)[member].CopyTo(run.scratch);
}

Quantity QuantityAt(lua_State* state, int index) {
  if (lua_isnoneornil(state, index)) return {};
  if (lua_type(state, index) != LUA_TSTRING)
    throw InputError(Status::Invalid("", "takes strings, such as \"500m\""));
  const std::string_view text = lua_tostring(state, index);
  const Result<Quantity> amount = text.empty() ? Quantity() : Quantity::Parse(text);
  ThrowIfError(amount.status());
  return *amount;
}

void ResourceAdd(lua_State* state, Run& run) {
  Quantity sum;
  bool is_binary = false;
  for (int i = 1; i <= lua_gettop(state); ++i) {
    sum += QuantityAt(state, i);
    is_binary = is_binary ||
                (!lua_isnil(state, i) && std::string_view(lua_tostring(state, i)).ends_with('i'));
  }
  Writer out;
  out.Object([&] { out.Key("sum").Amount(is_binary ? kMemory : kCpu, sum); });
  KeepJson(std::move(out), "sum", run);
}

void GetResourceQuantity(lua_State* state, Run& run) {
  const Quantity amount = QuantityAt(state, 1);
  const bool is_whole = amount == Quantity::FromUnits(amount.units());
  run.scratch.Add(Type::kNumber, is_whole ? fmt::format("{}", amount.units())
                                          : fmt::format("{}e-3", amount.millis()));
}

void AccuratePodRequirements(lua_State* state, Run& run) {
  if (lua_gettop(state) != 1 || !lua_istable(state, 1))
    throw InputError(Status::Invalid("", "takes one pod template"));
  Tree pod;
  Read(state, pod);
  const PodSpec spec = DecodePodTemplate(Value(pod), "").spec;
  run.reply.templates.push_back(std::move(pod));
  if (EffectiveRequests(spec).empty() && spec.node_selector.empty() &&
      !spec.required_node_affinity && spec.tolerations.empty()) {
    run.scratch.Add(Type::kNull);
    return;
  }
  Writer out;
  out.Object([&] { out.ReplicaRequirements(spec); });
  KeepJson(std::move(out), "replicaRequirements", run);
}

bool Succeeds(void (*work)(lua_State*, Run&), lua_State* state, Run& run) try {
  constexpr std::int64_t kStepsOfCall = 200;
  run.steps -= kStepsOfCall;
  run.scratch.Clear();
  work(state, run);
  return true;
} catch (const InputError& error) {
  run.error = error.status().ToString();
  return false;
}

// Its upvalue is its name.
template <auto kWork>
int Function(lua_State* state) {
  Run& run = Run::Of(state);
  ReserveStack(state);
  if (run.steps < 0 || !Succeeds(kWork, state, run))
    return luaL_error(state, "kube.%s: %s", lua_tostring(state, lua_upvalueindex(1)),
                      run.error.c_str());
  Push(state, Value(run.scratch));
  return 1;
}

}  // namespace

void PushKubeFunctions(lua_State* state) {
  lua_newtable(state);
  for (const luaL_Reg& each :
       {luaL_Reg{"resourceAdd", Function<ResourceAdd>},
        luaL_Reg{"getResourceQuantity", Function<GetResourceQuantity>},
        luaL_Reg{"accuratePodRequirements", Function<AccuratePodRequirements>}}) {
    lua_pushstring(state, each.name);
    lua_pushcclosure(state, each.func, 1);
    lua_setfield(state, -2, each.name);
  }
}

}  // namespace placement::io::lua
