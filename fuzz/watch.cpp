// What a Reflector does with a server's bytes. An input is a page of a list, a NUL, and the stream
// of a watch.

#include <fmt/format.h>

#include <string>
#include <vector>

#include "fuzz/pieces.hpp"
#include "fuzz/targets.hpp"
#include "fuzz/trees.hpp"
#include "placement/document.hpp"
#include "src/remote/kube/line_splitter.hpp"
#include "src/remote/kube/mirror.hpp"
#include "src/remote/kube/pages.hpp"

namespace placement::fuzz {
namespace {

constexpr std::size_t kLongestEvent = 600;

std::string JsonOf(io::Value value) {
  io::Tree tree;
  value.CopyTo(tree);
  return WriteTree(tree);
}

// A copy of a collection, which notes all that happens to it.
class Follower final : public kube::WatchSink {
 public:
  explicit Follower(std::string_view page) {
    kube::Pages pages({});
    mirror_.BeginList();
    const Status status =
        pages.Read(page, [&](const kube::Item& item) { mirror_.Put(item, *this); });
    if (status.ok()) mirror_.EndList(pages.version(), *this);
  }

  // False once the watch would end.
  bool Apply(std::string_view event) {
    const auto refusal = io::CatchInputError([&] { return mirror_.Apply(event, parser_, *this); });
    story += fmt::format("{} at {}\n", refusal.status().ToString(), mirror_.version());
    if (refusal.ok() && *refusal) story += (*refusal)->Problem();
    return refusal.ok() && !*refusal;
  }

  void Put(const kube::Item& item) override {
    const Result<io::Value> again =
        io::CatchInputError([&] { return second_parser_.Parse(item.json, 1); });
    RequireSame(again.ok() ? JsonOf(*again) : again.status().ToString(),
                item.fault.ok() ? JsonOf(item.object.root()) : item.fault.ToString(),
                "an item's text is that of its object");
    story += fmt::format("put {}\n", item.json);
  }
  void Remove(std::string_view namespace_name, std::string_view name) override {
    story += fmt::format("remove {}/{}\n", namespace_name, name);
  }
  void Flush() override {}
  void InSync(bool /*exists*/) override {}
  void Trouble(const Status& /*why*/) override {}

  std::string story;

 private:
  kube::Mirror mirror_;
  io::JsonParser parser_;
  io::JsonParser second_parser_;
};

std::string FollowWhole(std::string_view page, std::string_view stream) {
  Follower follower(page);
  const std::vector<std::string_view> lines = Cut(stream, '\n');
  for (const std::string_view& line : lines) {
    if (line.size() > kLongestEvent) return follower.story + "too long";
    const bool blank = line.find_first_not_of(" \t\r") == std::string_view::npos;
    if (&line == &lines.back() || (!blank && !follower.Apply(line))) break;
  }
  return follower.story;
}

std::string FollowInChunks(std::string_view page, Chunks chunks) {
  Follower follower(page);
  kube::LineSplitter splitter(kLongestEvent);
  for (std::string_view chunk; !(chunk = chunks.Next()).empty();) {
    splitter.Append(chunk);
    while (const std::optional<std::string_view> line = splitter.Next()) {
      if (!follower.Apply(*line)) return follower.story;
    }
  }
  return follower.story + (splitter.overflowed() ? "too long" : "");
}

}  // namespace

void FuzzWatch(std::string_view input) {
  const std::string_view page = input.substr(0, input.find('\0'));
  const std::string_view stream = input.substr(std::min(page.size() + 1, input.size()));
  const std::size_t largest = std::size_t{1} << (input.size() % 12);
  RequireSame(FollowInChunks(page, Chunks(stream, largest)), FollowWhole(page, stream),
              "chunks do not change the events");
}

}  // namespace placement::fuzz
