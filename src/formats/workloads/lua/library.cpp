#include <algorithm>
#include <string_view>
#include "src/formats/workloads/lua/patterns.hpp"
#include "src/formats/workloads/lua/state.hpp"

namespace placement::io::lua {

namespace {

// Cuts Lua's libraries down to what Karmada offers. It also replaces the functions whose results
// could differ between two runs, and those that could work without being counted.
constexpr std::string_view kPrelude = R"lua(
local find, kube = ...
local pcall, error, type, pairs, ipairs = pcall, error, type, pairs, ipairs

local function forbid(library, names)
  for _, name in ipairs(names) do
    library[name] = function() error(name .. " is not available to scripts", 2) end
  end
end
forbid(_G, {"load", "loadstring", "loadfile", "dofile", "module", "newproxy", "collectgarbage", "gcinfo",
            "getfenv", "setfenv", "getmetatable", "setmetatable", "rawget", "rawset", "rawequal"})
forbid(string, {"gsub", "rep", "dump", "gfind"})
forbid(math, {"random", "randomseed"})
coroutine = nil
function print() end

local show = tostring
function tostring(value)
  local kind = type(value)
  return (kind == "table" or kind == "function") and kind or show(value)
end

local time, date = os.time, os.date
os = {
  time = function(at) return at and time(at) - time{year = 1970, month = 1, day = 2, hour = 0} + 86400 or 0 end,
  date = function(form, at)
    form = form or "%c"
    return date(form:sub(1, 1) == "!" and form or "!" .. form, at or 0)
  end,
}

-- Lua counts no steps in the handler of an error that the counter has raised.
function xpcall(call, handler)
  local function finish(ok, ...) if ok then return true, ... end return false, (handler((...))) end
  return finish(pcall(call))
end

local sort, sub = table.sort, string.sub
function table.sort(list, less) return sort(list, less or function(a, b) return a < b end) end

local function captures(text, first, last, ...)
  if first == nil then return nil end
  if ... == nil then return sub(text, first, last) end
  return ...
end
string.find = find
function string.match(text, pattern, from) return captures(text, find(text, pattern, from)) end
function string.gmatch(text, pattern)
  local from, size = 1, #sub(text, 1)
  if sub(pattern, 1, 1) == "^" then pattern = "%" .. pattern end
  local function advance(first, last, ...)
    from = first == nil and size + 2 or last < first and first + 1 or last + 1
    return captures(text, first, last, ...)
  end
  return function() if from <= size + 1 then return advance(find(text, pattern, from)) end end
end

function kube.getPodDependencies(template, namespace)
  local kinds = {configMap = "ConfigMap", configMapRef = "ConfigMap", configMapKeyRef = "ConfigMap",
                 secret = "Secret", secretRef = "Secret", secretKeyRef = "Secret",
                 persistentVolumeClaim = "PersistentVolumeClaim"}
  local spec, found, seen = template.spec or {}, {}, {ServiceAccountdefault = true}
  local function add(kind, name)
    if not name or seen[kind .. name] then return end
    seen[kind .. name] = true
    found[#found + 1] = {apiVersion = "v1", kind = kind, namespace = namespace or "default", name = name}
  end
  local function walk(value)
    for key, part in pairs(value) do
      if type(part) == "table" then
        if kinds[key] then add(kinds[key], part.name or part.secretName or part.claimName) end
        walk(part)
      end
    end
  end
  walk(spec)
  for _, secret in ipairs(spec.imagePullSecrets or {}) do add("Secret", secret.name) end
  add("ServiceAccount", spec.serviceAccountName)
  return found
end

local modules = {kube = kube, string = string, table = table, math = math, os = os}
function require(name) return modules[name] or error("there is no module " .. tostring(name), 2) end
)lua";

std::string_view StringArgument(lua_State* state, int index) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(state, index, &size);
  return {text, size};
}

// string.find
int Find(lua_State* state) {
  const std::string_view text = StringArgument(state, 1);
  const std::string_view pattern = StringArgument(state, 2);
  const lua_Integer given = luaL_optinteger(state, 3, 1);
  const auto from = std::clamp<lua_Integer>(given < 0 ? given + std::ssize(text) : given - 1, 0,
                                            std::ssize(text));
  const bool plain =
      lua_toboolean(state, 4) != 0 || pattern.find_first_of("^$*+?.([%-") == std::string_view::npos;
  std::int64_t& steps = Run::Of(state).steps;
  const PatternMatch match =
      FindPattern(text, static_cast<std::size_t>(from), pattern, plain, steps);
  if (steps < 0) return luaL_error(state, "out of steps");
  if (match.error != nullptr) return luaL_error(state, "%s", match.error);
  if (!match.found) {
    lua_pushnil(state);
    return 1;
  }
  const int results = 2 + static_cast<int>(match.capture_count);
  luaL_checkstack(state, results, "too many captures");
  lua_pushinteger(state, static_cast<lua_Integer>(match.whole.begin + 1));
  lua_pushinteger(state, static_cast<lua_Integer>(match.whole.end));
  for (std::size_t i = 0; i < match.capture_count; ++i) {
    const auto& [begin, end, is_position] = match.captures[i];
    is_position ? lua_pushinteger(state, static_cast<lua_Integer>(begin + 1))
                : lua_pushlstring(state, text.data() + begin, end - begin);
  }
  return results;
}

}  // namespace

void OpenLibraries(lua_State* state) {
  for (const lua_CFunction open :
       {luaopen_base, luaopen_table, luaopen_string, luaopen_math, luaopen_os}) {
    lua_pushcfunction(state, open);
    lua_call(state, 0, 0);
  }
  if (luaL_loadbuffer(state, kPrelude.data(), kPrelude.size(), "=library") != 0) lua_error(state);
  lua_pushcfunction(state, Find);
  PushKubeFunctions(state);
  lua_call(state, 2, 0);
}

}  // namespace placement::io::lua
