#include "src/remote/kube/reflector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "placement/document.hpp"

namespace placement::kube {
namespace {

// A server accepts a watch before it replays what was missed, or says that it cannot. One that has
// lasted this long is taken to be working.
constexpr std::chrono::milliseconds kSettling{250};

Status WatchFailure(std::string why) { return Status::Of(Status::Code::kFailed, std::move(why)); }

// A watch lasts up to one and a half times its timeout, and then has the patience to end. With a
// quarter of the time for each, that leaves some for rounding.
std::chrono::milliseconds Shortened(std::chrono::milliseconds usual, const Collection& collection) {
  constexpr std::chrono::milliseconds kShortest = std::chrono::seconds(2);
  if (!collection.notice_within) return usual;
  return std::min(usual, std::max(*collection.notice_within / 4, kShortest));
}

// Whether the server cannot serve a watch from the version that was asked for.
bool VersionIsLost(const Response& response) {
  return response.status == 410 ||
         (response.status == 504 &&
          response.body.find("ResourceVersionTooLarge") != std::string::npos);
}

}  // namespace

// The sink during one step. It hears nothing once the watch is dropped.
class Reflector::Outlet final : public WatchSink {
 public:
  explicit Outlet(const Reflector& owner) : sink_(owner.sink_), dropped_(owner.dropped_) {}

  void Put(const Item& item) override {
    if (!dropped_) sink_->Put(item);
  }
  void Remove(std::string_view namespace_name, std::string_view name) override {
    if (!dropped_) sink_->Remove(namespace_name, name);
  }
  void Flush() override {
    if (!dropped_) sink_->Flush();
  }
  void InSync(bool exists) override {
    if (!dropped_) sink_->InSync(exists);
  }
  void Trouble(const Status& why) override {
    if (!dropped_) sink_->Trouble(why);
  }
  void SilentSince(Clock::time_point time) override {
    if (!dropped_) sink_->SilentSince(time);
  }

