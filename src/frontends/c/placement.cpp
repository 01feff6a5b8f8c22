// The C boundary: handles, codes, and the catching of every exception.
#include "placement/placement.h"

#include <exception>
#include <memory>
#include <string>
#include <utility>

#include <new>
#include <stop_token>
#include "placement/document.hpp"
#include "src/frontends/c/arguments.hpp"
#include "src/frontends/session/reply.hpp"
#include "src/frontends/session/session.hpp"

struct placement_scheduler {
  std::shared_ptr<placement::frontend::Session> session;
  std::stop_source stop;
};

struct placement_reply {
  std::string json;
};

namespace placement::capi {
namespace {

using frontend::Reply;
using frontend::Session;

placement_code_t CodeOf(Reply::Code code) {
  switch (code) {
    case Reply::Code::kOk:
      return PLACEMENT_OK;

    case Reply::Code::kNotFound:
      return PLACEMENT_NOT_FOUND;
    case Reply::Code::kConflict:
      return PLACEMENT_CONFLICT;
    case Reply::Code::kTooLarge:
      return PLACEMENT_TOO_LARGE;
    case Reply::Code::kCancelled:
      return PLACEMENT_CANCELLED;
    case Reply::Code::kDeadlineExceeded:
      return PLACEMENT_DEADLINE_EXCEEDED;
    case Reply::Code::kInternal:
      return PLACEMENT_INTERNAL;
    default:
      return PLACEMENT_INVALID;
  }
}

template <typename Work>
placement_code_t Answer(const Work& work, std::string& json) {
  try {
    Result<Reply> done = io::CatchInputError(work);
    Reply answer = done.ok() ? *std::move(done) : frontend::Refusal(done.status());
    json = std::move(answer.json);
    return CodeOf(answer.code);
  } catch (const std::exception& error) {
    json = frontend::ErrorJson("Internal", error.what());
  } catch (...) {
    json = frontend::ErrorJson("Internal", "an exception of unknown type");
  }
  return PLACEMENT_INTERNAL;
}

template <typename Work>
placement_code_t Guarded(placement_reply_t** reply, const Work& work) noexcept {
  if (reply != nullptr) *reply = nullptr;
  try {
    // Allocated first, so that work that has been done is always reported.
    auto made = std::make_unique<placement_reply>();
    const placement_code_t code = Answer(work, made->json);
    if (reply != nullptr) *reply = made.release();
    return code;
  } catch (...) {
    return PLACEMENT_INTERNAL;  // There is not even memory for the message.
  }
}

template <typename Work>
placement_code_t Call(placement_scheduler_t* scheduler, placement_reply_t** reply,
                      const Work& work) noexcept {
  return Guarded(reply, [&] {
    if (scheduler == nullptr)
      return frontend::Refusal(
          Status::Invalid("scheduler", "it is NULL; get one from placement_open"));
    return work(*scheduler->session);
  });
}

std::string InputText(const char* input, std::size_t length) {
  return std::string(Bytes{input, length}.View("input"));
}

Reply Open(Bytes options, placement_scheduler_t** scheduler) {
  if (scheduler == nullptr)
    return frontend::Refusal(
        Status::Invalid("scheduler", "it is NULL; pass the address of a pointer"));
  const OpenOptions open = ReadOpenOptions(options);
  Result<std::unique_ptr<Session>> created = Session::Create(open.session);
  if (!created.ok()) return frontend::Refusal(created.status());
  Session& session = **created;
  Result<LoadedFleet> fleet = LoadedFleet();
  if (!open.fleet.empty())
    fleet = LoadFleet(open.fleet, session.scheduler().cache(), {.threads = open.session.threads});
  if (!fleet.ok()) return frontend::Refusal(fleet.status());
  Reply reply{.json = frontend::JsonObject([&](frontend::ReplyWriter& out) {
                out.Optional("warnings", open.session.configuration.warnings);
                out.Optional("notes", fleet->notes);
              })};
  session.Adopt(*std::move(fleet));
  if (Reply rebuilt = session.Rebuild(); !rebuilt.ok()) return rebuilt;
  *scheduler = new placement_scheduler{*std::move(created)};
  return reply;
}

}  // namespace

// With C linkage, these are the header's functions whatever the namespace.
extern "C" {

long placement_version_number() { return PLACEMENT_VERSION_NUMBER; }
const char* placement_version() { return PLACEMENT_VERSION_STRING; }

const char* placement_reply_json(const placement_reply_t* reply, size_t* length) {
  if (length != nullptr) *length = reply == nullptr ? 0 : reply->json.size();
  return reply == nullptr ? "" : reply->json.c_str();
}

void placement_reply_free(placement_reply_t* reply) { delete reply; }

placement_code_t placement_open(const char* options, size_t options_length,
                                placement_scheduler_t** scheduler, placement_reply_t** reply) {
  if (scheduler != nullptr) *scheduler = nullptr;
  return Guarded(reply, [&] { return Open({options, options_length}, scheduler); });
}

placement_scheduler_t* placement_stoppable(placement_scheduler_t* scheduler) try {
  return scheduler != nullptr ? new placement_scheduler{scheduler->session} : nullptr;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void placement_stop(placement_scheduler_t* handle) {
  if (handle != nullptr) handle->stop.request_stop();
}

void placement_close(placement_scheduler_t* scheduler) { delete scheduler; }

placement_code_t placement_apply(placement_scheduler_t* scheduler, const char* input,
                                 size_t input_length, const char* options, size_t options_length,
                                 placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Apply(InputText(input, input_length),
                         ReadTextOption({options, options_length}, "cluster"));
  });
}

placement_code_t placement_delete(placement_scheduler_t* scheduler, const char* input,
                                  size_t input_length, const char* options, size_t options_length,
                                  placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Delete(InputText(input, input_length),
                          ReadTextOption({options, options_length}, "cluster"));
  });
}

