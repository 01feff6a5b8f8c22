#include "src/remote/kube/transfer.hpp"

#include <mutex>
#include <utility>

namespace placement::kube {

class Transfer::State : public std::enable_shared_from_this<State> {
 public:
  State(Options options, Multiplexer& multiplexer)
      : options_(std::move(options)), multiplexer_(multiplexer) {}

  [[nodiscard]] Credentials& credentials() const { return options_.endpoint->credentials(); }

  void ObtainAndSend() {
    if (stop_.stop_requested()) return;
    const Result<SharedCredential> credential = credentials().Obtain(stop_.get_token());
    if (!credential.ok()) return End(credential.status());
    Send(*credential);
    options_.wake();
  }

  void Send(const SharedCredential& credential) {
    // The multiplexer keeps this alive, through `done`, for as long as it runs the exchange.
    Exchange::Consumer consumer;
    if (options_.streams) consumer = [this](std::string_view bytes) { return Consume(bytes); };
    auto created = Exchange::Create(*options_.endpoint, options_.prefix, options_.call, credential,
                                    std::move(consumer));
    if (!created.ok()) return End(created.status());
    const std::scoped_lock lock(mutex_);
    if (stop_.stop_requested()) return;
    exchange_ = *std::move(created);
    if (options_.shares_connection) exchange_->ShareConnection();
    multiplexer_.Start(
        exchange_, [self = shared_from_this()](Status outcome) { self->End(std::move(outcome)); });
  }

  void Cancel() {
    stop_.request_stop();
    const std::scoped_lock lock(mutex_);
    if (exchange_ != nullptr && !outcome_) multiplexer_.Cancel(exchange_);
  }

  News Take() {
    const std::scoped_lock lock(mutex_);
    News news{.sent_with = exchange_ == nullptr ? nullptr : exchange_->credential(),
              .open = open_,
              .bytes = std::exchange(bytes_, {}),
              .outcome = outcome_,
              .timed_out = outcome_ && exchange_ != nullptr && exchange_->timed_out()};
    if (std::exchange(paused_, false)) multiplexer_.Resume(exchange_);
    if (!outcome_ || !outcome_->ok()) return news;
    news.response = std::move(exchange_->response());
    news.retry_after = exchange_->retry_after();
    news.renewed = news.response.status == 401 && credentials().Reject(news.sent_with);
    return news;
  }

 private:
  bool Consume(std::string_view bytes) {
    constexpr std::size_t kMostWaiting = std::size_t{256} << 10;
    {
      const std::scoped_lock lock(mutex_);
      open_ = true;
      paused_ = bytes_.size() >= kMostWaiting;
      if (paused_) return false;
      bytes_.append(bytes);
    }
    options_.wake();
    return true;
  }

  void End(Status outcome) {
    {
      const std::scoped_lock lock(mutex_);
      outcome_ = std::move(outcome);
    }
    options_.wake();
  }

  const Options options_;
  Multiplexer& multiplexer_;
  std::stop_source stop_;

  std::mutex mutex_;
  std::shared_ptr<Exchange> exchange_;
  bool open_ = false;
  bool paused_ = false;
  std::string bytes_;
  std::optional<Status> outcome_;
};

Transfer::Transfer(Options options, Multiplexer& multiplexer, TaskQueue& plugins)
    : state_(std::make_shared<State>(std::move(options), multiplexer)) {
  if (const SharedCredential credential = state_->credentials().AtHand()) {
    state_->Send(credential);
  } else {
    plugins.Post([state = state_] { state->ObtainAndSend(); });
  }
}

Transfer::~Transfer() { state_->Cancel(); }

Transfer::News Transfer::Take() { return state_->Take(); }

}  // namespace placement::kube