 private:
  const std::shared_ptr<WatchSink> sink_;
  const std::atomic<bool>& dropped_;
};

Reflector::Reflector(WatchServices& services, std::shared_ptr<Endpoint> endpoint,
                     std::string prefix, std::shared_ptr<const Client> client,
                     Collection collection, std::shared_ptr<WatchSink> sink)
    : services_(services),
      endpoint_(std::move(endpoint)),
      prefix_(std::move(prefix)),
      client_(std::move(client)),
      collection_(std::move(collection)),
      watch_timeout_(Shortened(services.options.watch_timeout, collection_)),
      patience_(Shortened(services.options.patience, collection_)),
      sink_(std::move(sink)),
      pages_(collection_) {}

// At most one step is queued or running, so that a busy watch takes one worker and then its turn.
void Reflector::Wake() {
  if (wakes_++ > 0) return;
  services_.workers.Post([self = shared_from_this()] {
    self->wakes_ = 1;
    self->Step();
    if (self->wakes_.exchange(0) > 1) self->Wake();
  });
}

std::function<void()> Reflector::Waker() {
  return [weak = weak_from_this()] {
    if (const std::shared_ptr<Reflector> self = weak.lock()) self->Wake();
  };
}

void Reflector::WakeAt(Clock::time_point time) { services_.workers.Post(Waker(), time); }

void Reflector::Drop() {
  dropped_ = true;
  std::shared_ptr<WatchSink> sink;  // Its destructor runs outside the lock.
  const std::scoped_lock lock(mutex_);
  sink.swap(sink_);
  transfer_.reset();
  services_.turns.Release(this);
}

void Reflector::Step() {
  const std::scoped_lock lock(mutex_);
  if (dropped_) return;
  Outlet sink(*this);
  if (transfer_) {
    const Transfer::News news = transfer_->Take();
    if (news.timed_out) NoteSilence(sink);
    if (stream_) {
      OnStream(news, sink);
    } else if (news.outcome) {
      OnPage(news, sink);
    } else if (Clock::now() >= slow_at_) {
      services_.turns.MarkSlow(this);
    }
  }
  if (!transfer_ && !dropped_ && Clock::now() >= not_before_) Begin();
}

void Reflector::Begin() {
  const WatcherOptions& options = services_.options;
  Call call;
  stream_.reset();
  if (must_list_) {
    if (!services_.turns.Take(this, {client_.get(), troubled_, Waker(), collection_.urgent}))
      return;
    slow_at_ = Clock::now() + options.slow_page;
    WakeAt(slow_at_);
    if (pages_.at_start()) mirror_.BeginList();
    call = pages_.NextCall();
    call.timeout = options.page_timeout;
  } else {
    const auto lifetime =
        std::chrono::ceil<std::chrono::seconds>(watch_timeout_ / 2.0 + Jittered(watch_timeout_));
    call = CallOn(collection_);
    call.query.insert(call.query.end(), {{"watch", "true"},
                                         {"allowWatchBookmarks", "true"},
                                         {"resourceVersion", mirror_.version()},
                                         {"timeoutSeconds", std::to_string(lifetime.count())}});
    call.timeout = lifetime + patience_;
    stream_ = Stream{LineSplitter(options.max_event_bytes), mirror_.version()};
    Wake();  // To note when it was sent.
  }
  transfer_.emplace(Transfer::Options{.endpoint = endpoint_,
                                      .prefix = prefix_,
                                      .call = std::move(call),
                                      .streams = !must_list_,
                                      .wake = Waker(),
                                      .shares_connection = Clock::now() >= alone_until_},
                    services_.multiplexer, services_.plugins);
}

void Reflector::OnPage(const Transfer::News& news, WatchSink& sink) {
  transfer_.reset();
  if (!news.outcome->ok()) return Fail(*news.outcome, sink);
  if (news.response.status == 404) return OnAbsent(news, sink);
  if (!news.response.ok()) return OnRefusal(news, sink);
  was_absent_ = false;
  last_word_ = Clock::now();

  Status status =
      pages_.Read(news.response.body, [&](const Item& item) { mirror_.Put(item, sink); });
  if (status.ok() && pages_.version().empty()) {
    status = WatchFailure("the list has no resourceVersion to watch from");
  }
  const bool whole = status.ok() && pages_.at_start();
  if (whole) mirror_.EndList(pages_.version(), sink);
  sink.Flush();
  if (!status.ok()) return Fail(status, sink);
  if (!whole) return;
  services_.turns.Release(this);
  must_list_ = troubled_ = false;
  sink.InSync(true);
}

void Reflector::OnAbsent(const Transfer::News& news, WatchSink& sink) {
  // A server that is starting, or a proxy, may say so in error: nothing is removed on one word.
  const bool believed = std::exchange(was_absent_, true) && !collection_.must_exist;
  if (!believed && !mirror_.empty()) return OnRefusal(news, sink);
  mirror_.BeginList();
  mirror_.EndList("", sink);
  sink.Flush();
  troubled_ = false;
  failures_ = 0;
  Rest(Jittered(services_.options.absent_interval));
  sink.InSync(false);
}

void Reflector::OnStream(const Transfer::News& news, WatchSink& sink) {
  const Clock::time_point now = Clock::now();
  if (news.sent_with != nullptr && !stream_->sent) {
    stream_->sent = now;
    WakeAt(now + patience_);
  }
  if (news.open && !stream_->opened) {
    stream_->opened = last_word_ = now;
    WakeAt(now + kSettling);
  }
  if (!news.bytes.empty()) last_word_ = now;
  if (!ApplyEvents(news, sink)) return;

  const bool settled = stream_->opened && now >= *stream_->opened + kSettling;
  if (settled) failures_ = 0;
  if (news.outcome && !news.outcome->ok()) return Fail(*news.outcome, sink);
  if (settled && std::exchange(troubled_, false)) sink.InSync(true);
  if (!news.outcome) {
    if (!news.open && stream_->sent && now >= *stream_->sent + patience_) {
      NoteSilence(sink);
      Fail(WatchFailure("the server did not answer the watch in time"), sink);
    }
  } else if (!news.open) {
    OnRefusal(news, sink);
  } else if (settled || mirror_.version() != stream_->first_version) {
    transfer_.reset();
  } else {
    Fail(WatchFailure("the server ended the watch at once"), sink);
  }
}

bool Reflector::ApplyEvents(const Transfer::News& news, WatchSink& sink) {
  stream_->lines.Append(news.bytes);
  std::optional<std::string_view> event = stream_->lines.Next();
  std::optional<Response> refusal;
  Status fault;
  if (event) {
    io::JsonParser parser;
    try {
      while (event && !(refusal = mirror_.Apply(*event, parser, sink))) {
        event = stream_->lines.Next();
      }
    } catch (const io::InputError& error) {
      fault = error.status();
    }
    sink.Flush();
  }
  if (stream_->lines.overflowed()) {
    fault = WatchFailure(
        fmt::format("an event is larger than {} bytes", services_.options.max_event_bytes));
  }
  if (!refusal && fault.ok()) return true;

  // Resuming would meet the same event again, unless the server was merely busy.
  must_list_ = !refusal || refusal->status != 429;
  if (refusal) {
    news.sent_with->Mask(refusal->body);
    OnRefusal({.response = *std::move(refusal)}, sink);
  } else {
    Fail(fault, sink);
  }
  return false;
}

void Reflector::OnRefusal(const Transfer::News& news, WatchSink& sink) {
  const Response& response = news.response;
  const bool lost = VersionIsLost(response);
  if (lost && !pages_.at_start()) pages_.Expire();
  must_list_ |= lost || response.status == 404;
  // History and credentials do expire. That is trouble only if starting afresh does not help.
  if ((lost || news.renewed) && failures_ < 2) return BackOff();
  Fail(WatchFailure(response.Problem()), sink, news.retry_after.value_or(std::chrono::seconds()));
}

void Reflector::Fail(const Status& why, WatchSink& sink, std::chrono::seconds at_least) {
  troubled_ = true;
  BackOff(at_least);
  sink.Trouble(why.In(prefix_ + collection_.path));
}

// The shared connection may be what hangs, and libcurl would go on using it. It drops one that has
// been idle for two minutes, and every other watch leaves within a little over three.
void Reflector::NoteSilence(WatchSink& sink) {
  alone_until_ = Clock::now() + std::chrono::minutes(10);
  sink.SilentSince(last_word_);
}

void Reflector::BackOff(std::chrono::seconds at_least) {
  const WatcherOptions& options = services_.options;
  const std::chrono::milliseconds doubled = options.first_backoff * (1 << failures_);
  failures_ = std::min(failures_ + 1, 20);
  Rest(at_least + Jittered(std::min(doubled, options.last_backoff)));
}

void Reflector::Rest(Clock::duration time) {
  transfer_.reset();
  pages_.Restart();
  services_.turns.Release(this);
  not_before_ = Clock::now() + time;
  WakeAt(not_before_);
}

std::chrono::milliseconds Reflector::Jittered(std::chrono::milliseconds most) {
  return std::chrono::milliseconds(
      std::uniform_int_distribution<std::int64_t>(most.count() / 2, most.count())(random_));
}

}  // namespace placement::kube
