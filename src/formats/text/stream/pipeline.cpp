#include "src/formats/text/stream/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "placement/document.hpp"
#include "src/core/framework/parallelizer.hpp"
#include "src/formats/text/stream/batch_reader.hpp"

namespace placement::io {
namespace {

// More would only queue up behind reading and committing, which are serial.
constexpr int kMostThreads = 8;

template <typename Work>
std::exception_ptr Attempt(const Work& work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

void DecodeBatch(const Batch& batch, std::span<const File> files, JsonParser& parser, Sink& sink) {
  if (batch.items.empty()) return;
  Position position{.file = batch.file};
  const std::function<void(const Object&)> decode = [&](const Object& object) {
    sink.Decode(object, position);
  };
  const std::function<void(const ListType&)> note = [&](const ListType& empty) {
    sink.NoteEmptyList(empty, position);
  };
  const ListType& list = batch.list.kind.empty() ? files[batch.file].list : batch.list;
  try {
    for (const Batch::Item& item : batch.items) {
      position.line = item.line;
      if (item.json_size == 0) {
        ForEachObject(Value(batch.trees, item.begin), list, decode, note);
      } else {
        const std::string_view json(batch.json.data() + item.begin, item.json_size);
        ForEachObject(parser.Parse(json, item.line), list, decode, note);
      }
    }
  } catch (const InputError& error) {
    const std::uint32_t line = error.line() != 0 ? error.line() : position.line;
    throw InputError(error.status().In(files[batch.file].Place(line)));
  }
}

class Pipeline {
 public:
  Pipeline(const BatchSource& source, std::span<const File> files)
      : source_(source), files_(files) {}

  // A ticket is only ever held by a running thread, so waiting for one's turn cannot deadlock,
  // however few threads join in.
  void Work(Sink& sink) {
    Batch batch;
    JsonParser parser;
    while (true) {
      sink.Clear();
      batch.Clear();
      std::unique_lock reading(read_mutex_);
      if (done_) return;
      const std::size_t ticket = tickets_++;
      const std::exception_ptr unread = Attempt([&] {
        if (!source_(batch)) done_ = true;
      });
      if (unread) done_ = true;
      reading.unlock();

      const std::exception_ptr refused = Attempt([&] { DecodeBatch(batch, files_, parser, sink); });
      Commit(ticket, sink, refused ? refused : unread);
    }
  }

  void ThrowIfFailed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void Commit(std::size_t ticket, Sink& sink, const std::exception_ptr& error) {
    std::unique_lock lock(commit_mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == ticket; });
    if (!failure_) failure_ = Attempt([&] { sink.Commit(); });
    if (!failure_) failure_ = error;
    if (failure_) done_ = true;
    ++turn_;
    turn_changed_.notify_all();
  }

  const BatchSource& source_;
  std::span<const File> files_;
  std::atomic<bool> done_ = false;

  std::mutex read_mutex_;
  std::size_t tickets_ = 0;

  std::mutex commit_mutex_;
  std::condition_variable turn_changed_;
  std::size_t turn_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void ReadObjects(const BatchSource& source, std::span<const File> files, int threads,
                 const SinkFactory& make_sink) {
  Pipeline pipeline(source, files);
  const Parallelizer parallelizer(threads);
  parallelizer.For(static_cast<std::size_t>(std::min(parallelizer.threads(), kMostThreads)),
                   [&](std::size_t /*thread*/) { pipeline.Work(*make_sink()); });
  pipeline.ThrowIfFailed();
}

void ReadObjects(std::span<const File> files, int threads, const SinkFactory& make_sink) {
  BatchReader reader(files);
  ReadObjects([&](Batch& batch) { return reader.Next(batch); }, files, threads, make_sink);
}

}  // namespace placement::io
