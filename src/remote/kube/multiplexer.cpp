#include "src/remote/kube/multiplexer.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>

namespace placement::kube {

Multiplexer::Multiplexer()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (http::StartCurl() == CURLE_OK) multi_.reset(curl_multi_init());
  if (multi_ == nullptr) throw std::bad_alloc();
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, &OnSocket);
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, &OnTimer);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  // libcurl looks at every stream of a connection whenever one of them has news.
  constexpr long kStreamsOnOneConnection = 25;
  curl_multi_setopt(multi_.get(), CURLMOPT_MAX_CONCURRENT_STREAMS, kStreamsOnOneConnection);
  OnSocket(nullptr, bell_.get(), CURL_POLL_IN, this, nullptr);
  thread_ = std::jthread([this] { Loop(); });
}

Multiplexer::~Multiplexer() {
  Post([this] { stopping_ = true; });
  thread_.join();
  for (const auto& entry : running_) curl_multi_remove_handle(multi_.get(), entry.first);
}

void Multiplexer::Start(std::shared_ptr<Exchange> exchange, Done done) {
  Post([this, running = Running{std::move(exchange), std::move(done)}] {
    CURL* handle = running.exchange->handle();
    running_.emplace(handle, running);
    if (curl_multi_add_handle(multi_.get(), handle) != CURLM_OK) End(handle, CURLE_FAILED_INIT);
  });
}

void Multiplexer::Resume(std::shared_ptr<Exchange> exchange) {
  Post([this, exchange = std::move(exchange)] {
    if (!running_.contains(exchange->handle())) return;
    const CURLcode code = curl_easy_pause(exchange->handle(), CURLPAUSE_CONT);
    if (code != CURLE_OK) End(exchange->handle(), code);
  });
}

void Multiplexer::Cancel(std::shared_ptr<Exchange> exchange) {
  Post([this, exchange = std::move(exchange)] {
    if (running_.erase(exchange->handle()) == 0) return;
    curl_multi_remove_handle(multi_.get(), exchange->handle());
  });
}

void Multiplexer::Post(std::function<void()> command) {
  const std::scoped_lock lock(mutex_);
  commands_.push_back(std::move(command));
  eventfd_write(bell_.get(), 1);
}

int Multiplexer::OnSocket(CURL* /*handle*/, curl_socket_t socket, int what, void* self,
                          void* /*unused*/) {
  const int epoll = static_cast<Multiplexer*>(self)->epoll_.get();
  epoll_event event{.data = {.fd = socket}};
  if ((what & CURL_POLL_IN) != 0) event.events |= EPOLLIN;
  if ((what & CURL_POLL_OUT) != 0) event.events |= EPOLLOUT;
  // An error here would end every transfer. Left alone, this one times out.
  if (event.events == 0) {
    epoll_ctl(epoll, EPOLL_CTL_DEL, socket, nullptr);
  } else if (epoll_ctl(epoll, EPOLL_CTL_MOD, socket, &event) != 0) {
    epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event);
  }
  return 0;
}

int Multiplexer::OnTimer(CURLM* /*multi*/, long milliseconds, void* self) {
  auto& timer = static_cast<Multiplexer*>(self)->timer_;
  timer = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  if (milliseconds < 0) timer.reset();
  return 0;
}

void Multiplexer::RunCommands() {
  eventfd_t rings = 0;
  eventfd_read(bell_.get(), &rings);
  std::vector<std::function<void()>> commands;
  {
    const std::scoped_lock lock(mutex_);
    commands.swap(commands_);
  }
  for (const auto& command : commands) command();
}

void Multiplexer::End(CURL* handle, CURLcode code) {
  const auto entry = running_.extract(handle);
  curl_multi_remove_handle(multi_.get(), handle);
  entry.mapped().done(entry.mapped().exchange->Finish(code));
}

void Multiplexer::Loop() {
  using Clock = std::chrono::steady_clock;
  std::array<epoll_event, 256> events{};
  int count = 0;  // libcurl reports several that are of no use here.
  while (!stopping_) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(timer_ ? *timer_ - Clock::now()
                                                                          : std::chrono::hours(1));
    const int ready =
        epoll_wait(epoll_.get(), events.data(), static_cast<int>(events.size()),
                   static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60000)));
    for (int i = 0; i < ready; ++i) {
      const int socket = events[static_cast<std::size_t>(i)].data.fd;
      if (socket == bell_.get()) {
        RunCommands();
      } else {
        curl_multi_socket_action(multi_.get(), socket, 0, &count);
      }
    }
    if (timer_ && *timer_ <= Clock::now()) {
      // libcurl does not set a timer again that it takes to be unchanged, so this one stays near.
      timer_ = Clock::now() + std::chrono::milliseconds(100);
      curl_multi_socket_action(multi_.get(), CURL_SOCKET_TIMEOUT, 0, &count);
    }
    while (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) {
      End(done->easy_handle, done->data.result);
    }
  }
}

}  // namespace placement::kube
