#include "src/frontends/c/arguments.hpp"

#include <chrono>
#include <cstdint>
#include <limits>

#include "placement/document.hpp"

namespace placement::capi {
namespace {

using io::Value;

// `decode` applied to the JSON in `options`. No text reads as {}.
template <typename Decode>
auto DecodeOptions(Bytes options, const Decode& decode) {
  const std::string_view text = options.View("options");
  try {
    if (!text.empty()) return decode(io::JsonParser().Parse(text, 1).Strict());
    io::Tree nothing;
    nothing.Add(io::Type::kObject);
    return decode(Value(nothing));
  } catch (const io::InputError& error) {
    throw io::InputError(error.status().In("options"));
  }
}

Clock::Duration DecodeLifetime(Value seconds, Clock::Duration fallback) {
  constexpr double kYear = 365 * 24 * 3600;
  if (!seconds.present()) return fallback;
  return std::chrono::round<Clock::Duration>(
      std::chrono::duration<double>(seconds.NumberBetween(0.001, kYear)));
}

Input DecodeFleetPath(Value entry) {
  entry.CheckFields({"path", "cluster"});
  const Value path = entry["path"].Required();
  if (path.Text() == "-" || path.Text().find('\0') != std::string_view::npos)
    path.Fail("give the path of a file or a folder");
  return {.path = path.String(), .cluster = entry["cluster"].String()};
}

Result<std::shared_ptr<const Extender>> RefuseExtender(const HttpExtenderOptions& /*options*/) {
  return Status::Invalid(
      "", "this library calls no extenders; remove them, or use `placement serve` or the C++ API");
}

Configuration DecodeConfiguration(Value options) {
  const bool karmada =
      options["profile"].OneOf<bool>({{"default", false}, {"karmada", true}}, false);
  std::vector<Input> inputs;
  if (const std::string text = options["configuration"].String(); !text.empty())
    inputs.push_back({.path = "configuration", .text = text});
  Result<Configuration> read = ReadConfiguration(
      inputs,
      {.profile = karmada ? KarmadaProfile() : DefaultProfile(), .make_extender = RefuseExtender});
  io::ThrowIfError(read.status());
  return *std::move(read);
}

Deadline DecodeDeadline(Value options, const std::stop_token& stop) {
  return Deadline::After(DecodeLifetime(options["timeoutSeconds"], Clock::Duration::max()), stop);
}

frontend::CallOptions DecodeCall(Value options, const std::stop_token& stop, bool batch) {
  frontend::CallOptions call{.batch = batch,
                             .independent = options["independent"].Bool(),
                             .gang = options["gang"].Bool(),
                             .idempotency_key = options["idempotencyKey"].String(),
                             .together = options["together"].Bool()};
  call.decide.fixes = options["fixes"].Bool();
  call.decide.explain = options["explain"].Bool();
  call.decide.top = options["top"].Int32();
  call.decide.deadline = DecodeDeadline(options, stop);
  call.decide.strict = options["strict"].Bool();
  call.decide.preempt = options["preempt"].Bool();
  call.decide.reserve_partial = options["reservePartial"].Bool();
  return call;
}

}  // namespace

std::string_view Bytes::View(const char* name) const {
  if (length == 0) return {};
  if (data == nullptr)
    throw io::InputError(Status::Invalid(name, "it is NULL, but its length is not 0"));
  if (length > std::numeric_limits<std::int32_t>::max())
    throw io::InputError(Status::Invalid(name, "its length must be under 2 GiB"));
  return {data, length};
}

OpenOptions ReadOpenOptions(Bytes options) {
  return DecodeOptions(options, [](Value root) {
    root.CheckFields({"profile", "configuration", "fleet", "threads", "reservedForSeconds",
                      "confirmedForSeconds", "maxBatch"});
    // Filled in steps: GCC 12 destroys a nested aggregate twice if a later initializer throws.
    OpenOptions open;
    open.fleet = root["fleet"].List(DecodeFleetPath);
    frontend::SessionOptions& session = open.session;
    session.configuration = DecodeConfiguration(root);
    session.threads = root["threads"].Int32();
    session.reserved_for = DecodeLifetime(root["reservedForSeconds"], session.reserved_for);
    session.confirmed_for = DecodeLifetime(root["confirmedForSeconds"], session.confirmed_for);
    if (const Value most = root["maxBatch"]; most.present())
      session.max_batch = static_cast<std::size_t>(most.IntBetween(1, 1'000'000'000));
    return open;
  });
}

frontend::CallOptions ReadDecideOptions(Bytes options, const std::stop_token& stop, bool batch) {
  return DecodeOptions(options, [&](Value root) {
    if (batch) {
      root.CheckFields({"explain", "top", "preempt", "reservePartial", "independent", "together",
                        "strict", "fixes", "timeoutSeconds"});
    } else {
      root.CheckFields({"explain", "top", "preempt", "strict", "fixes", "timeoutSeconds"});
    }
    return DecodeCall(root, stop, batch);
  });
}

frontend::CallOptions ReadReserveOptions(Bytes options, const std::stop_token& stop, bool batch) {
  return DecodeOptions(options, [&](Value root) {
    if (batch) {
      root.CheckFields({"explain", "top", "preempt", "reservePartial", "idempotencyKey", "gang",
                        "strict", "timeoutSeconds"});
    } else {
      root.CheckFields({"explain", "top", "preempt", "reservePartial", "idempotencyKey", "strict",
                        "timeoutSeconds"});
    }
    return DecodeCall(root, stop, batch);
  });
}

frontend::CallOptions ReadCapacityOptions(Bytes options, const std::stop_token& stop) {
  return DecodeOptions(options, [&](Value root) {
    root.CheckFields({"together", "timeoutSeconds"});
    return DecodeCall(root, stop, true);
  });
}

frontend::RightsizeCall ReadRightsizeOptions(Bytes options, const std::stop_token& stop) {
  return DecodeOptions(options, [&](Value root) {
    root.CheckFields({"survive", "local", "maxMoves", "timeoutSeconds"});
    frontend::RightsizeCall call{root["survive"].String(), root["local"].Strings(), std::nullopt,
                                 DecodeDeadline(root, stop)};
    if (const Value most = root["maxMoves"]; most.present()) call.max_moves = most.Int64();
    return call;
  });
}

frontend::WhatIfCall ReadWhatIfOptions(Bytes options, const std::stop_token& stop) {
  return DecodeOptions(options, [&](Value root) {
    root.CheckFields({"lose", "loseNodes", "each", "eachNodes", "local", "rebalance", "maxMoves",
                      "compareProfile", "strict", "fixes", "timeoutSeconds"});
    frontend::WhatIfCall call{.lose = root["lose"].Strings(),
                              .each = root["each"].String(),
                              .rebalance = root["rebalance"].Bool(),
                              .compare_profile = root["compareProfile"].String()};
    call.deadline = DecodeDeadline(root, stop);
    call.strict = root["strict"].Bool();
    call.lose_nodes = root["loseNodes"].Strings();
    call.each_nodes = root["eachNodes"].String();
    call.local = root["local"].Strings();
    call.fixes = root["fixes"].Bool();
    if (const Value most = root["maxMoves"]; most.present()) call.max_moves = most.Int64();
    return call;
  });
}

ReplaceOptions ReadReplaceOptions(Bytes options) {
  return DecodeOptions(options, [](Value root) {
    root.CheckFields({"cluster", "kind"});
    ReplaceOptions replace;
    replace.cluster = root["cluster"].Required().String();
    replace.kind = root["kind"].Required().String();
    return replace;
  });
}

std::string ReadTextOption(Bytes options, std::string_view name) {
  return DecodeOptions(options, [&](Value root) {
    root.CheckFields({name});
    return root[name].String();
  });
}

void CheckNoOptions(Bytes options) {
  DecodeOptions(options, [](Value root) {
    for (const Value member : root.Members()) member.Fail("this call has no options");
  });
}

frontend::ReservationRef ReadReservationRef(Bytes decision) {
  Result<frontend::ReservationRef> request =
      frontend::ReadReservationRef(decision.View("decision"));
  if (!request.ok()) throw io::InputError(request.status().In("decision"));
  return *std::move(request);
}

}  // namespace placement::capi
