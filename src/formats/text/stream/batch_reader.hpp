#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "src/formats/text/stream/batch.hpp"
#include "src/formats/text/stream/files.hpp"
#include "src/formats/text/stream/splitter.hpp"
#include "src/formats/text/stream/spool.hpp"

namespace placement::io {

// Reads files in order as batches. The items of a list that gives its kind only after them are held
// back until it does, unless they have kinds of their own.
class BatchReader {
 public:
  explicit BatchReader(std::span<const File> files) : files_(files) {}

  // Fills `batch`, which is empty and may stay so. False if the input had already ended.
  // After an InputError, which names the file, `batch` holds objects that precede the fault.
  bool Next(Batch& batch);

 private:
  void Fill(Batch& batch);
  void HoldRestOfList(Batch& batch);

  std::span<const File> files_;
  std::uint32_t file_ = 0;
  std::unique_ptr<Splitter> splitter_;
  bool in_list_ = false;
  bool list_is_empty_ = false;  // So far.
  std::optional<Spool> held_;
};

}  // namespace placement::io
