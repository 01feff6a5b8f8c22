#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "src/formats/text/object.hpp"
#include "src/formats/text/stream/batch.hpp"
#include "src/formats/text/stream/files.hpp"

namespace placement::io {

struct Position {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
};

// One thread's share of the work. For each batch it gets Clear, a Decode an object, then Commit.
class Sink {
 public:
  virtual ~Sink() = default;

  // These two run alongside other sinks.
  virtual void Clear() = 0;
  virtual void Decode(const Object& object, Position position) = 0;
  // In place of Decode, for a list that has no items.
  virtual void NoteEmptyList(const ListType& /*list*/, Position /*position*/) {}
  // Runs alone, in input order. If an object was refused, it still runs for those before it.
  virtual void Commit() = 0;
};

using BatchSource = std::function<bool(Batch&)>;
using SinkFactory = std::function<std::unique_ptr<Sink>()>;

// Each thread takes a batch, decodes it and commits it in turn, so reading, decoding and committing
// overlap with one batch a thread in memory. Throws the first error in input order.
void ReadObjects(const BatchSource& source, std::span<const File> files, int threads,
                 const SinkFactory& make_sink);
// The same on the content of `files`.
void ReadObjects(std::span<const File> files, int threads, const SinkFactory& make_sink);

}  // namespace placement::io
