#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

// Writing a folder of files, all or nothing. Failures throw std::runtime_error, naming the path.
namespace placement::io {

// Files are written to a hidden folder inside the target, which `--fleet` passes over. Unless they
// are published, they are removed, and so are the folders that were made for them.
class OutputFolder {
 public:
  // `target` must be empty or not exist.
  explicit OutputFolder(const std::filesystem::path& target);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  [[nodiscard]] const std::filesystem::path& staging() const { return staging_; }

  // Moves what is in staging() to the target.
  void Publish();

 private:
  void RemoveMadeFolders() const;

  std::filesystem::path staging_;
  std::vector<std::filesystem::path> made_;  // Innermost first.
};

// A file of lines. It and its folder come to exist with the first one.
class LineFile {
 public:
  explicit LineFile(std::filesystem::path path) : path_(std::move(path)) {}

  void Add(std::string_view line);
  // Without this, a failure to write the last lines goes unseen.
  void Close();

 private:
  void Check() const;

  std::filesystem::path path_;
  std::ofstream stream_;
};

}  // namespace placement::io
