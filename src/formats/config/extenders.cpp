#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <utility>

#include "src/formats/config/settings.hpp"
#include "src/formats/text/base64.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

// Go's notation: a run of numbers with units, as in 1m30s.
std::chrono::milliseconds DecodeDuration(Value value) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array<Unit, 7> kUnits = {
      {{"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}}};
  constexpr std::string_view kDigits = "0123456789.";
  std::string_view rest = value.Text() == "0" ? "" : value.Text();
  const auto take = [&](std::size_t length) {
    const std::string_view head = rest.substr(0, length);
    rest.remove_prefix(head.size());
    return head;
  };
  Milliseconds total{};
  while (!rest.empty()) {
    const std::string_view digits = take(rest.find_first_not_of(kDigits));
    const auto* unit = std::ranges::find(kUnits, take(rest.find_first_of(kDigits)), &Unit::first);
    double count = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
    if (error != std::errc() || end != digits.end() || unit == kUnits.end()) {
      value.Fail(
          fmt::format("{} is not a duration; write it as 500ms, 5s or 1m30s", Quote(value.Text())));
    }
    total += Milliseconds(count * unit->second);
  }
  if (total > std::chrono::hours(24)) value.Fail("is too long; write at most 24h");
  return std::chrono::ceil<std::chrono::milliseconds>(total);
}

HttpExtenderOptions::Tls DecodeTls(Value tls) {
  tls.CheckFields(
      {"insecure", "serverName", "certFile", "keyFile", "caFile", "certData", "keyData", "caData"});
  return {.insecure = tls["insecure"].Bool(),
          .server_name = tls["serverName"].String(),
          .ca_file = tls["caFile"].String(),
          .ca_data = DecodeBase64(tls["caData"]),
          .cert_file = tls["certFile"].String(),
          .cert_data = DecodeBase64(tls["certData"]),
          .key_file = tls["keyFile"].String(),
          .key_data = DecodeBase64(tls["keyData"])};
}

bool IsExtendedResource(std::string_view name) {
  const std::size_t slash = name.find('/');
  return std::ranges::count(name, '/') == 1 && slash > 0 && slash + 1 < name.size() &&
         !name.substr(0, slash).ends_with("kubernetes.io") && !name.starts_with("requests.");
}

HttpExtenderOptions::ManagedResource DecodeManaged(Value resource, Settings& settings) {
  resource.CheckFields({"name", "ignoredByScheduler"});
  const Value name = resource["name"].Required();
  if (!IsExtendedResource(name.Text())) {
    name.Fail(fmt::format("{} is not an extended resource; write it as example.com/device",
                          Quote(name.Text())));
  }
  settings.Claim("the extender of " + name.String(), name);
  return {.name = name.String(), .ignored_by_scheduler = resource["ignoredByScheduler"].Bool()};
}

HttpExtenderOptions DecodeExtender(Value entry, Settings& settings) {
  entry.CheckFields({"urlPrefix", "filterVerb", "prioritizeVerb", "preemptVerb", "bindVerb",
                     "weight", "httpTimeout", "nodeCacheCapable", "ignorable", "managedResources",
                     "enableHTTPS", "tlsConfig"});
  HttpExtenderOptions options{
      .url_prefix = entry["urlPrefix"].Required().String(),
      .filter_verb = entry["filterVerb"].String(),
      .prioritize_verb = entry["prioritizeVerb"].String(),
      .preempt_verb = entry["preemptVerb"].String(),
      .bind_verb = entry["bindVerb"].String(),
      .weight = entry["weight"].Int32(),
      .node_cache_capable = entry["nodeCacheCapable"].Bool(),
      .ignorable = entry["ignorable"].Bool(),
      .managed_resources = entry["managedResources"].List(
          [&](Value resource) { return DecodeManaged(resource, settings); }),
      .tls = DecodeTls(entry["tlsConfig"])};
  if (const auto timeout = DecodeDuration(entry["httpTimeout"]); timeout.count() > 0) {
    options.timeout = timeout;
  }
  if (!options.bind_verb.empty()) settings.Claim("the extender that binds", entry["bindVerb"]);
  if (entry["enableHTTPS"].Bool() && options.url_prefix.starts_with("http:")) {
    settings.result.warnings.push_back(fmt::format(
        "{} has enableHTTPS but an http URL, so its calls are not encrypted", entry.Path()));
  }
  return options;
}

}  // namespace

void ApplyExtenders(Value list, Settings& settings) {
  for (const Value entry : list.Items()) {
    const HttpExtenderOptions options = DecodeExtender(entry, settings);
    if (!settings.make_extender) continue;
    Result<std::shared_ptr<const Extender>> extender = settings.make_extender(options);
    entry.Check(extender.status());
    settings.result.profile.extenders.push_back(*std::move(extender));
  }
  if (!list.empty() && !settings.make_extender) {
    settings.result.warnings.emplace_back(
        "extenders are not called, so their filters and scores are left out");
  }
}

}  // namespace placement::io
