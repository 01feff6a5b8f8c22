#include "src/formats/text/output_folder.hpp"

#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace placement::io {
namespace {

namespace fs = std::filesystem;

void CheckWritten(const fs::path& path, const std::error_code& error) {
  if (error) throw std::system_error(error, path.string() + ": cannot be written");
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& target) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(target), error);
  CheckWritten(target, error);
  staging_ = resolved / ".unfinished";
  if (fs::exists(resolved, error) && !(fs::is_directory(resolved) && fs::is_empty(resolved))) {
    throw std::runtime_error(target.string() +
                             ": exists and is not an empty folder; remove it, or name another");
  }
  for (fs::path folder = resolved;
       folder.has_relative_path() && !fs::exists(fs::symlink_status(folder, error));
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  if (fs::create_directories(staging_, error)) return;
  RemoveMadeFolders();
  // Without an error, another run has just taken the folder.
  CheckWritten(target, error ? error : std::make_error_code(std::errc::file_exists));
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;  // Nothing more can be done about it.
  fs::remove_all(staging_, ignored);
  RemoveMadeFolders();
}

void OutputFolder::Publish() {
  const std::vector<fs::path> entries(fs::directory_iterator(staging_), {});
  for (const fs::path& entry : entries)
    fs::rename(entry, staging_.parent_path() / entry.filename());
  made_.clear();
}

void OutputFolder::RemoveMadeFolders() const {
  std::error_code ignored;  // One that is not empty is in somebody's use.
  for (const fs::path& folder : made_) fs::remove(folder, ignored);
}

void LineFile::Add(std::string_view line) {
  if (!stream_.is_open()) {
    std::error_code error;
    fs::create_directories(path_.parent_path(), error);
    CheckWritten(path_, error);
    stream_.open(path_, std::ios::binary);
  }
  stream_ << line << '\n';
  Check();
}

void LineFile::Close() {
  if (stream_.is_open()) stream_.close();
  Check();
}

void LineFile::Check() const {
  if (stream_.fail()) CheckWritten(path_, {errno == 0 ? EIO : errno, std::generic_category()});
}

}  // namespace placement::io
