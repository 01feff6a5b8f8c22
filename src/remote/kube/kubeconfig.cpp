#include <fmt/format.h>

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "placement/document.hpp"
#include "placement/kube/client.hpp"
#include "src/formats/text/base64.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/text/yaml_parser.hpp"
#include "src/remote/kube/exec_plugin.hpp"
#include "src/remote/kube/secrets.hpp"

namespace placement::kube {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWaysToSignIn =
    "use client-certificate and client-key, token, tokenFile or exec";

std::string EnvironmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool PathExists(const fs::path& path) {
  std::error_code error;
  return fs::status(path, error).type() != fs::file_type::not_found;
}

// A context, cluster or user, with the file that defines it.
struct Section {
  io::Value body;
  std::string file;

  [[nodiscard]] std::string Resolve(std::string_view path) const {
    return path.empty() ? "" : (fs::absolute(file).parent_path() / path).string();
  }

  // The content of `field`-data, or else of the file that `field` names.
  [[nodiscard]] std::string Pem(const std::string& field) const {
    const std::string data_field = field + "-data";
    const io::Value data = body[data_field];
    const io::Value source = data.empty() ? body[field] : data;
    if (source.empty()) return "";
    const Result<std::string> pem =
        data.empty() ? ReadSmallFile(Resolve(source.Text())) : io::DecodeBase64(data);
    source.Check(pem.status());
    if (pem->find("-----BEGIN ") == std::string::npos) source.Fail("does not hold PEM text");
    return *pem;
  }
};

template <typename Work>
void InKubeconfig(const std::string& file, const Work& work) {
  try {
    work();
  } catch (const io::InputError& error) {
    if (error.line() == 0) throw io::InputError(error.status().In(file));
    // The parser quotes the name of an unknown alias, which may be a token that starts with *.
    std::string message = error.status().ToString();
    if (const std::size_t quote = message.find('"'); quote != std::string::npos) {
      message.replace(quote, message.rfind('"') + 1 - quote, "here");
    }
    throw io::InputError(Status::Invalid("", message).In(fmt::format("{}:{}", file, error.line())));
  }
}

void ReadClusterSection(const Section& cluster, Config& config) {
  const io::Value body = cluster.body;
  body.CheckSpelling({"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url",
                      "certificate-authority", "certificate-authority-data", "disable-compression",
                      "extensions"});
  if (const io::Value insecure = body["insecure-skip-tls-verify"]; AsFlag(insecure)) {
    insecure.Fail(
        "is not supported, as certificates are always verified; give certificate-authority, and "
        "tls-server-name if the certificate is for another name");
  }
  config.server = body["server"].Required().Text();
  config.tls_server_name = body["tls-server-name"].Text();
  config.proxy_url = body["proxy-url"].Text();
  config.ca = cluster.Pem("certificate-authority");
  for (const io::Value extension : AsSequence(body["extensions"]).Items()) {
    if (config.exec && AsMapping(extension)["name"].Text() == "client.authentication.k8s.io/exec") {
      config.exec->cluster_config = ToJsonText(extension["extension"]);
    }
  }
}

ExecPlugin ReadExecSection(const Section& user) {
  const io::Value exec = AsMapping(user.body["exec"]);
  exec.CheckSpelling({"apiVersion", "command", "args", "env", "installHint", "provideClusterInfo",
                      "interactiveMode"});
  if (exec["interactiveMode"].Text() == "Always") {
    exec["interactiveMode"].Fail(
        "cannot be Always, as a plugin gets no terminal; sign in first, and use IfAvailable");
  }
  ExecPlugin plugin{.api_version = exec["apiVersion"].String(),
                    .command = exec["command"].String(),
                    .arguments = AsSequence(exec["args"]).Strings(),
                    .provide_cluster_info = AsFlag(exec["provideClusterInfo"]),
                    .install_hint = exec["installHint"].String()};
  exec.Check(CheckExecPlugin(plugin));
  if (plugin.command.find('/') != std::string::npos) plugin.command = user.Resolve(plugin.command);
  for (const io::Value entry : AsSequence(exec["env"]).Items()) {
    const std::string_view name = AsMapping(entry)["name"].Required().Text();
    plugin.environment.emplace_back(name, entry["value"].Text());
  }
  return plugin;
}

void ReadUserSection(const Section& user, Config& config) {
  const io::Value body = user.body;
  body.CheckSpelling({"client-certificate", "client-certificate-data", "client-key",
                      "client-key-data", "token", "tokenFile", "exec", "auth-provider", "username",
                      "password", "as", "as-uid", "as-groups", "as-user-extra", "extensions"});
  const auto refuse = [&](std::initializer_list<std::string_view> fields, std::string_view why) {
    for (const std::string_view field : fields) {
      if (!body[field].empty()) body[field].Fail(fmt::format("{}; {}", why, kWaysToSignIn));
    }
  };
  refuse({"auth-provider"}, "is not supported");
  refuse({"username", "password"}, "basic authentication is not supported");
  refuse({"as", "as-uid", "as-groups", "as-user-extra"},
         "impersonation is not supported, so give that user's own credentials");

  config.client_certificate = user.Pem("client-certificate");
  config.client_key = user.Pem("client-key");
  config.token = body["token"].Text();
  config.token_file = user.Resolve(body["tokenFile"].Text());
  if (body["exec"].present()) config.exec = ReadExecSection(user);
}

// Files merged as kubectl merges them: the first to give a name, or the current context, decides.
class Kubeconfigs {
 public:
  void Add(const std::string& file) {
    files_.append(files_.empty() ? "" : ", ").append(file);
    std::error_code error;
    can_be_read_again_ = can_be_read_again_ && fs::is_regular_file(file, error);
    InKubeconfig(file, [&] {
      const Result<std::string> text = ReadSmallFile(file);
      io::ThrowIfError(text.status());
      io::ParseYaml(*text, trees_.emplace_back());
      const io::Value root = AsMapping(io::Value(trees_.back()));
      root.CheckNoRepeats();
      if (current_.empty()) current_ = root["current-context"].Text();
      for (auto& [noun, sections] : sections_) {
        const std::string plural = noun + "s";
        std::set<std::string_view> names;
        for (const io::Value entry : AsSequence(root[plural]).Items()) {
          const io::Value name = AsMapping(entry)["name"];
          if (!names.insert(name.Text()).second) name.Fail("is given twice; rename one");
          sections.emplace(name.Text(), Section{AsMapping(entry[noun]), file});
        }
      }
    });
  }

