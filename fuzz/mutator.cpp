// Nearly every change to a document's bytes is a syntax error, which no decoder gets to see. So
// three mutations in four change one entry of its tree.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>

#include "fuzz/trees.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace placement::fuzz {
namespace {

constexpr std::array kEdges = {"null",       "[]",          "{}",
                               "\"\"",       "true",        "0",
                               "1",          "-1",          "100",
                               "0.5",        "1e308",       "100000000",
                               "2147483647", "-2147483648", "9223372036854775807",
                               "\"7Ei\"",    "\"1m\"",      "\"9223372036854775807m\""};

std::string MutateText(std::string text) {
  const std::size_t size = text.size();
  text.resize(size + 32);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

// Empty if `text` has no entry to change.
std::string MutateTree(std::string_view text, std::minstd_rand& random) {
  const io::Tree tree = ReadDocuments(text);
  // Once mutated, the documents are the items of one array.
  const io::Tree::Index root = tree.size() > 1 && tree[1].type == io::Type::kArray ? 1 : 0;
  const io::Tree::Index entries = tree[root].span - 1;
  if (entries == 0 || entries > 5'000) return "";
  const auto any = [&] { return root + 1 + static_cast<io::Tree::Index>(random() % entries); };
  const io::Tree::Index edited = any();
  return WriteTree(tree, root, edited, [&](std::string& key, std::string& json) {
    switch (random() % 8) {
      case 0:
        json.clear();
        break;
      case 1:
        json = WriteTree(tree, any());
        break;
      case 2:
        key = MutateText(key);
        break;
      case 3:
        json += (key.empty() ? "," : ",\"" + MutateText(key) + "\": ") + json;
        break;
      case 4:
        json = '"' + MutateText(std::string(tree.View(tree[edited].text))) + '"';
        break;
      default:
        json = kEdges[random() % kEdges.size()];
    }
  });
}

}  // namespace
}  // namespace placement::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  char* const text = reinterpret_cast<char*>(data);
  if (random() % 4 != 0) {
    const std::string mutated = placement::fuzz::MutateTree({text, size}, random);
    if (!mutated.empty() && mutated.size() <= most) return mutated.copy(text, most);
  }
  return LLVMFuzzerMutate(data, size, most);
}
