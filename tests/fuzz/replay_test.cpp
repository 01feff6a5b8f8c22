// The fuzzers' seeds and findings, and every small change to a seed, with the build's own compiler.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <string>

#include "fuzz/targets.hpp"
#include "fuzz/trees.hpp"
#include "placement/document.hpp"
#include "placement/io.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using io::Tree;

const std::filesystem::path kSource = PLACEMENT_SOURCE_DIR;

std::string TextOf(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::map<std::string, std::string> SeedsOf(const std::string& target) {
  std::map<std::string, std::string> seeds;
  for (const auto& entry : std::filesystem::directory_iterator(kSource / "fuzz/seeds" / target)) {
    seeds[entry.path().filename()] = TextOf(entry.path());
  }
  REQUIRE_FALSE(seeds.empty());
  return seeds;
}

// Calls visit(documents, root, entry) for each entry below the root of each seed document.
template <typename Visit>
void ForEachEntry(const Visit& visit) {
  std::map<std::string, std::string> seeds = SeedsOf("decoders");
  std::erase_if(seeds, [](const auto& seed) { return !seed.first.ends_with(".yaml"); });
  seeds["complete.yaml"] = TextOf(kSource / "tests/schemas/complete.yaml");
  for (const auto& [name, text] : seeds) {
    const Tree documents = fuzz::ReadDocuments(text);
    REQUIRE(documents.size() > 1);
    for (Tree::Index root = 1; root < documents.size(); root += documents[root].span) {
      for (Tree::Index entry = root + 1; entry < root + documents[root].span; ++entry) {
        CAPTURE(name, documents.PathTo(entry));
        visit(documents, root, entry);
      }
    }
  }
}

std::string RefusalOf(std::string_view kind, const std::string& text) {
  const std::vector<Input> file = {{.path = "in.json", .text = text}};
  if (kind == "EngineConfiguration" || kind == "PriceTable")
    return ReadConfiguration(file).status().ToString();
  if (kind == "PlacementRequest") return ReadRequests(file, {.threads = 1}).status().ToString();
  Cache cache({});
  return LoadFleet(file, cache, {.threads = 1}).status().ToString();
}

// Whether the entry's key is the user's own word, as a label's is.
bool HasFreeKey(const Tree& tree, Tree::Index entry) {
  const std::set<std::string_view> maps = {
      "labels",      "matchLabels", "nodeSelector", "requests",           "limits", "overhead",
      "allocatable", "maximums",    "priorities",   "imageArchitectures", "hourly"};
  Tree::Index parent = entry - 1;
  while (parent + tree[parent].span <= entry) --parent;
  return maps.contains(tree.View(tree[parent].key));
}

TEST_CASE("Every seed and finding of the fuzzers passes", "[fuzz]") {
  const std::map<std::string, void (*)(std::string_view)> targets = {
      {"cel", fuzz::FuzzCel},           {"decoders", fuzz::FuzzDecoders},
      {"quantity", fuzz::FuzzQuantity}, {"selector", fuzz::FuzzSelector},
      {"watch", fuzz::FuzzWatch},       {"yaml", fuzz::FuzzYaml}};
  for (const auto& [target, run] : targets) {
    for (const auto& [name, text] : SeedsOf(target)) {
      CAPTURE(target, name);
      CHECK_NOTHROW(run(text));
    }
  }
}

// GCC 12 can destroy a member twice when a nested aggregate's initializer throws.
TEST_CASE("Any one field may be missing or of the wrong type", "[fuzz]") {
  ForEachEntry([](const Tree& documents, Tree::Index root, Tree::Index entry) {
    const char* wrong = documents[entry].type < io::Type::kArray ? "[[]]" : "\"text\"";
    for (const char* replacement : {wrong, ""}) {
      const std::string text = fuzz::WriteTree(
          documents, root, entry, [&](std::string&, std::string& json) { json = replacement; });
      CHECK_NOTHROW(fuzz::FuzzDecoders(text));
    }
  });
}

TEST_CASE("A misspelt field of our own kinds gets the right name, at any depth", "[io]") {
  int checked = 0;
  ForEachEntry([&](const Tree& documents, Tree::Index root, Tree::Index entry) {
    const io::Value object(documents, root);
    const std::string name(documents.View(documents[entry].key));
    if (object.type() != io::Type::kObject || object["apiVersion"].Text() != "placement/v1") return;
    if (name.empty() || HasFreeKey(documents, entry)) return;
    std::string swapped = name;
    std::swap(swapped[0], swapped[1]);
    for (const std::string& slip : {name + "s", swapped}) {
      const std::string text = fuzz::WriteTree(documents, root, entry,
                                               [&](std::string& key, std::string&) { key = slip; });
      CHECK_THAT(RefusalOf(object["kind"].Text(), text),
                 ContainsSubstring(slip + ": unknown field; did you mean \"" + name + "\"?"));
      ++checked;
    }
  });
  CHECK(checked > 400);
}

}  // namespace
}  // namespace placement::testing
