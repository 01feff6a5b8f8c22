#pragma once

#include <cstddef>
#include <cstdio>
#include <deque>
#include <memory>

#include "src/formats/text/stream/batch.hpp"

namespace placement::io {

// A queue of batches that cannot be decoded until more of the input is known. All but the first few
// megabytes wait in a temporary file, since standard input cannot be read twice.
// REQUIRES: no Push after the first Pop.
class Spool {
 public:
  // Keeps all of `batch` but its list's type.
  void Push(const Batch& batch);
  // False if none is left.
  bool Pop(Batch& batch);

 private:
  struct Closer {
    void operator()(std::FILE* file) const;
  };

  template <typename AnyBatch, typename Move>
  static void Transfer(AnyBatch& batch, const Move& move);

  std::deque<Batch> in_memory_;
  std::size_t pushed_bytes_ = 0;
  std::unique_ptr<std::FILE, Closer> file_;
  std::size_t in_file_ = 0;
  bool rewound_ = false;
};

}  // namespace placement::io