  [[nodiscard]] Config Choose(const std::string& context_name) const {
    const Section& context = Find("context", context_name.empty() ? current_ : context_name);
    Config config;
    std::string cluster_name;
    std::string user_name;
    InKubeconfig(context.file, [&] {
      context.body.CheckSpelling({"cluster", "user", "namespace", "extensions"});
      cluster_name = context.body["cluster"].Required().Text();
      user_name = context.body["user"].Text();
      const io::Value space = context.body["namespace"];
      if (!space.empty()) config.default_namespace = space.Text();
    });
    if (!user_name.empty()) {
      const Section& user = Find("user", user_name);
      InKubeconfig(user.file, [&] { ReadUserSection(user, config); });
    }
    const Section& cluster = Find("cluster", cluster_name);
    InKubeconfig(cluster.file, [&] { ReadClusterSection(cluster, config); });
    return config;
  }

  [[nodiscard]] const std::string& current() const { return current_; }
  [[nodiscard]] bool can_be_read_again() const { return can_be_read_again_; }  // Unlike a pipe.

 private:
  [[nodiscard]] const Section& Find(const std::string& noun, const std::string& name) const {
    const auto& sections = sections_.at(noun);
    if (const auto found = sections.find(name); found != sections.end()) return found->second;
    std::string names;
    for (const auto& entry : sections) {
      names.append(names.empty() ? "there are: " : ", ").append(io::Quote(entry.first));
    }
    const std::string problem = name.empty()
                                    ? "there is no current-context, so name a context"
                                    : fmt::format("there is no {} {}", noun, io::Quote(name));
    throw io::InputError(Status::Invalid("", fmt::format("{}; {}", problem,
                                                         names.empty() ? "there are none" : names))
                             .In(files_));
  }

