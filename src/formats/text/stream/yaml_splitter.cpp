#include <utility>

#include "placement/document.hpp"
#include "src/formats/text/stream/splitter.hpp"

namespace placement::io {
namespace {

class YamlSplitter final : public Splitter {
 public:
  explicit YamlSplitter(ReadBytes read) : parser_(std::move(read)) {}

  Step Next(Batch& batch) override {
    while (true) {
      tree_.Clear();
      if (inside_ != Inside::kNothing) {
        if (parser_.NextItem()) return ReadItem(batch);
        if (std::exchange(inside_, Inside::kNothing) == Inside::kList) return EndList();
      }
      if (!parser_.NextDocument()) return Step::kEnd;
      const std::uint32_t line = parser_.line();
      if (parser_.OnSequence()) {
        inside_ = Inside::kArray;
        continue;
      }
      if (!parser_.OnMapping()) {
        parser_.ReadValue(tree_);
        if (!Value(tree_).present()) continue;  // An empty document.
      } else if (parser_.ReadMembersUntil("items", tree_)) {
        inside_ = Inside::kList;
        list_ = {};
        list_.Learn(Value(tree_));
        return Step::kListBegin;
      }
      Emit(line, batch);
      return Step::kObject;
    }
  }

 private:
  enum class Inside : std::uint8_t { kNothing, kArray, kList };

  void Emit(std::uint32_t line, Batch& batch) const {
    batch.items.push_back({.line = line, .begin = batch.trees.AddCopy(tree_, 0)});
  }

  Step ReadItem(Batch& batch) {
    const std::uint32_t line = parser_.line();
    parser_.ReadValue(tree_);
    Emit(line, batch);
    const Value item(tree_);
    const bool untyped = item.type() == Type::kObject && item["kind"].empty();
    return inside_ == Inside::kList && untyped ? Step::kUntypedItem : Step::kObject;
  }

  Step EndList() {
    if (parser_.ReadMembersUntil("items", tree_)) {
      throw InputError(parser_.line(), "items is given twice; put a line with --- between lists");
    }
    list_.Learn(Value(tree_));
    return Step::kListEnd;
  }

  YamlParser parser_;
  Tree tree_;
  Inside inside_ = Inside::kNothing;
};

}  // namespace

std::unique_ptr<Splitter> MakeYamlSplitter(ReadBytes read) {
  return std::make_unique<YamlSplitter>(std::move(read));
}

}  // namespace placement::io
