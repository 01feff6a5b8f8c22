#include "src/remote/kube/credentials.hpp"

#include "src/remote/kube/exec_plugin.hpp"
#include "src/remote/kube/secrets.hpp"

namespace placement::kube {

void Credential::Mask(std::string& text) const {
  constexpr std::string_view kMask = "[token]";
  if (token.empty()) return;
  for (std::size_t at = 0; (at = text.find(token, at)) != std::string::npos; at += kMask.size()) {
    text.replace(at, token.size(), kMask);
  }
}

Result<std::string> ReadTokenFile(const std::string& path) {
  const Result<std::string> text = ReadSmallFile(path);
  return text.ok() ? CleanToken(*text) : text;
}

Credentials::Credentials(const Config& config)
    : config_(config),
      from_plugin_(config.exec && config.token.empty() && config.token_file.empty() &&
                   config.client_key.empty()),
      ca_(config.ca) {
  if (const Result<Config> loaded = config.reload ? config.reload() : Config(); loaded.ok()) {
    const Result<std::string> token = CleanToken(loaded->token);
    renews_ca_ = !config.ca.empty() && config.ca == loaded->ca;
    renews_token_ =
        !config.token.empty() && config.token_file.empty() && token.ok() && config.token == *token;
    renews_key_ = !config.client_key.empty() && config.client_key == loaded->client_key &&
                  config.client_certificate == loaded->client_certificate;
  }
  if (from_plugin_) return;
  current_ = std::make_shared<const Credential>(Credential{.token = config.token,
                                                           .certificate = config.client_certificate,
                                                           .key = config.client_key,
                                                           .ca = ca_});
  AtHandLocked();
}

void Credentials::Reload() {
  const auto now = std::chrono::steady_clock::now();
  if (!(renews_ca_ || renews_token_ || renews_key_) || now < next_reload_) return;
  next_reload_ = now + std::chrono::seconds(1);
  const Result<Config> fresh = config_.reload();
  if (!fresh.ok()) return;
  if (renews_ca_ && !fresh->ca.empty()) ca_ = fresh->ca;
  if (current_ == nullptr) return;
  Credential next = *current_;
  next.ca = ca_;
  if (const Result<std::string> token = CleanToken(fresh->token); renews_token_ && token.ok())
    next.token = *token;
  if (renews_key_ && !fresh->client_key.empty() && !fresh->client_certificate.empty()) {
    next.certificate = fresh->client_certificate;
    next.key = fresh->client_key;
  }
  if (next != *current_) current_ = std::make_shared<const Credential>(std::move(next));
}

SharedCredential Credentials::AtHand() {
  const std::scoped_lock lock(mutex_);
  return AtHandLocked();
}

SharedCredential Credentials::AtHandLocked() {
  Reload();
  if (!config_.token_file.empty()) {
    // While the file is being replaced, the last token serves.
    const Result<std::string> token = ReadTokenFile(config_.token_file);
    if (token.ok() && *token != current_->token) {
      Credential next = *current_;
      next.token = *token;
      current_ = std::make_shared<const Credential>(std::move(next));
    }
  }
  // In seconds, since a distant expiry would overflow the clock's own unit.
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  if (current_ != nullptr && current_->expiry && *current_->expiry <= now) current_ = nullptr;
  return current_;
}

Result<SharedCredential> Credentials::Obtain(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!finished_.wait(lock, stop, [&] { return !running_; })) {
    return Status::Of(Status::Code::kCancelled, "cancelled");
  }
  if (SharedCredential credential = AtHandLocked()) return credential;
  if (std::chrono::steady_clock::now() < next_run_) return failure_;

  running_ = true;
  lock.unlock();
  Result<Credential> fresh = RunExecPlugin(config_, stop);
  lock.lock();
  running_ = false;
  finished_.notify_all();
  if (fresh.ok()) {
    fresh->ca = ca_;
    return current_ = std::make_shared<const Credential>(*std::move(fresh));
  }
  if (fresh.status().code() != Status::Code::kCancelled) {
    failure_ = fresh.status();
    next_run_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  }
  return fresh.status();
}

bool Credentials::Reject(const SharedCredential& used) {
  const std::scoped_lock lock(mutex_);
  if (from_plugin_ && current_ == used) current_ = nullptr;
  next_reload_ = {};
  return AtHandLocked() != used;
}

}  // namespace placement::kube
