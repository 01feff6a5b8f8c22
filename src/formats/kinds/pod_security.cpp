#include "src/formats/kinds/pod_security.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

namespace placement::io {

namespace {

bool IsAmong(std::string_view text, std::initializer_list<std::string_view> allowed) {
  return std::ranges::find(allowed, text) != allowed.end();
}

std::vector<Value> ContainersOf(Value spec) {
  std::vector<Value> all;
  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const Value each : spec[list].Items()) all.push_back(each);
  }
  return all;
}

std::string In(Value container, std::string_view fault) {
  return fault.empty() ? "" : fmt::format("in container {:?}, {}", container["name"].Text(), fault);
}

// Each of these functions gives the first rule that is broken, or nothing.

// The rules that apply alike to the securityContext of a pod and to that of a container.
std::string BaselineOfContext(Value context) {
  const Value selinux = context["seLinuxOptions"];
  if (context["windowsOptions"]["hostProcess"].Bool()) return "hostProcess is true";
  if (context["appArmorProfile"]["type"].Text() == "Unconfined")
    return "appArmorProfile is Unconfined";
  if (context["seccompProfile"]["type"].Text() == "Unconfined")
    return "seccompProfile is Unconfined";
  if (!selinux["user"].empty() || !selinux["role"].empty() ||
      !IsAmong(selinux["type"].Text(),
               {"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}))
    return "seLinuxOptions has a user, a role or a type of its own";
  return "";
}

std::string BaselineOfContainer(Value container) {
  const Value context = container["securityContext"];
  if (context["privileged"].Bool()) return "privileged is true";
  if (!IsAmong(context["procMount"].Text(), {"", "Default"})) return "procMount is not Default";
  for (const Value added : context["capabilities"]["add"].Items()) {
    if (!IsAmong(added.Text(),
                 {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
                  "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"}))
      return fmt::format("the capability {} is added", added.Text());
  }
  for (const Value port : container["ports"].Items()) {
    if (port["hostPort"].Int32() != 0) return "a hostPort is used";
  }
  const Value hooks = container["lifecycle"];
  for (const Value probe : {container["livenessProbe"], container["readinessProbe"],
                            container["startupProbe"], hooks["postStart"], hooks["preStop"]}) {
    if (!probe["httpGet"]["host"].empty() || !probe["tcpSocket"]["host"].empty())
      return "a probe or a hook names a host";
  }
  return BaselineOfContext(context);
}

std::string Baseline(Value pod) {
  const Value spec = pod["spec"];
  for (const std::string_view shared : {"hostNetwork", "hostPID", "hostIPC"}) {
    if (spec[shared].Bool()) return fmt::format("{} is true", shared);
  }
  for (const Value volume : spec["volumes"].Items()) {
    if (volume["hostPath"].present())
      return fmt::format("volume {:?} is a hostPath", volume["name"].Text());
  }
  for (const Value sysctl : spec["securityContext"]["sysctls"].Items()) {
    if (!IsAmong(sysctl["name"].Text(),
                 {"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range",
                  "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
                  "net.ipv4.ping_group_range", "net.ipv4.tcp_fin_timeout",
                  "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes",
                  "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_rmem", "net.ipv4.tcp_syncookies",
                  "net.ipv4.tcp_wmem"}))
      return fmt::format("the sysctl {} is set", sysctl["name"].Text());
  }
  for (const Value each : pod["metadata"]["annotations"].Members()) {
    if (each.key().starts_with("container.apparmor.security.beta.kubernetes.io/") &&
        !IsAmong(each.Text(), {"", "runtime/default"}) && !each.Text().starts_with("localhost/"))
      return "an annotation asks for no AppArmor profile";
  }
  for (const Value container : ContainersOf(spec)) {
    if (const std::string fault = BaselineOfContainer(container); !fault.empty())
      return In(container, fault);
  }
  return BaselineOfContext(spec["securityContext"]);
}

std::string RestrictedOfContainer(Value container, Value spec) {
  const Value own = container["securityContext"];
  const Value shared = spec["securityContext"];
  if (!own["runAsNonRoot"].Bool(shared["runAsNonRoot"].Bool()) ||
      !shared["runAsNonRoot"].Bool(true))
    return "runAsNonRoot is not true";
  if (own["runAsUser"].Int64(1) == 0 || shared["runAsUser"].Int64(1) == 0) return "runAsUser is 0";
  if (spec["os"]["name"].Text() == "windows") return "";
  if (own["allowPrivilegeEscalation"].Bool(true)) return "allowPrivilegeEscalation is not false";
  if (own["seccompProfile"]["type"].empty() && shared["seccompProfile"]["type"].empty())
    return "there is no seccompProfile";
  if (std::ranges::count(own["capabilities"]["drop"].Strings(), "ALL") == 0)
    return "capabilities.drop lacks ALL";
  for (const Value added : own["capabilities"]["add"].Items()) {
    if (added.Text() != "NET_BIND_SERVICE")
      return fmt::format("the capability {} is added", added.Text());
  }
  return "";
}

std::string Restricted(Value spec) {
  for (const Value volume : spec["volumes"].Items()) {
    for (const Value source : volume.Members()) {
      if (source.present() &&
          !IsAmong(source.key(),
                   {"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image",
                    "persistentVolumeClaim", "projected", "secret"}))
        return fmt::format("volume {:?} is of the type {}", volume["name"].Text(), source.key());
    }
  }
  for (const Value container : ContainersOf(spec)) {
    if (const std::string fault = RestrictedOfContainer(container, spec); !fault.empty())
      return In(container, fault);
  }
  return "";
}

}  // namespace

PodSecurity JudgeSecurity(Value pod) { return {Baseline(pod), Restricted(pod["spec"])}; }

}  // namespace placement::io
