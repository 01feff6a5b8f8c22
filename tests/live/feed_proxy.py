"""Stands in for Karmada's cluster proxy: plain HTTP on 127.0.0.1, in front of two API servers.

Usage: feed_proxy.py CONTROL_PORT CONTROL_FOLDER MEMBER_PORT MEMBER_FOLDER
A folder holds ca.crt, admin.crt and admin.key. The port that it listens on is printed.
A watch of Deployments is never answered, and so lags behind that of the bindings.
"""

import contextlib
import socket
import socketserver
import ssl
import sys

PREFIX = b" /apis/cluster.karmada.io/v1alpha1/clusters/m1/proxy/"


def upstream(port, folder):
    context = ssl.create_default_context(cafile=f"{folder}/ca.crt")
    context.load_cert_chain(f"{folder}/admin.crt", f"{folder}/admin.key")
    return int(port), context


CONTROL, MEMBER = upstream(*sys.argv[1:3]), upstream(*sys.argv[3:5])


class Forwarder(socketserver.StreamRequestHandler):
    def handle(self):
        head = b""
        while (line := self.rfile.readline()).strip():
            head += line
        if b"/deployments?" in head and b"watch=" in head:
            self.rfile.read()
            return
        port, context = MEMBER if PREFIX in head else CONTROL
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", port)) as plain,
            context.wrap_socket(plain, server_hostname="127.0.0.1") as server,
        ):
            server.sendall(head.replace(PREFIX, b" /") + b"Connection: close\r\n\r\n")
            while data := server.recv(65536):
                self.wfile.write(data)


socketserver.ThreadingTCPServer.request_queue_size = 64
with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarder) as listener:
    print(listener.server_address[1], flush=True)
    listener.serve_forever()
