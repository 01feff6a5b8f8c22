#include "src/remote/kube/mirror.hpp"

#include <algorithm>
#include <vector>

#include "placement/document.hpp"
#include "src/formats/text/json_text.hpp"
#include "src/remote/kube/envelope.hpp"
#include "src/remote/kube/pages.hpp"

namespace placement::kube {
namespace {

void TellRemoval(std::string_view key, WatchSink& sink) {
  const std::size_t slash = key.find('/');
  sink.Remove(key.substr(0, slash), key.substr(slash + 1));
}

}  // namespace

void Mirror::Put(const Item& item, WatchSink& sink) {
  const std::string_view version = item.object.metadata()["resourceVersion"].Text();
  Told& told = told_[KeyOf(item.object)];
  told.list = list_;
  if (!version.empty() && told.version == version) return;
  told.version = version;
  sink.Put(item);
}

void Mirror::EndList(std::string version, WatchSink& sink) {
  version_ = std::move(version);
  std::vector<std::string> gone;
  for (const auto& [key, told] : told_) {
    if (told.list != list_) gone.push_back(key);
  }
  std::ranges::sort(gone);
  for (const std::string& key : gone) {
    told_.erase(key);
    TellRemoval(key, sink);
  }
}

std::optional<Response> Mirror::Apply(std::string_view event, io::JsonParser& parser,
                                      WatchSink& sink) {
  const Envelope envelope(event, parser);
  const Result<io::Value>& root = envelope.root();
  if (!root.ok() || root->type() != io::Type::kObject ||
      (*root)["object"].type() != io::Type::kObject) {
    throw io::InputError(Status::Of(Status::Code::kFailed, "the watch sent what is not an event"));
  }
  const io::Value body = (*root)["object"];
  const std::string_view type = (*root)["type"].Text();
  const std::string_view text = io::MemberText(*root, event, "object");
  if (type == "ERROR") return Response{body["code"].Int32(500), std::string(text)};

  const std::string_view version = body["metadata"]["resourceVersion"].Required().Text();
  if (type == "ADDED" || type == "MODIFIED") {
    envelope.Visit(body, text, {}, [&](const Item& item) { Put(item, sink); });
  } else if (type == "DELETED") {
    const std::string key = KeyOf(io::Object(body));
    if (told_.erase(key) > 0) TellRemoval(key, sink);
  } else if (type != "BOOKMARK") {
    (*root)["type"].Fail("is not a known type of event");
  }
  version_ = version;
  return std::nullopt;
}

}  // namespace placement::kube
