#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "src/io/tree/tree.hpp"
#include "src/io/tree/value.hpp"

namespace placement::io {

// Parses one text after another in the same memory. For one thread at a time.
class JsonParser {
 public:
  JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;
  ~JsonParser();

  // The one value in `text`, which starts at `first_line`. Valid until the next call.
  // Throws InputError.
  Value Parse(std::string_view text, std::uint32_t first_line);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
  Tree tree_;
};

}  // namespace placement::io
