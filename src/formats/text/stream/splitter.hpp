#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "src/formats/text/object.hpp"
#include "src/formats/text/stream/batch.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {

// Cuts a stream into objects, holding one at a time. Arrays and lists at the top are opened.
class Splitter {
 public:
  enum class Step : std::uint8_t {
    kObject,       // One was added to the batch.
    kUntypedItem,  // An item of a list was added, and it has no kind.
    kListBegin,
    kListEnd,
    kEnd,
  };

  virtual ~Splitter() = default;

  // Throws InputError.
  virtual Step Next(Batch& batch) = 0;

  // From kListBegin, what stands before the items. From kListEnd, also what follows them.
  [[nodiscard]] const ListType& list() const { return list_; }

 protected:
  ListType list_;
};

// `read` may return fewer bytes than were asked for, and the result does not depend on how many.
std::unique_ptr<Splitter> MakeJsonSplitter(ReadBytes read);
std::unique_ptr<Splitter> MakeYamlSplitter(ReadBytes read);

}  // namespace placement::io
