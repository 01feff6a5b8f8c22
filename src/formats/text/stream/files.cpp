#include "src/formats/text/stream/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/text/stream/dumps.hpp"
#include "src/formats/text/stream/text.hpp"

namespace placement::io {
namespace {

namespace fs = std::filesystem;

enum class Format : std::uint8_t { kUnknown, kJson, kYaml };

std::string Lowered(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char each) { return std::tolower(each); });
  return text;
}

Format FormatOfName(const fs::path& path) {
  const std::string extension = Lowered(path.extension().string());
  if (extension == ".json" || extension == ".jsonl" || extension == ".ndjson") return Format::kJson;
  return extension == ".yaml" || extension == ".yml" ? Format::kYaml : Format::kUnknown;
}

bool IsJson(const File& file, std::string_view head) {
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

class FolderReader {
 public:
  explicit FolderReader(Listing& listing) : listing_(listing) {}

  void Add(const fs::path& folder, const std::string& cluster) {
    const Dump found = dump_ == Dump::kNone ? FindDump(folder) : Dump::kNone;
    if (found == Dump::kNone) return AddEntries(folder, cluster);
    dump_ = found;
    top_of_dump_ = folder;
    AddEntries(folder, cluster);
    const std::string note =
        NoteOnDump(std::exchange(dump_, Dump::kNone), folder, std::exchange(skipped_, 0));
    if (!note.empty()) listing_.notes.push_back(note);
  }

 private:
  void AddEntries(const fs::path& folder, const std::string& cluster) {
    const fs::path real = fs::canonical(folder);
    if (std::ranges::find(open_, real) != open_.end()) {
      throw InputError(
          Status::Invalid("",
                          "is a symbolic link to one of its own parent folders; remove the link")
              .In(folder.string()));
    }
    open_.push_back(real);
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
    std::sort(entries.begin(), entries.end());
    for (const fs::directory_entry& entry : entries) AddEntry(entry, cluster);
    open_.pop_back();
  }

  void AddEntry(const fs::directory_entry& entry, const std::string& cluster) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.')) return;
    if (entry.is_directory()) {
      Add(entry.path(), cluster.empty() && dump_ == Dump::kNone ? name : cluster);
    } else if (dump_ != Dump::kNone) {
      if (FormatOfName(name) != Format::kUnknown) AddFileOfDump(entry.path(), cluster);
    } else if (FormatOfName(name) != Format::kUnknown || IsDumpUnderAnyName(entry)) {
      listing_.files.push_back({.path = entry.path().string(), .cluster = cluster});
    } else if (FormatOfName(entry.path().stem()) != Format::kUnknown) {
      // Such as nodes.yaml.txt or pods.json.gz, which may be meant to count.
      listing_.notes.push_back(fmt::format(
          "{} was not read, because its name does not end in .json, .jsonl, .ndjson, .yaml or .yml",
          entry.path().string()));
    }
  }

  void AddFileOfDump(const fs::path& path, const std::string& cluster) {
    if (std::optional<ListType> list = RoleInDump(dump_, path.lexically_relative(top_of_dump_))) {
      listing_.files.push_back(
          {.path = path.string(), .cluster = cluster, .list = *std::move(list)});
    } else {
      ++skipped_;
    }
  }

  // Such as dump.txt. A name like nodes.json.bak is more likely that of an old copy.
  static bool IsDumpUnderAnyName(const fs::directory_entry& entry) {
    return entry.is_regular_file() && FormatOfName(entry.path().stem()) == Format::kUnknown &&
           !entry.path().string().ends_with('~') && IsDumpFile(entry.path());
  }

  Listing& listing_;
  Dump dump_ = Dump::kNone;  // That which is being listed.
  fs::path top_of_dump_;
  std::size_t skipped_ = 0;
  std::vector<fs::path> open_;
};

// A command that fails still leaves the file that its output was sent to, with at most a mark.
bool IsLeftEmpty(const File& file) {
  std::error_code ignored;
  return !file.text && file.path != "-" && fs::file_size(file.path, ignored) <= 3;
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

std::string ReadHead(const ReadBytes& read) {
  std::string head(4096, '\0');
  head.resize(read(head.data(), head.size()));
  return head;
}

}  // namespace

std::string File::Place(std::uint32_t line) const {
  const std::string name = path == "-" ? "<stdin>" : path;
  return line == 0 ? name : fmt::format("{}:{}", name, line);
}

Listing ListFiles(const std::vector<Input>& inputs) {
  Listing listing;
  std::vector<File>& files = listing.files;
  try {
    for (const Input& input : inputs) {
      if (input.text || input.path == "-" || !fs::is_directory(input.path)) {
        files.push_back({.path = input.path, .cluster = input.cluster, .text = input.text});
      } else {
        const std::size_t first = files.size();
        FolderReader(listing).Add(input.path, input.cluster);
        for (std::size_t i = first; i < files.size(); ++i) {
          files[i].cluster_is_folder = input.cluster.empty();
        }
      }
    }
  } catch (const fs::filesystem_error& error) {
    FailToRead(error.code(), error.path1().string());
  }
  for (const File& file : files) {
    if (IsLeftEmpty(file)) listing.notes.push_back(file.path + " is empty");
  }
  return listing;
}

std::unique_ptr<Splitter> Open(const File& file) {
  ReadBytes read = file.text ? ReadText(*file.text, nullptr) : ReadFile(file.path);
  std::string head = ReadHead(read);
  if (IsUtf16(head)) {
    read = FromUtf16(ReadText(std::move(head), std::move(read)));
    head = ReadHead(read);
  }
  CheckIsObjects(head);
  const bool json = IsJson(file, head);
  const bool may_have_logs = StartsLikeDump(head);
  read = ReadText(std::move(head), std::move(read));
  if (may_have_logs) read = WithoutLogs(std::move(read));
  return json ? MakeJsonSplitter(std::move(read)) : MakeYamlSplitter(std::move(read));
}

}  // namespace placement::io
