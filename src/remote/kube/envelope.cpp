#include "src/remote/kube/envelope.hpp"

#include "placement/document.hpp"
#include "src/formats/text/json_text.hpp"

namespace placement::kube {
namespace {

// Enough for the labels of a list's item, and for the zones of a Cluster.
constexpr int kUpperLevels = 5;

Result<io::Value> TryParse(std::string_view text, io::JsonParser& parser) {
  return io::CatchInputError([&] { return parser.Parse(text, 1); });
}

}  // namespace

Envelope::Envelope(std::string_view text, io::JsonParser& parser)
    : root_(TryParse(text, parser)), pruned_(!root_.ok()) {
  if (pruned_) root_ = TryParse(io::Prune(text, kUpperLevels), parser);
}

void Envelope::Visit(io::Value value, std::string_view json, const io::ListType& type,
                     const std::function<void(const Item&)>& visit) const {
  if (!pruned_) return visit({io::Object(value, type), json});
  io::JsonParser parser;
  const Result<io::Value> whole = TryParse(json, parser);
  visit({io::Object(whole.ok() ? *whole : value, type), json, whole.status()});
}

}  // namespace placement::kube