  std::deque<io::Tree> trees_;
  std::map<std::string, std::map<std::string, Section>> sections_ = {
      {"cluster", {}}, {"context", {}}, {"user", {}}};
  std::string current_;
  std::string files_;
  bool can_be_read_again_ = true;
};

std::optional<Config> InClusterConfig(const fs::path& folder) {
  std::string host = EnvironmentValue("KUBERNETES_SERVICE_HOST");
  const std::string port = EnvironmentValue("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty() || !PathExists(folder / "token")) return std::nullopt;
  if (host.find(':') != std::string::npos) host = fmt::format("[{}]", host);
  const Result<std::string> ca = ReadSmallFile(folder / "ca.crt");
  io::ThrowIfError(ca.status().In((folder / "ca.crt").string()));
  Config config{.server = fmt::format("https://{}:{}", host, port),
                .ca = *ca,
                .token_file = folder / "token"};
  const Result<std::string> space = ReadSmallFile(folder / "namespace");
  if (space.ok() && !space->empty()) config.default_namespace = space->substr(0, space->find('\n'));
  return config;
}

// Messages repeat a path, so the content of a kubeconfig must not pass for one.
void CheckIsPath(const std::string& given, const std::string& what) {
  if (given.find_first_of("\n{") == std::string::npos && given.size() < 1024) return;
  if (PathExists(given.substr(0, given.find(':')))) return;
  throw io::InputError(Status::Invalid(what, "must be the path of a file, not its content"));
}

std::vector<std::string> FilesOfVariable(const std::string& variable) {
  CheckIsPath(variable, "$KUBECONFIG");
  std::vector<std::string> files;
  for (std::size_t at = 0, end = 0; at < variable.size(); at = end + 1) {
    end = std::min(variable.find(':', at), variable.size());
    std::string file = variable.substr(at, end - at);
    if (!file.empty() && PathExists(file)) files.push_back(std::move(file));
  }
  if (!files.empty()) return files;
  throw io::InputError(
      Status::Invalid("$KUBECONFIG", "names no file that exists: " + io::Quote(variable)));
}

// What the files say of another server must never be sent to this one.
Config WithReload(Config config, ConfigSource source) {
  config.reload = [source = std::move(source), server = config.server]() -> Result<Config> {
    Result<Config> fresh = LoadConfig(source);
    if (fresh.ok() && fresh->server != server) return Status::Invalid("server", "has changed");
    return fresh;
  };
  return config;
}

Config LoadOrThrow(ConfigSource source) {
  Kubeconfigs merged;
  if (!source.kubeconfig.empty()) {
    CheckIsPath(source.kubeconfig, "kubeconfig");
    merged.Add(source.kubeconfig);
  } else if (const std::string variable = EnvironmentValue("KUBECONFIG"); !variable.empty()) {
    for (const std::string& file : FilesOfVariable(variable)) merged.Add(file);
  } else {
    if (source.context.empty()) {
      if (auto config = InClusterConfig(source.service_account_folder))
        return WithReload(*std::move(config), source);
    }
    const std::string file = EnvironmentValue("HOME") + "/.kube/config";
    if (!PathExists(file)) {
      throw io::InputError(Status::Invalid(
          "", fmt::format("there is no {}; name a kubeconfig, set $KUBECONFIG, or run in a pod "
                          "that has a service account",
                          file)));
    }
    merged.Add(file);
  }
  Config config = merged.Choose(source.context);
  if (!merged.can_be_read_again()) return config;
  if (source.context.empty()) source.context = merged.current();  // That may change.
  config.context = source.context;
  return WithReload(std::move(config), std::move(source));
}

}  // namespace

Result<Config> LoadConfig(const ConfigSource& source) {
  return io::CatchInputError([&] { return LoadOrThrow(source); });
}

}  // namespace placement::kube
