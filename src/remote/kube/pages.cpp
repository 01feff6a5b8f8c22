#include "src/remote/kube/pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "placement/document.hpp"
#include "src/formats/text/json_text.hpp"
#include "src/remote/kube/envelope.hpp"

namespace placement::kube {

Call CallOn(const Collection& collection) {
  Call call{.path = collection.path};
  if (!collection.label_selector.empty()) {
    call.query.emplace_back("labelSelector", collection.label_selector);
  }
  if (!collection.field_selector.empty()) {
    call.query.emplace_back("fieldSelector", collection.field_selector);
  }
  return call;
}

std::string KeyOf(const io::Object& object) {
  return object.metadata()["namespace"].String().append("/").append(object.Name());
}

// With no resourceVersion, the server answers with its latest state, never an older one.
Call Pages::NextCall() const {
  Call call = start_;
  call.query.emplace_back("limit", std::to_string(page_size_));
  if (!token_.empty()) call.query.emplace_back("continue", token_);
  return call;
}

Status Pages::Read(std::string_view body, const std::function<void(const Item&)>& visit) try {
  io::JsonParser parser;
  const Envelope page(body, parser);
  const Result<io::Value>& root = page.root();
  io::ListType type;
  if (root.ok() && root->type() == io::Type::kObject) type.Learn(*root);
  if (!type.kind.ends_with("List")) {
    return Status::Of(Status::Code::kFailed, "the reply is not a Kubernetes list");
  }
  const io::Value metadata = (*root)["metadata"];
  const std::string_view token = metadata["continue"].Text();
  if (!token.empty() && token == token_)
    metadata["continue"].Fail("is the same as on the previous page, so the list would never end");
  const std::vector<std::string_view> texts = io::ChildTexts(io::MemberText(*root, body, "items"));
  std::size_t index = 0;
  for (const io::Value item : (*root)["items"].Items()) {
    page.Visit(item, texts.at(index++), type, visit);
  }
  version_ = metadata["resourceVersion"].Text();
  token_ = token;
  return {};
} catch (const io::InputError& error) {
  return error.status();
}

void Pages::Expire() {
  constexpr int kLargestPage = 8000;
  if (page_size_ < kLargestPage) page_size_ *= 2;
  Restart();
}

Status List(const Client& client, const Collection& collection,
            const std::function<void(const Item&)>& visit, const std::stop_token& stop) {
  Pages pages(collection);
  std::unordered_set<std::string> visited;
  for (int restarts_left = 4;;) {
    const Result<Response> response = client.Send(pages.NextCall(), stop);
    if (!response.ok()) return response.status().In(collection.path);
    if (response->status == 410 && !pages.at_start() && restarts_left-- > 0) {
      pages.Expire();
      continue;
    }
    if (!response->ok()) {
      const bool absent = response->status == 404 && visited.empty();
      return Status::Of(absent ? Status::Code::kNotImplemented : Status::Code::kFailed,
                        response->Problem())
          .In(collection.path);
    }
    const Status status = pages.Read(response->body, [&](const Item& item) {
      if (visited.insert(KeyOf(item.object)).second) visit(item);
    });
    if (!status.ok() || pages.at_start()) return status.In(collection.path);
  }
}

}  // namespace placement::kube
