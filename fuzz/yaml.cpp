// From bytes to trees: YAML against JSON of the same tree, and both splitters at any chunking.

#include <fmt/format.h>

#include <memory>
#include <string>

#include "fuzz/pieces.hpp"
#include "fuzz/targets.hpp"
#include "fuzz/trees.hpp"
#include "placement/document.hpp"
#include "src/formats/text/exact_json.hpp"
#include "src/formats/text/stream/splitter.hpp"

namespace placement::fuzz {
namespace {

constexpr std::string_view kRefused = "refused";

// The objects as JSON, a line each.
std::string ObjectsFrom(const std::unique_ptr<io::Splitter>& splitter) try {
  io::Batch batch;
  while (splitter->Next(batch) != io::Splitter::Step::kEnd) {
  }
  io::JsonParser parser;
  std::string objects;
  for (const io::Batch::Item& item : batch.items) {
    const std::string_view json =
        std::string_view(batch.json).substr(item.json_size == 0 ? 0 : item.begin, item.json_size);
    io::Tree tree;
    (json.empty() ? io::Value(batch.trees, item.begin) : parser.Parse(json, 1)).CopyTo(tree);
    objects += WriteTree(tree) + '\n';
  }
  return objects;
} catch (const io::InputError& error) {
  Require(error.status().code() == Status::Code::kInvalid, "a refusal is kInvalid");
  return std::string(kRefused);
}

// YAML allows a key of only 1,024 characters, once quoted and escaped.
bool HasLongKey(const io::Tree& tree) {
  for (io::Tree::Index at = 0; at < tree.size(); ++at) {
    if (tree[at].key.size > 150) return true;
  }
  return false;
}

void CompareWithJson(const io::Tree& documents, io::Tree::Index root) {
  const std::string json = WriteTree(documents, root);
  io::Tree tree;
  io::JsonParser().Parse(json, 1).CopyTo(tree);
  RequireSame(WriteTree(tree), json, "the fast JSON parser gives the same tree");
  io::ParseExactJson(json, 1, tree);
  RequireSame(WriteTree(tree), json, "the exact JSON parser gives the same tree");
  if (HasLongKey(tree)) return;
  io::ParseYaml(json, tree);
  RequireSame(WriteTree(tree), json, "JSON read as YAML gives the same tree");

  // The JSON splitter refuses what is no object at once, where YAML's leaves that to the decoders.
  const std::string objects = ObjectsFrom(io::MakeJsonSplitter(Chunks(json, 64)));
  if (objects == kRefused) return;
  RequireSame(ObjectsFrom(io::MakeYamlSplitter(Chunks(json, 64))), objects,
              "both splitters find the same objects");
}

}  // namespace

void FuzzYaml(std::string_view input) {
  for (const auto make : {io::MakeYamlSplitter, io::MakeJsonSplitter}) {
    RequireSame(ObjectsFrom(make(Chunks(input, 7))), ObjectsFrom(make(Chunks(input, 1U << 20U))),
                "chunks do not change the objects");
  }
  const io::Tree documents = ReadDocuments(input);
  if (documents.size() > 20'000) return;  // Aliases within their limit, and too slow to compare.
  for (io::Tree::Index root = 1; root < documents.size(); root += documents[root].span) {
    CompareWithJson(documents, root);
  }
}

}  // namespace placement::fuzz
