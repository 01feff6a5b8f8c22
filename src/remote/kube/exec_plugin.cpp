#include "src/remote/kube/exec_plugin.hpp"

#include <fmt/format.h>

#include "placement/document.hpp"
#include "placement/text.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/base64.hpp"
#include "src/remote/kube/secrets.hpp"
#include "src/remote/kube/subprocess.hpp"

namespace placement::kube {
namespace {

class ExecInfoWriter : public io::JsonWriter<ExecInfoWriter> {
 public:
  void Copy(io::Value value) {
    if (value.type() == io::Type::kObject) {
      Object([&] {
        for (const io::Value member : value.Members()) Key(member.key()).Copy(member);
      });
    } else if (value.type() == io::Type::kArray) {
      Array([&] {
        for (const io::Value item : value.Items()) Copy(item);
      });
    } else if (value.type() == io::Type::kString) {
      Write(value.Text());
    } else if (value.type() == io::Type::kNumber) {
      Raw(value.Text());
    } else {
      Raw(value.present() ? fmt::to_string(value.Bool()) : "null");
    }
  }
};

std::string ExecInfo(const Config& config) {
  ExecInfoWriter out;
  out.Object([&] {
    out.Optional("apiVersion", config.exec->api_version);
    out.Optional("kind", "ExecCredential");
    out.Key("spec").Object([&] {
      out.Key("interactive").Raw("false");
      if (!config.exec->provide_cluster_info) return;
      out.Key("cluster").Object([&] {
        out.Optional("server", config.server);
        out.Optional("tls-server-name", config.tls_server_name);
        out.Optional("certificate-authority-data", io::EncodeBase64(config.ca));
        out.Optional("proxy-url", config.proxy_url);
        const std::string& extension = config.exec->cluster_config;
        if (!extension.empty()) out.Key("config").Raw(extension);
      });
    });
  });
  return std::move(out).Finish();
}

// Throws InputError, which quotes nothing of `output`.
Credential ReadExecCredential(const std::string& output, const std::string& api_version) {
  io::JsonParser parser;
  const Result<io::Value> root = io::CatchInputError([&] { return parser.Parse(output, 1); });
  if (!root.ok() || root->type() != io::Type::kObject) {
    throw io::InputError(Status::Invalid("", "is not an ExecCredential in JSON"));
  }
  if ((*root)["kind"].Text() != "ExecCredential") (*root)["kind"].Fail("must be ExecCredential");
  if ((*root)["apiVersion"].Text() != api_version) {
    (*root)["apiVersion"].Fail(fmt::format("must be {}, as in the kubeconfig", api_version));
  }
  const io::Value status = AsMapping((*root)["status"]);
  Credential credential{.certificate = status["clientCertificateData"].String(),
                        .key = status["clientKeyData"].String()};
  if (credential.certificate.empty() != credential.key.empty() ||
      (credential.key.empty() && status["token"].empty())) {
    status.Fail("must have a token, or both clientCertificateData and clientKeyData");
  }
  if (!status["token"].empty()) {
    const Result<std::string> token = CleanToken(status["token"].Text());
    status["token"].Check(token.status());
    credential.token = *token;
  }
  if (const io::Value expiry = status["expirationTimestamp"]; !expiry.empty()) {
    const Result<std::int64_t> time = io::CatchInputError([&] { return io::DecodeTime(expiry); });
    if (!time.ok()) expiry.Fail("is not a time such as 2026-03-01T12:00:00Z");
    credential.expiry = std::chrono::sys_seconds(std::chrono::seconds(*time));
  }
  return credential;
}

}  // namespace

Status CheckExecPlugin(const ExecPlugin& plugin) {
  if (plugin.command.empty()) return Status::Invalid("command", "is required");
  if (plugin.api_version == "client.authentication.k8s.io/v1" ||
      plugin.api_version == "client.authentication.k8s.io/v1beta1") {
    return {};
  }
  return Status::Invalid("apiVersion", "must be client.authentication.k8s.io/v1 or v1beta1");
}

std::string ToJsonText(io::Value value) {
  ExecInfoWriter out;
  out.Copy(value);
  return std::move(out).Finish();
}

Result<Credential> RunExecPlugin(const Config& config, const std::stop_token& stop) {
  const ExecPlugin& plugin = *config.exec;
  std::vector<std::string> command = plugin.arguments;
  command.insert(command.begin(), plugin.command);
  std::vector<std::string> environment;
  environment.reserve(plugin.environment.size() + 1);
  for (const auto& [name, value] : plugin.environment) {
    environment.push_back(fmt::format("{}={}", name, value));
  }
  environment.push_back("KUBERNETES_EXEC_INFO=" + ExecInfo(config));

  // What follows a space may be arguments, and those may be secret.
  const std::string name = plugin.command.substr(0, plugin.command.find(' '));
  const auto failed = [&](const std::string& why) {
    return Status::Of(Status::Code::kFailed, fmt::format("the exec plugin {:?} {}", name, why));
  };
  const Result<std::string> output =
      OutputOfProgram(std::move(command), std::move(environment), plugin.timeout, stop);
  if (output.status().code() == Status::Code::kCancelled) return output.status();
  if (!output.ok()) {
    std::string why = output.status().ToString();
    if (output.status().code() == Status::Code::kNotImplemented) {
      if (name != plugin.command) why += "; no shell is used, so put its arguments in args";
      if (!plugin.install_hint.empty()) why += fmt::format("; {:?}", plugin.install_hint);
    }
    return failed(why);
  }
  Result<Credential> credential =
      io::CatchInputError([&] { return ReadExecCredential(*output, plugin.api_version); });
  if (credential.ok()) return credential;
  return failed("printed what cannot be used: " + credential.status().ToString());
}

}  // namespace placement::kube
