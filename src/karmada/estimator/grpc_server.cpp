#include "src/karmada/estimator/grpc_server.hpp"

#include <fmt/format.h>
#include <grpcpp/alarm.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>

#include "src/remote/net/server/address.hpp"
#include "src/remote/net/server/tls.hpp"

namespace placement::estimator {
namespace {

using namespace std::chrono_literals;

constexpr int kMostMessageBytes = 1 << 20;

Result<net::Address> CheckExposure(const EstimatorOptions& options) {
  const Result<net::Address> address = net::Address::ParseOption(options.listen, 10352);
  if (!address.ok()) return address.status().Under("--listen");
  const net::TlsFiles files{options.tls_certificate, options.tls_key, options.client_ca};
  if (!address->loopback() && (files.certificate.empty() || files.client_ca.empty())) {
    return Status::Invalid(
        "--listen",
        fmt::format("{} is not loopback, so it needs --tls-cert, --tls-key and --client-ca",
                    address->ToString()));
  }
  // gRPC would only log what is wrong with the files, and then refuse every client.
  const Result<net::TlsContext> checked = net::MakeTlsContext(files);
  if (!checked.ok()) return checked.status();
  return *address;
}

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const EstimatorOptions& options) {
  using grpc::experimental::FileWatcherCertificateProvider;
  if (options.tls_certificate.empty()) return grpc::InsecureServerCredentials();
  constexpr unsigned int kSecondsBetweenReads = 2;
  grpc::experimental::TlsServerCredentialsOptions tls(
      std::make_shared<FileWatcherCertificateProvider>(options.tls_key, options.tls_certificate,
                                                       options.client_ca, kSecondsBetweenReads));
  tls.watch_identity_key_cert_pairs();
  if (!options.client_ca.empty()) {
    tls.watch_root_certs();
    tls.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(tls);
}

// A call has one operation under way at a time, whose tag is the call. So the completion queue owns
// it in between, and hands it to whichever thread is free.
class GrpcServer {
 public:
  explicit GrpcServer(GrpcHandler handler) : handler_(std::move(handler)) {}
  GrpcServer(const GrpcServer&) = delete;
  GrpcServer& operator=(const GrpcServer&) = delete;
  ~GrpcServer() {
    if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + 1s);
    {
      const std::scoped_lock lock(stopping_);
      is_stopped_ = true;
      if (queue_ != nullptr) queue_->Shutdown();
    }
    threads_.clear();
  }

  // Returns the port, or 0 if it cannot listen.
  int Start(const std::string& address, const EstimatorOptions& options) {
    int port = 0;
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, CredentialsOf(options), &port)
        .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
        .AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 1000)
        .AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0)
        .SetMaxReceiveMessageSize(kMostMessageBytes)
        .SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false)
        .SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false)
        .SetResourceQuota(grpc::ResourceQuota().Resize(std::size_t{256} << 20))
        .RegisterAsyncGenericService(&service_);
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    for (unsigned int i = 0; i < std::max(std::thread::hardware_concurrency(), 2U); ++i) {
      if (server_ != nullptr) Accept();
      threads_.emplace_back([this] { Work(); });
    }
    return server_ != nullptr ? port : 0;
  }

 private:
  struct Call {
    enum class Awaits : std::uint8_t { kCaller, kMessage, kAlarm, kEnd };

    Awaits awaits = Awaits::kCaller;
    grpc::GenericServerContext context;
    grpc::GenericServerAsyncReaderWriter stream{&context};
    grpc::ByteBuffer message;
    std::optional<grpc::Alarm> alarm;
  };

  void Accept() {
    Call* const call = std::make_unique<Call>().release();
    service_.RequestCall(&call->context, &call->stream, queue_.get(), queue_.get(), call);
  }

  void Work() {
    void* tag = nullptr;
    for (bool ok = false; queue_->Next(&tag, &ok);) {
      std::unique_ptr<Call> call(static_cast<Call*>(tag));
      const std::shared_lock lock(stopping_);
      if (is_stopped_ || call->awaits == Call::Awaits::kEnd ||
          (!ok && call->awaits == Call::Awaits::kCaller))
        continue;
      Advance(*call.release(), ok);
    }
  }

  void Advance(Call& call, bool ok) {
    if (call.awaits == Call::Awaits::kCaller) {
      Accept();
      call.awaits = Call::Awaits::kMessage;
      return call.stream.Read(&call.message, &call);
    }
    call.awaits = Call::Awaits::kEnd;
    grpc::Slice bytes;
    if (!ok || !call.message.DumpToSingleSlice(&bytes).ok())
      return call.stream.Finish({grpc::StatusCode::INVALID_ARGUMENT, "the call has no message"},
                                &call);
    const auto& metadata = call.context.client_metadata();
    const auto object = metadata.find("object");
    const std::optional<Result<std::string>> reply =
        handler_({call.context.method(),
                  {reinterpret_cast<const char*>(bytes.begin()), bytes.size()},
                  object == metadata.end()
                      ? ""
                      : std::string_view(object->second.data(), object->second.size())});
    if (!reply) {
      call.awaits = Call::Awaits::kAlarm;
      call.alarm.emplace().Set(queue_.get(), std::chrono::system_clock::now() + 3ms, &call);
    } else if (reply->ok()) {
      const grpc::Slice slice(**reply);
      call.stream.WriteAndFinish(grpc::ByteBuffer(&slice, 1), {}, grpc::Status::OK, &call);
    } else {
      const bool is_unknown = reply->status().code() == Status::Code::kNotImplemented;
      call.stream.Finish(
          {is_unknown ? grpc::StatusCode::UNIMPLEMENTED : grpc::StatusCode::INVALID_ARGUMENT,
           reply->status().ToString().substr(0, 1000)},
          &call);
    }
  }

  const GrpcHandler handler_;
  grpc::AsyncGenericService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::shared_mutex stopping_;  // Nothing may be started on a queue that has been shut down.
  bool is_stopped_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace

Result<std::shared_ptr<void>> ServeGrpc(const EstimatorOptions& options, GrpcHandler handler,
                                        const net::Log& log) {
  const Result<net::Address> address = CheckExposure(options);
  if (!address.ok()) return address.status();
  const std::string text = address->ToString();
  const auto server = std::make_shared<GrpcServer>(std::move(handler));
  const int port = server->Start(text, options);
  if (port == 0) return Status::Invalid("--listen", "cannot listen on " + text);
  log.Write(net::Log::Level::kInfo, "serving",
            {{"address", fmt::format("{}:{}", text.substr(0, text.rfind(':')), port)}});
  return std::shared_ptr<void>(server);
}

}  // namespace placement::estimator
