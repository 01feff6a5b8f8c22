#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "placement/io.hpp"

namespace placement::testing {

// One file, in memory.
inline std::vector<Input> Text(std::string text, std::string name = "in.yaml") {
  return {{.path = std::move(name), .text = std::move(text)}};
}

template <typename T>
std::string ErrorOf(const Result<T>& result) {
  return result.status().ToString();
}

// A new folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] std::string path() const { return path_.string(); }
  // Makes the folders on the way, and returns the file's path.
  std::string Write(const std::string& name, std::string_view text) const;
  [[nodiscard]] std::string Read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace placement::testing
