"""Stands in for Karmada's quota webhook, on 127.0.0.1. It refuses every binding that it is shown.

Usage: quota_webhook.py FOLDER
The folder holds server.crt and server.key. The port that it listens on is printed.
"""

import http.server
import json
import ssl
import sys


class Refuser(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        review["response"] = {
            "uid": review.pop("request")["uid"],
            "allowed": False,
            "status": {"code": 403, "reason": "QuotaExceeded", "message": "over quota"},
        }
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(f"{sys.argv[1]}/server.crt", f"{sys.argv[1]}/server.key")
with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Refuser) as listener:
    listener.socket = context.wrap_socket(listener.socket, server_side=True)
    print(listener.server_address[1], flush=True)
    listener.serve_forever()
