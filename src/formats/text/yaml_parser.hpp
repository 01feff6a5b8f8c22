#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "placement/document.hpp"

namespace placement::io {

// Fills `buffer` with up to `size` bytes and returns how many; 0 at the end.
using ReadBytes = std::function<std::size_t(char* buffer, std::size_t size)>;

// Walks a YAML stream and builds trees of the parts that the caller asks for, with aliases and
// merge keys resolved. Throws InputError.
class YamlParser {
 public:
  explicit YamlParser(ReadBytes read);
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser();

  // Moves to the root of the next document. False if there is none.
  bool NextDocument();
  // Moves to the next item of the sequence that it stands on or in. False if there is none.
  bool NextItem();

  [[nodiscard]] bool OnSequence() const;
  [[nodiscard]] bool OnMapping() const;
  [[nodiscard]] std::uint32_t line() const;

  // Adds the value that it stands on to `tree`.
  void ReadValue(Tree& tree);
  // Adds the remaining members of the mapping that it stands on or in to `tree`, as one object.
  // Stops early, and returns true, on reaching a sequence that is the value of `stop_key`.
  bool ReadMembersUntil(std::string_view stop_key, Tree& tree);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Replaces the content of `tree` with the only document in `text`, which may also be JSON.
void ParseYaml(std::string_view text, Tree& tree);

}  // namespace placement::io
