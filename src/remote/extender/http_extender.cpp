#include "placement/http_extender.hpp"

#include <fmt/format.h>

#include <utility>

#include "placement/profile.hpp"
#include "src/remote/extender/client.hpp"
#include "src/remote/extender/replies.hpp"
#include "src/remote/extender/requests.hpp"

namespace placement {
namespace http {
namespace {

Extender::Traits TraitsOf(const HttpExtenderOptions& options, std::string name) {
  Extender::Traits traits{.name = std::move(name),
                          .filters = !options.filter_verb.empty(),
                          .prioritizes = !options.prioritize_verb.empty(),
                          .preempts = !options.preempt_verb.empty(),
                          .binds = !options.bind_verb.empty(),
                          .ignorable = options.ignorable,
                          .weight = options.weight};
  for (const HttpExtenderOptions::ManagedResource& resource : options.managed_resources) {
    traits.managed_resources.push_back(resource.name);
    if (resource.ignored_by_scheduler) traits.ignored_resources.push_back(resource.name);
  }
  return traits;
}

class HttpExtender final : public Extender {
 public:
  HttpExtender(const HttpExtenderOptions& options, std::unique_ptr<Client> client)
      : options_(options), traits_(TraitsOf(options, client->name())), client_(std::move(client)) {}

  [[nodiscard]] const Traits& traits() const override { return traits_; }

  Result<FilterAnswer> Filter(const Question& question) const override {
    const Result<std::string> reply = PostNodes(options_.filter_verb, question);
    if (!reply.ok()) return reply.status();
    return DecodeFilterReply(*reply, options_.node_cache_capable);
  }

  Result<std::vector<NodeScore>> Prioritize(const Question& question) const override {
    const Result<std::string> reply = PostNodes(options_.prioritize_verb, question);
    if (!reply.ok()) return reply.status();
    return DecodePrioritizeReply(*reply);
  }

  Result<VictimsByNode> Preempt(const Question& question,
                                const VictimsByNode& candidates) const override {
    const Result<std::string> reply = client_->Post(
        options_.preempt_verb, question.cluster,
        EncodePreemptRequest(question, candidates, options_.node_cache_capable), question.deadline);
    if (!reply.ok()) return reply.status();
    return DecodePreemptReply(*reply, candidates);
  }

  Status Bind(const Target& target) const override {
    const Result<std::string> reply =
        client_->Post(options_.bind_verb, target.cluster,
                      EncodeBindRequest(target.request, target.node), Deadline());
    return reply.ok() ? DecodeBindReply(*reply) : reply.status();
  }

 private:
  Result<std::string> PostNodes(const std::string& verb, const Question& question) const {
    return client_->Post(verb, question.cluster,
                         EncodeNodesRequest(question, options_.node_cache_capable),
                         question.deadline);
  }

  HttpExtenderOptions options_;
  Traits traits_;
  std::unique_ptr<Client> client_;
};

}  // namespace
}  // namespace http

Result<std::shared_ptr<const Extender>> MakeHttpExtender(const HttpExtenderOptions& options) {
  if (!options.prioritize_verb.empty() &&
      (options.weight < 1 || options.weight > kMaxPluginWeight)) {
    return Status::Invalid("weight", fmt::format("is {}; with a prioritizeVerb, write 1 to {}",
                                                 options.weight, kMaxPluginWeight));
  }
  Result<std::unique_ptr<http::Client>> client = http::Client::Create(options);
  if (!client.ok()) return client.status();
  return {std::make_shared<const http::HttpExtender>(options, *std::move(client))};
}

}  // namespace placement
