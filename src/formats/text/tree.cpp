#include "placement/document.hpp"

namespace placement::io {

Tree::Index Tree::AddCopy(const Tree& other, Index root) {
  const Index copy = size();
  for (Index i = root; i < root + other[root].span; ++i) {
    if (i != root) SetKey(other.View(other[i].key));
    Add(other[i].type, other.View(other[i].text));
    entries_.back().span = other[i].span;
  }
  return copy;
}

std::string Tree::PathTo(Index index) const {
  // Moves `at` along its siblings to the one that holds `index`, and counts the steps.
  const auto seek = [&](Index& at) {
    std::size_t position = 0;
    for (; at + entries_[at].span <= index; at += entries_[at].span) ++position;
    return position;
  };
  std::string path;
  Index at = 0;
  seek(at);
  while (at != index) {
    const bool in_array = entries_[at++].type == Type::kArray;
    const std::size_t position = seek(at);
    if (in_array) {
      path.append("[").append(std::to_string(position)).append("]");
    } else {
      path.append(path.empty() ? "" : ".").append(View(entries_[at].key));
    }
  }
  return path;
}

}  // namespace placement::io
