#include "src/frontends/session/reply.hpp"

namespace placement::frontend {

std::string ErrorJson(std::string_view code, std::string_view message) {
  return JsonObject([&](ReplyWriter& out) {
    out.Key("error").Object([&] {
      out.Key("code").Write(code);
      out.Key("message").Write(message);
    });
  });
}

Reply Reply::Error(Code code, std::string_view message) {
  return {code, ErrorJson(ToString(code), message), std::string(message)};
}

std::string JoinObjects(std::string first, std::string_view second) {
  first.back() = ',';
  return first.append(second.substr(1));
}

void Answers::Repeat(std::string_view json) {
  reply_.json.append(reply_.json.empty() ? "" : ",").append(json);
}

void Answers::Add(const Decision& decision, std::string_view json) {
  Repeat(json);
  ++(decision.scheduled() ? reply_.scheduled : reply_.unschedulable);
}

Reply Answers::Finish(bool batch, const std::vector<std::string>& notes) && {
  if (batch) {
    reply_.json = JsonObject([&](ReplyWriter& out) {
      out.Key("decisions").Array([&] { out.Raw(reply_.json); });
      out.Optional("notes", notes);
    });
  }
  return std::move(reply_);
}

Reply Refusal(const Status& status) { return Reply::Error(status.code(), status.ToString()); }

}  // namespace placement::frontend
