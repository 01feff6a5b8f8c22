#include <fmt/format.h>
#include <charconv>
#include <cmath>
#include <utility>
#include "src/formats/workloads/lua/state.hpp"

namespace placement::io::lua {

namespace {

constexpr int kDeepest = 100;
constexpr std::size_t kLargestTree = std::size_t{8} << 20U;

// Lua has one empty table for {} and [], and scripts use it for "nothing" too. So the registry
// remembers the type of each table that was empty in the input, and any other reads as null.
void MarkIfEmpty(lua_State* state, Value value) {
  if (!value.empty()) return;
  lua_pushvalue(state, -1);
  lua_pushinteger(state, static_cast<lua_Integer>(value.type()));
  lua_rawset(state, LUA_REGISTRYINDEX);
}

Type TypeOfTable(lua_State* state) {
  if (lua_objlen(state, -1) > 0) return Type::kArray;
  lua_pushnil(state);
  if (lua_next(state, -2) != 0) {
    lua_pop(state, 2);
    return Type::kObject;
  }
  lua_pushvalue(state, -1);
  lua_rawget(state, LUA_REGISTRYINDEX);
  const auto type = static_cast<Type>(lua_tointeger(state, -1));
  lua_pop(state, 1);
  return type;
}

[[noreturn]] void Refuse(std::string why) { throw InputError(Status::Invalid("", std::move(why))); }

std::string_view StringAt(lua_State* state, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(state, index, &size);
  return {text, size};
}

void ReadValue(lua_State* state, int depth, Tree& tree);

void ReadTable(lua_State* state, int depth, Tree& tree) {
  const Type type = TypeOfTable(state);
  const Tree::Index table = tree.Add(type);
  if (type == Type::kArray) {
    for (int i = 1; std::cmp_less_equal(i, lua_objlen(state, -1)); ++i) {
      lua_rawgeti(state, -1, i);
      ReadValue(state, depth + 1, tree);
      lua_pop(state, 1);
    }
  } else {
    for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1)) {
      if (lua_type(state, -2) != LUA_TSTRING)
        Refuse("has a table that is neither a list nor an object");
      tree.SetKey(StringAt(state, -2));
      ReadValue(state, depth + 1, tree);
    }
  }
  tree.Close(table);
}

void ReadValue(lua_State* state, int depth, Tree& tree) {
  if (depth > kDeepest || tree.bytes() > kLargestTree) Refuse("is too large, or contains itself");
  switch (lua_type(state, -1)) {
    case LUA_TNIL:
      tree.Add(Type::kNull);
      return;
    case LUA_TBOOLEAN:
      lua_toboolean(state, -1) != 0 ? tree.Add(Type::kTrue, "true")
                                    : tree.Add(Type::kFalse, "false");
      return;
    case LUA_TNUMBER:
      if (!std::isfinite(lua_tonumber(state, -1))) Refuse("has a number that is not finite");
      tree.Add(Type::kNumber, fmt::format("{}", lua_tonumber(state, -1)));
      return;
    case LUA_TSTRING:
      tree.Add(Type::kString, StringAt(state, -1));
      return;
    case LUA_TTABLE:
      return ReadTable(state, depth, tree);
    default:
      Refuse("has a function in it");
  }
}

void PushScalar(lua_State* state, Value value) {
  const std::string_view text = value.Text();
  double number = 0;
  if (!value.present()) {
    lua_pushnil(state);
  } else if (value.type() == Type::kTrue || value.type() == Type::kFalse) {
    lua_pushboolean(state, value.type() == Type::kTrue ? 1 : 0);
  } else if (value.type() == Type::kNumber &&
             std::from_chars(text.data(), text.data() + text.size(), number).ptr ==
                 text.data() + text.size()) {
    lua_pushnumber(state, number);
  } else {
    lua_pushlstring(state, text.data(), text.size());
  }
}

}  // namespace

void Push(lua_State* state, Value value) {
  luaL_checkstack(state, 4, "the object is too deep");
  if (value.type() < Type::kArray) return PushScalar(state, value);
  lua_newtable(state);
  MarkIfEmpty(state, value);
  const bool is_list = value.type() == Type::kArray;
  lua_Integer position = 0;
  for (const Value child : is_list ? value.Items() : value.Members()) {
    is_list ? lua_pushinteger(state, ++position)
            : lua_pushlstring(state, child.key().data(), child.key().size());
    Push(state, child);
    lua_rawset(state, -3);
  }
}

void Read(lua_State* state, Tree& tree) {
  // Charged even if the value is refused, since a script may catch that and try again.
  constexpr std::int64_t kBytesPerStep = 4;
  std::int64_t& steps = Run::Of(state).steps;
  constexpr auto kDeposit = static_cast<std::int64_t>(kLargestTree) / kBytesPerStep;
  steps -= kDeposit;
  ReadValue(state, 0, tree);
  steps += kDeposit - static_cast<std::int64_t>(tree.bytes()) / kBytesPerStep;
}

void ReserveStack(lua_State* state) { luaL_checkstack(state, 2 * kDeepest + 8, "too many values"); }

}  // namespace placement::io::lua
