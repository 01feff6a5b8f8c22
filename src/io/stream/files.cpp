#include "src/io/stream/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "src/io/input_error.hpp"

namespace placement::io {
namespace {

namespace fs = std::filesystem;

enum class Format : std::uint8_t { kUnknown, kJson, kYaml };

Format FormatOfName(const fs::path& path) {
  const fs::path extension = path.extension();
  if (extension == ".json" || extension == ".jsonl" || extension == ".ndjson") return Format::kJson;
  return extension == ".yaml" || extension == ".yml" ? Format::kYaml : Format::kUnknown;
}

bool IsJson(const File& file, std::string_view head) {
  // Of the two parsers, only YAML's reads UTF-16, and a JSON document is also YAML.
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) return false;
  const Format format = FormatOfName(file.path);
  if (format != Format::kUnknown) return format == Format::kJson;
  const std::size_t bracket = head.find_first_of("[{");
  const std::size_t word = head.find_first_not_of("\xEF\xBB\xBF \t\r\n[]{}");
  return bracket < word && (word == std::string_view::npos || head[word] == '"');
}

[[noreturn]] void FailToRead(const std::error_code& error, const std::string& path = "") {
  const Status status = Status::Invalid("", "cannot be read: " + error.message());
  throw InputError(path.empty() ? status : status.In(path));
}

void AddFolder(const fs::path& folder, const std::string& cluster, std::vector<File>& files) {
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.')) continue;
    if (entry.is_directory()) {
      AddFolder(entry.path(), cluster.empty() ? name : cluster, files);
    } else if (FormatOfName(entry.path()) != Format::kUnknown) {
      files.push_back({.path = entry.path().string(), .cluster = cluster});
    }
  }
}

// Hands out `text`, and then what `then` reads.
template <typename Text>
ReadBytes ReadText(Text text, ReadBytes then) {
  return [text = std::move(text), then = std::move(then), at = std::size_t{0}](
             char* buffer, std::size_t size) mutable -> std::size_t {
    if (at == text.size()) return then ? then(buffer, size) : 0;
    const std::size_t copied = text.copy(buffer, size, at);
    at += copied;
    return copied;
  };
}

ReadBytes ReadFile(const std::string& path) {
  std::FILE* opened = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (opened == nullptr) FailToRead({errno, std::generic_category()});
  const std::shared_ptr<std::FILE> stream(opened, [](std::FILE* file) {
    if (file != stdin) static_cast<void>(std::fclose(file));
  });
  return [stream](char* buffer, std::size_t size) -> std::size_t {
    if (std::feof(stream.get()) != 0) return 0;
    const std::size_t count = std::fread(buffer, 1, size, stream.get());
    if (std::ferror(stream.get()) != 0) FailToRead({errno, std::generic_category()});
    return count;
  };
}

}  // namespace

std::string File::Place(std::uint32_t line) const {
  const std::string name = path == "-" ? "<stdin>" : path;
  return line == 0 ? name : fmt::format("{}:{}", name, line);
}

std::vector<File> ListFiles(const std::vector<Input>& inputs) {
  std::vector<File> files;
  try {
    for (const Input& input : inputs) {
      if (input.text || input.path == "-" || !fs::is_directory(input.path)) {
        files.push_back({.path = input.path, .cluster = input.cluster, .text = input.text});
      } else {
        const std::size_t first = files.size();
        AddFolder(input.path, input.cluster, files);
        for (std::size_t i = first; i < files.size(); ++i) {
          files[i].cluster_is_folder = input.cluster.empty();
        }
      }
    }
  } catch (const fs::filesystem_error& error) {
    FailToRead(error.code(), error.path1().string());
  }
  return files;
}

std::unique_ptr<Splitter> Open(const File& file) {
  ReadBytes read = file.text ? ReadText(*file.text, nullptr) : ReadFile(file.path);
  std::string head(4096, '\0');
  head.resize(read(head.data(), head.size()));
  const bool json = IsJson(file, head);
  read = ReadText(std::move(head), std::move(read));
  return json ? MakeJsonSplitter(std::move(read)) : MakeYamlSplitter(std::move(read));
}

}  // namespace placement::io
