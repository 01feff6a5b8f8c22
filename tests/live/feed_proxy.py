"""Stands in for Karmada's cluster proxy: plain HTTP on 127.0.0.1, in front of two API servers.

Usage: feed_proxy.py CONTROL_PORT CONTROL_FOLDER MEMBER_PORT MEMBER_FOLDER
A folder holds ca.crt, admin.crt and admin.key. The port that it listens on is printed.

As the real proxy does, it calls the member as a service account that impersonates the caller and
the caller's groups. That account may impersonate only the subjects that the control plane has bound
to clusters/proxy. A watch of Deployments is never answered, and so lags behind the bindings'.
"""

import contextlib
import http.client
import json
import re
import socket
import socketserver
import ssl
import sys

PREFIX = b" /apis/cluster.karmada.io/v1alpha1/clusters/m1/proxy/"
RBAC = "/apis/rbac.authorization.k8s.io/v1"


class Upstream:
    def __init__(self, port, folder):
        self.port = int(port)
        self.anonymous = ssl.create_default_context(cafile=f"{folder}/ca.crt")
        self.admin = ssl.create_default_context(cafile=f"{folder}/ca.crt")
        self.admin.load_cert_chain(f"{folder}/admin.crt", f"{folder}/admin.key")

    def call(self, method, path, body=None, token=None):
        tls = self.anonymous if token else self.admin
        headers = {"Content-Type": "application/json",
                   **({"Authorization": token} if token else {})}
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", self.port,
                                                            context=tls)) as server:
            server.request(method, path, None if body is None else json.dumps(body), headers)
            return json.load(server.getresponse())


def make_impersonator():
    roles = {role["metadata"]["name"]
             for role in CONTROL.call("GET", RBAC + "/clusterroles")["items"]
             if any("clusters/proxy" in rule.get("resources", []) for rule in role["rules"] or [])}
    rules = [{"apiGroups": [""], "resources": [subject["kind"].lower() + "s"],
              "verbs": ["impersonate"],
              "resourceNames": [subject["name"]]}
             for binding in CONTROL.call("GET", RBAC + "/clusterrolebindings")["items"]
             if binding["roleRef"]["name"] in roles for subject in binding["subjects"]]
    named = {"metadata": {"name": "impersonator"}}
    accounts = "/api/v1/namespaces/default/serviceaccounts"
    MEMBER.call("POST", accounts, named)
    MEMBER.call("PUT", RBAC + "/clusterroles/impersonator", {**named, "rules": rules})
    MEMBER.call("POST", RBAC + "/clusterrolebindings", {
        **named, "roleRef": {"kind": "ClusterRole", "name": "impersonator"},
        "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": "impersonator"}]})
    return MEMBER.call("POST", accounts + "/impersonator/token", {})["status"]["token"]


def impersonating(head):
    token = re.search(rb"Authorization: (.*)\r\n", head)
    user = CONTROL.call("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {},
                        token[1].decode())["status"]["userInfo"]
    lines = [f"Authorization: Bearer {IMPERSONATOR}", f"Impersonate-User: {user['username']}",
             *(f"Impersonate-Group: {group}" for group in user["groups"]
               if group != "system:authenticated")]
    return head.replace(PREFIX, b" /").replace(token[0],
                                               "".join(each + "\r\n" for each in lines).encode())


class Forwarder(socketserver.StreamRequestHandler):
    def handle(self):
        head = b""
        while (line := self.rfile.readline()).strip():
            head += line
        if b"/deployments?" in head and b"watch=" in head:
            self.rfile.read()
            return
        upstream, head = (MEMBER, impersonating(head)) if PREFIX in head else (CONTROL, head)
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", upstream.port)) as plain,
            upstream.anonymous.wrap_socket(plain, server_hostname="127.0.0.1") as server,
        ):
            server.sendall(head + b"Connection: close\r\n\r\n")
            while data := server.recv(65536):
                self.wfile.write(data)


CONTROL, MEMBER = Upstream(*sys.argv[1:3]), Upstream(*sys.argv[3:5])
IMPERSONATOR = make_impersonator()
socketserver.ThreadingTCPServer.request_queue_size = 64
with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarder) as listener:
    print(listener.server_address[1], flush=True)
    listener.serve_forever()
