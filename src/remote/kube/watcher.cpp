#include "src/remote/kube/watcher.hpp"

#include "src/core/model/selector.hpp"
#include "src/remote/kube/reflector.hpp"

namespace placement::kube {

std::int64_t VersionIn(io::Value holder) {
  return ParseLabelInteger(holder["resourceVersion"].Text()).value_or(0);
}

Watcher::Watcher(const WatcherOptions& options)
    : services_(std::make_unique<WatchServices>(options)) {}

Watcher::~Watcher() = default;

std::shared_ptr<void> Watcher::Watch(std::shared_ptr<const Client> client, Collection collection,
                                     std::shared_ptr<WatchSink> sink) {
  const Client& target = *client;
  const auto reflector =
      std::make_shared<Reflector>(*services_, target.endpoint_, target.prefix_, std::move(client),
                                  std::move(collection), std::move(sink));
  reflector->Wake();
  return {reflector.get(), [reflector](void* /*same*/) { reflector->Drop(); }};
}

}  // namespace placement::kube
