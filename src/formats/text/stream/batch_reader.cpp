#include "src/formats/text/stream/batch_reader.hpp"

#include <utility>

#include "placement/document.hpp"

namespace placement::io {

using Step = Splitter::Step;

// The splitter hands over only items, and that a list has none is a fact too.
void AddEmptyList(const ListType& list, Batch& batch) {
  Tree& tree = batch.trees;
  const Tree::Index root = tree.Add(Type::kObject);
  tree.SetKey("apiVersion");
  tree.Add(Type::kString, list.api_version);
  tree.SetKey("kind");
  tree.Add(Type::kString, list.kind);
  tree.SetKey("items");
  tree.Add(Type::kArray);
  tree.Close(root);
  batch.items.push_back({.begin = root});
}

bool BatchReader::Next(Batch& batch) {
  if (file_ == files_.size()) return false;
  try {
    if (held_ && held_->Pop(batch)) {
      batch.list = splitter_->list();
    } else {
      held_.reset();
      Fill(batch);
    }
  } catch (const InputError& error) {
    throw InputError(error.status().In(files_[file_].Place(error.line())));
  }
  return true;
}

void BatchReader::Fill(Batch& batch) {
  if (!splitter_) splitter_ = Open(files_[file_]);
  batch.file = file_;
  if (in_list_) batch.list = splitter_->list();
  while (!batch.full()) {
    const Step step = splitter_->Next(batch);
    if (std::exchange(list_is_empty_, step == Step::kListBegin) && step == Step::kListEnd)
      AddEmptyList(splitter_->list(), batch);
    if (step == Step::kUntypedItem && !batch.list.known()) return HoldRestOfList(batch);
    if (step == Step::kObject || step == Step::kUntypedItem) continue;
    in_list_ = step == Step::kListBegin;
    if (step == Step::kEnd) {
      splitter_.reset();
      ++file_;
    }
    return;
  }
}

void BatchReader::HoldRestOfList(Batch& batch) {
  Batch part = std::exchange(batch, {});
  Spool& held = held_.emplace();
  while (splitter_->Next(part) != Step::kListEnd) {
    if (!part.full()) continue;
    held.Push(part);
    part.Clear();
  }
  held.Push(part);
  in_list_ = false;
}

}  // namespace placement::io