placement_code_t placement_replace(placement_scheduler_t* scheduler, const char* input,
                                   size_t input_length, const char* options, size_t options_length,
                                   placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    const ReplaceOptions replace = ReadReplaceOptions({options, options_length});
    return session.Replace(InputText(input, input_length), replace.cluster, replace.kind);
  });
}

placement_code_t placement_describe(placement_scheduler_t* scheduler, const char* options,
                                    size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    CheckNoOptions({options, options_length});
    return session.DescribeFleet();
  });
}

placement_code_t placement_decide(placement_scheduler_t* scheduler, const char* input,
                                  size_t input_length, const char* options, size_t options_length,
                                  placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Decide(
        InputText(input, input_length),
        ReadDecideOptions({options, options_length}, scheduler->stop.get_token(), false));
  });
}

placement_code_t placement_decide_batch(placement_scheduler_t* scheduler, const char* input,
                                        size_t input_length, const char* options,
                                        size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Decide(
        InputText(input, input_length),
        ReadDecideOptions({options, options_length}, scheduler->stop.get_token(), true));
  });
}

placement_code_t placement_capacity(placement_scheduler_t* scheduler, const char* input,
                                    size_t input_length, const char* options, size_t options_length,
                                    placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.CountCapacity(
        InputText(input, input_length),
        ReadCapacityOptions({options, options_length}, scheduler->stop.get_token()));
  });
}

placement_code_t placement_rightsize(placement_scheduler_t* scheduler, const char* options,
                                     size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Rightsize(
        ReadRightsizeOptions({options, options_length}, scheduler->stop.get_token()));
  });
}

placement_code_t placement_whatif(placement_scheduler_t* scheduler, const char* input,
                                  size_t input_length, const char* options, size_t options_length,
                                  int (*go_on)(void* context), void* context,
                                  placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.WhatIf(InputText(input, input_length),
                          ReadWhatIfOptions({options, options_length}, scheduler->stop.get_token()),
                          [&] { return go_on == nullptr || go_on(context) != 0; });
  });
}

placement_code_t placement_reserve(placement_scheduler_t* scheduler, const char* input,
                                   size_t input_length, const char* options, size_t options_length,
                                   placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Reserve(
        InputText(input, input_length),
        ReadReserveOptions({options, options_length}, scheduler->stop.get_token(), false));
  });
}

placement_code_t placement_reserve_batch(placement_scheduler_t* scheduler, const char* input,
                                         size_t input_length, const char* options,
                                         size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Reserve(
        InputText(input, input_length),
        ReadReserveOptions({options, options_length}, scheduler->stop.get_token(), true));
  });
}

placement_code_t placement_find(placement_scheduler_t* scheduler, const char* decision,
                                size_t decision_length, const char* options, size_t options_length,
                                placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    CheckNoOptions({options, options_length});
    return session.Find(ReadReservationRef({decision, decision_length}));
  });
}

placement_code_t placement_confirm(placement_scheduler_t* scheduler, const char* decision,
                                   size_t decision_length, const char* options,
                                   size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    CheckNoOptions({options, options_length});
    return session.Confirm(ReadReservationRef({decision, decision_length}));
  });
}

placement_code_t placement_release(placement_scheduler_t* scheduler, const char* decision,
                                   size_t decision_length, const char* options,
                                   size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    CheckNoOptions({options, options_length});
    return session.Release(ReadReservationRef({decision, decision_length}));
  });
}

placement_code_t placement_allow(placement_scheduler_t* scheduler, const char* decision,
                                 size_t decision_length, const char* options, size_t options_length,
                                 placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Allow(ReadReservationRef({decision, decision_length}),
                         ReadTextOption({options, options_length}, "plugin"));
  });
}

placement_code_t placement_reject(placement_scheduler_t* scheduler, const char* decision,
                                  size_t decision_length, const char* options,
                                  size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    return session.Reject(ReadReservationRef({decision, decision_length}),
                          ReadTextOption({options, options_length}, "message"));
  });
}

placement_code_t placement_rebuild(placement_scheduler_t* scheduler, const char* options,
                                   size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    CheckNoOptions({options, options_length});
    return session.Rebuild();
  });
}

placement_code_t placement_reservations(placement_scheduler_t* scheduler, const char* options,
                                        size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    CheckNoOptions({options, options_length});
    return session.ListReservations();
  });
}

placement_code_t placement_waiting(placement_scheduler_t* scheduler, const char* options,
                                   size_t options_length, placement_reply_t** reply) {
  return Call(scheduler, reply, [&](Session& session) {
    CheckNoOptions({options, options_length});
    return session.ListWaiting();
  });
}

}  // extern "C"
}  // namespace placement::capi
