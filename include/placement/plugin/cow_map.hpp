#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "placement/plugin/cow.hpp"

namespace placement {

// Mixes `value` into the hash `seed`.
constexpr std::size_t HashCombine(std::size_t seed, std::size_t value) {
  const std::size_t mixed = (seed ^ value) * 0x9E3779B97F4A7C15U;
  return mixed ^ (mixed >> 29U);
}

// A hash function for keys that have a hash() method.
struct MemberHash {
  template <typename Key>
  std::size_t operator()(const Key& key) const {
    return key.hash();
  }
};

// A hash trie whose copies share structure: a write copies one path of small nodes.
template <typename Key, typename Value, typename Hash = MemberHash>
class CowMap {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] const Value* Find(const Key& key) const {
    const std::size_t hash = HashOf(key);
    const Node* node = root_.get();
    for (std::size_t depth = 0; node != nullptr && node->split; ++depth) {
      node = node->children[Branch(hash, depth)].get();
    }
    if (node == nullptr) return nullptr;
    for (const Entry& entry : node->entries) {
      if (entry.hash == hash && entry.key == key) return &entry.value;
    }
    return nullptr;
  }

  // The key's value for writing, which is made if there is none. Valid until the next write.
  Value& Write(const Key& key) {
    const std::size_t hash = HashOf(key);
    Node* node = &root_.Write();
    for (std::size_t depth = 0;; ++depth) {
      if (!node->split) {
        for (Entry& entry : node->entries) {
          if (entry.hash == hash && entry.key == key) return entry.value;
        }
        if (node->entries.size() < kLeafSize || depth == kMaxDepth) break;
        Split(*node, depth);
      }
      node = &node->children[Branch(hash, depth)].Write();
    }
    ++size_;
    return node->entries.emplace_back(Entry{hash, key, Value{}}).value;
  }

  void Erase(const Key& key) {
    if (Find(key) == nullptr) return;
    EraseBelow(root_, key, HashOf(key), 0);
    --size_;
  }

  // Calls visit(key, value) in an arbitrary order.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    VisitBelow(root_, visit);
  }

 private:
  static constexpr std::size_t kBranchBits = 4;
  static constexpr std::size_t kBranches = std::size_t{1} << kBranchBits;
  static constexpr std::size_t kMaxDepth = 64 / kBranchBits;
  static constexpr std::size_t kLeafSize = 16;

  struct Entry {
    std::size_t hash;
    Key key;
    Value value;
  };
  struct Node {
    bool split = false;  // It has children rather than entries.
    std::vector<Entry> entries;
    std::array<Cow<Node>, kBranches> children;
  };

  static std::size_t HashOf(const Key& key) { return HashCombine(0, Hash{}(key)); }
  static std::size_t Branch(std::size_t hash, std::size_t depth) {
    return (hash >> (depth * kBranchBits)) % kBranches;
  }

  static void Split(Node& node, std::size_t depth) {
    for (Entry& entry : std::exchange(node.entries, {})) {
      node.children[Branch(entry.hash, depth)].Write().entries.push_back(std::move(entry));
    }
    node.split = true;
  }

  static void EraseBelow(Cow<Node>& link, const Key& key, std::size_t hash, std::size_t depth) {
    Node& node = link.Write();
    if (node.split) {
      EraseBelow(node.children[Branch(hash, depth)], key, hash, depth + 1);
    } else {
      node.entries.erase(std::ranges::find_if(node.entries, [&](const Entry& entry) {
        return entry.hash == hash && entry.key == key;
      }));
    }
    const auto used = [](const Cow<Node>& child) { return static_cast<bool>(child); };
    if (node.entries.empty() && std::ranges::none_of(node.children, used)) link = {};
  }

  template <typename Visit>
  static void VisitBelow(const Cow<Node>& node, const Visit& visit) {
    if (!node) return;
    for (const Entry& entry : node->entries) visit(entry.key, entry.value);
    for (const Cow<Node>& child : node->children) VisitBelow(child, visit);
  }

  Cow<Node> root_;
  std::size_t size_ = 0;
};

}  // namespace placement
