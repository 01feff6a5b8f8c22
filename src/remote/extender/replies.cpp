#include "src/remote/extender/replies.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

#include "src/remote/extender/requests.hpp"

namespace placement::http {
namespace {

using Json = nlohmann::json;

constexpr int kMaxNesting = 100;
constexpr std::size_t kMaxQuotedBytes = 1024;

class BadReply : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string Quote(std::string_view text) {
  return fmt::format("{:?}{}", text.substr(0, kMaxQuotedBytes),
                     text.size() > kMaxQuotedBytes ? " ..." : "");
}

// A value of the reply, or nothing. One of the wrong type throws BadReply.
class Field {
 public:
  // Both arguments must outlive it.
  Field(const Json* json, const char* name)
      : json_(json == nullptr || json->is_null() ? nullptr : json), name_(name) {}

  [[nodiscard]] bool present() const { return json_ != nullptr; }

  Field operator[](const char* name) const {
    if (!Holds(&Json::is_object, "an object")) return {nullptr, name};
    const Json* found = nullptr;
    for (const auto& [key, value] : json_->get_ref<const Json::object_t&>()) {
      if (!value.is_null() && strcasecmp(key.c_str(), name) == 0) found = &value;
    }
    return {found, name};
  }

  template <typename Visit>
  void ForEachMember(const Visit& visit) const {
    if (!Holds(&Json::is_object, "an object")) return;
    for (const auto& [key, value] : json_->get_ref<const Json::object_t&>()) {
      visit(key, Field(&value, name_));
    }
  }

  template <typename Visit>
  void ForEachItem(const Visit& visit) const {
    if (!Holds(&Json::is_array, "an array")) return;
    for (const Json& item : *json_) visit(Field(&item, name_));
  }

  [[nodiscard]] std::string Text() const {
    return Holds(&Json::is_string, "a string") ? json_->get<std::string>() : "";
  }

  [[nodiscard]] std::int64_t Integer() const {
    if (!Holds(&Json::is_number_integer, "an integer")) return 0;
    if (json_->is_number_unsigned() &&
        json_->get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
      throw BadReply(fmt::format("{} is too large", name_));
    }
    return json_->get<std::int64_t>();
  }

 private:
  bool Holds(bool (Json::*is_expected)() const, const char* expected) const {
    if (!present() || (json_->*is_expected)()) return present();
    throw BadReply(
        fmt::format("expected {} in {}, found a JSON {}", expected, name_, json_->type_name()));
  }

  const Json* json_;
  const char* name_;
};

// The parser has no limit of its own, and each bracket costs it far more than a byte.
void CheckNesting(std::string_view body) {
  std::int64_t depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const char c = body[i];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (c == '\\') ++i;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > kMaxNesting) {
      throw BadReply(fmt::format("the reply is nested over {} levels deep", kMaxNesting));
    }
  }
}

template <typename Outcome, typename Read>
Outcome Decode(std::string_view body, const Read& read) {
  try {
    CheckNesting(body);
    const Json json = Json::parse(body, nullptr, /*allow_exceptions=*/false);
    if (json.is_discarded()) throw BadReply("the reply is not JSON: " + Quote(body.substr(0, 80)));
    return read(Field(&json, "the reply"));
  } catch (const BadReply& error) {
    return Status::Of(Status::Code::kFailed, error.what());
  }
}

void CheckNoError(Field reply) {
  const std::string error = reply["Error"].Text();
  if (!error.empty()) throw BadReply("it reports the error " + Quote(error));
}

// A pod that was not proposed. The engine checks that it is on its node.
ObjectRef PodOf(const std::string& uid) {
  const std::size_t slash = uid.find('/');
  if (slash == std::string::npos) {
    throw BadReply(fmt::format("the UID {} is unknown; name a pod as namespace/name", Quote(uid)));
  }
  return {"v1", "Pod", uid.substr(0, slash), uid.substr(slash + 1)};
}

}  // namespace

Result<Extender::FilterAnswer> DecodeFilterReply(std::string_view body, bool names_only) {
  return Decode<Result<Extender::FilterAnswer>>(body, [&](Field reply) {
    CheckNoError(reply);
    Extender::FilterAnswer answer;
    if (const Field names = reply["NodeNames"]; names_only && names.present()) {
      names.ForEachItem([&](Field name) { answer.passed.push_back(name.Text()); });
    } else {
      reply["Nodes"]["items"].ForEachItem(
          [&](Field node) { answer.passed.push_back(node["metadata"]["name"].Text()); });
    }
    // Of two messages for a node, the later counts.
    for (const char* failures : {"FailedNodes", "FailedAndUnresolvableNodes"}) {
      reply[failures].ForEachMember([&](const std::string& node, Field message) {
        if (std::string text = message.Text(); !text.empty()) {
          answer.reasons[node] = std::move(text);
        }
      });
    }
    return answer;
  });
}

Result<std::vector<Extender::NodeScore>> DecodePrioritizeReply(std::string_view body) {
  return Decode<Result<std::vector<Extender::NodeScore>>>(body, [](Field reply) {
    std::vector<Extender::NodeScore> scores;
    reply.ForEachItem([&](Field entry) {
      scores.push_back({.node = entry["Host"].Text(), .score = entry["Score"].Integer()});
    });
    return scores;
  });
}

Result<Extender::VictimsByNode> DecodePreemptReply(std::string_view body,
                                                   const Extender::VictimsByNode& sent) {
  std::map<std::string, const ObjectRef*> proposed;
  for (const auto& [node, victims] : sent) {
    for (const ObjectRef& pod : victims.pods) proposed.emplace(StandInUid(pod), &pod);
  }
  return Decode<Result<Extender::VictimsByNode>>(body, [&](Field reply) {
    CheckNoError(reply);
    Extender::VictimsByNode accepted;
    reply["NodeNameToMetaVictims"].ForEachMember([&](const std::string& node, Field entry) {
      Extender::Victims& victims = accepted[node];
      victims.budget_violations = entry["NumPDBViolations"].Integer();
      entry["Pods"].ForEachItem([&](Field pod) {
        const std::string uid = pod["UID"].Text();
        const auto known = proposed.find(uid);
        victims.pods.push_back(known == proposed.end() ? PodOf(uid) : *known->second);
      });
    });
    return accepted;
  });
}

Status DecodeBindReply(std::string_view body) {
  return Decode<Status>(body, [](Field reply) {
    CheckNoError(reply);
    return Status();
  });
}

}  // namespace placement::http
