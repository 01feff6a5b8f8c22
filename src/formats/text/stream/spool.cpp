#include "src/formats/text/stream/spool.hpp"

#include <cerrno>
#include <system_error>
#include <type_traits>
#include <utility>

#include "placement/document.hpp"

namespace placement::io {
namespace {

constexpr std::size_t kMemoryBytes = std::size_t{16} << 20;

void Expect(bool succeeded) {
  if (succeeded) return;
  throw InputError(Status::Invalid(
      "", "cannot keep objects in a temporary file: " + std::generic_category().message(errno)));
}

}  // namespace

void Spool::Closer::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

// Lays out a batch for writing and for reading alike. `move` takes an address and a size.
template <typename AnyBatch, typename Move>
void Spool::Transfer(AnyBatch& batch, const Move& move) {
  const auto sequence = [&](auto& elements) {
    std::size_t size = elements.size();
    move(&size, sizeof size);
    if constexpr (!std::is_const_v<AnyBatch>) elements.resize(size);
    if (size > 0) move(elements.data(), size * sizeof elements[0]);
  };
  move(&batch.file, sizeof batch.file);
  sequence(batch.items);
  sequence(batch.json);
  sequence(batch.trees.entries_);
  sequence(batch.trees.text_);
  move(&batch.trees.text_size_, sizeof batch.trees.text_size_);
}

void Spool::Push(const Batch& batch) {
  pushed_bytes_ += batch.bytes();
  if (pushed_bytes_ <= kMemoryBytes) {
    in_memory_.push_back(batch);
    return;
  }
  if (!file_) file_.reset(std::tmpfile());
  Expect(file_ != nullptr);
  Transfer(batch, [&](const void* data, std::size_t size) {
    Expect(std::fwrite(data, size, 1, file_.get()) == 1);
  });
  ++in_file_;
}

bool Spool::Pop(Batch& batch) {
  if (!in_memory_.empty()) {
    batch = std::move(in_memory_.front());
    in_memory_.pop_front();
    return true;
  }
  if (in_file_ == 0) return false;
  if (!std::exchange(rewound_, true)) Expect(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  Transfer(batch, [&](void* data, std::size_t size) {
    Expect(std::fread(data, size, 1, file_.get()) == 1);
  });
  --in_file_;
  return true;
}

}  // namespace placement::io
