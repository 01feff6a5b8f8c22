#include "src/karmada/controller/lease.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/kinds/encode/writer.hpp"

namespace placement::controller {
namespace {

std::string MicroTimeNow() {
  const auto micros =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(std::time_t{micros / 1'000'000}),
                     micros % 1'000'000);
}

Status StatusOf(const Result<kube::Response>& reply) {
  if (!reply.ok()) return reply.status();
  return reply->ok() ? Status() : Status::Of(Status::Code::kFailed, reply->Problem());
}

}  // namespace

Lease::Lease(LeaseOptions options, std::string identity, Send send, std::function<Time()> now)
    : options_(std::move(options)),
      identity_(std::move(identity)),
      collection_(fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases",
                              kube::PathSegment(options_.namespace_name))),
      send_(std::move(send)),
      now_(std::move(now)) {}

Status Lease::Attempt() {
  if (lost()) return {};
  const Result<Record> record = Read();
  if (!record.ok()) return record.status();
  Note(*record);
  const Time start = now_();
  if (start < free_at_ || lost()) return {};
  const Result<kube::Response> reply = Store(*record, identity_);
  if (reply.ok() && reply->status == 409) return {};
  if (Status status = StatusOf(reply); !status.ok() || lost()) return status;
  held_until_ = start + Duration(options_.duration) * 2 / 3;
  ever_held_ = true;
  return {};
}

Result<bool> Lease::IsHeldByAnother() {
  const Result<Record> record = Read();
  if (!record.ok()) return record.status();
  Note(*record);
  return now_() < free_at_;
}

// Deleting a Lease does not stop its holder, so the last record that was seen still counts.
void Lease::Note(const Record& record) {
  if (record.version.empty() || std::exchange(seen_version_, record.version) == record.version)
    return;
  const bool open = record.holder.empty() || record.holder == identity_;
  free_at_ = open ? Time::min() : now_() + std::chrono::seconds(record.seconds);
  if (ever_held_ && record.holder != identity_) held_until_ = Time::min();
}

Status Lease::Release() {
  if (!held()) return {};
  held_until_ = Time::min();
  const Result<Record> record = Read();
  if (!record.ok() || record->holder != identity_) return record.status();
  return StatusOf(Store(*record, ""));
}

Duration Lease::time_for_call() const {
  const Duration left = std::max(held_until_.load(), now_()) - now_();
  return left > Duration::zero() ? left + Duration(options_.duration) / 6 : Duration::zero();
}

Result<kube::Response> Lease::Call(kube::Call call) const {
  call.timeout = std::chrono::milliseconds(options_.duration) / 3;
  call.retries = 0;
  return send_(std::move(call));
}

Result<Lease::Record> Lease::Read() const {
  const Result<kube::Response> reply =
      Call({.path = collection_ + "/" + kube::PathSegment(options_.name)});
  if (reply.ok() && reply->status == 404) return Record();
  if (const Status status = StatusOf(reply); !status.ok()) return status;
  return io::CatchInputError([&] {
    io::JsonParser parser;
    const io::Value root = parser.Parse(reply->body, 1);
    const io::Value spec = root["spec"];
    return Record{root["metadata"]["resourceVersion"].Required().String(),
                  spec["holderIdentity"].String(), spec["leaseDurationSeconds"].Int32(),
                  spec["leaseTransitions"].Int32()};
  });
}

Result<kube::Response> Lease::Store(const Record& record, const std::string& holder) const {
  const std::string time = MicroTimeNow();
  io::Writer out;
  out.Object([&] {
    out.Key("metadata").Object([&] {
      out.Optional("name", options_.name);
      out.Optional("resourceVersion", record.version);
    });
    out.Key("spec").Object([&] {
      out.Key("holderIdentity").Write(holder);
      out.Optional("leaseDurationSeconds", holder.empty() ? 1 : options_.duration.count());
      out.Optional("renewTime", time);
      if (holder.empty() || holder == record.holder) return;
      out.Optional("acquireTime", time);
      out.Key("leaseTransitions").Write(record.version.empty() ? 0 : record.transitions + 1);
    });
  });
  if (record.version.empty())
    return Call({.method = "POST", .path = collection_, .body = std::move(out).Finish()});
  return Call({.method = "PATCH",
               .path = collection_ + "/" + kube::PathSegment(options_.name),
               .body = std::move(out).Finish(),
               .content_type = "application/merge-patch+json"});
}

}  // namespace placement::controller
