import socket
import ssl
import subprocess
import time

from harness import ServiceCase, workload

TOKEN = "0123456789abcdef%41"


class AccessTest(ServiceCase):
    def certificate(self, name):
        """Returns the files of a certificate that signs itself, and of its key."""
        files = self.folder / f"{name}.crt", self.folder / f"{name}.key"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-noenc", "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1",
             "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
        return files

    def test_other_addresses_need_tls_and_a_way_to_know_the_caller(self):
        # The missing configuration ends whatever gets past the check, before it can listen.
        stop = ["--config", self.folder / "missing.yaml"]
        file = self.write("any", TOKEN)
        tls, token = ["--tls-cert", file, "--tls-key", file], ["--token-file", file]
        for address in ("0.0.0.0:0", "[::]:0"):
            for flags in ([], tls, token):
                self.assert_no_start([*stop, "--listen", address, *flags], "is not loopback")
            for flags in (tls + token, tls + ["--client-ca", file]):
                self.assert_no_start([*stop, "--listen", address, *flags], "missing.yaml")

    def test_bad_settings_are_named(self):
        short = self.write("short", "secret\n")
        for flags, words in ((["--token-file", short], "16 to 4096"),
                             (["--token-file", self.write("two", f"{TOKEN}\n{TOKEN}")], "one word"),
                             (["--token-file", ""], "--token-file"),
                             (["--tls-cert", short], "go together"),
                             (["--client-ca", short], "needs --tls-cert"),
                             (["--tls-cert", short, "--tls-key", short], "as PEM"),
                             (["--tls-cert", self.certificate("a")[0],
                               "--tls-key", self.certificate("b")[1]], "the certificate's key"),
                             (["--max-connections", 10], "probes"),
                             (["--reserved-for", "0s"], "--reserved-for")):
            with self.subTest(words):
                self.assert_no_start(["--listen", "127.0.0.1:0", *flags], words)
        self.assert_no_start(["--listen", "127.0.0.1"], "an IP address and a port")
        self.assert_no_start(["--listen", self.start().address], "in use")

    def test_web_pages_cannot_drive_an_open_service(self):
        server = self.serve()
        for header, value in (("Origin", "https://page.example"), ("Origin", "null"),
                              ("Host", "page.example"), ("Host", "127.0.0.1.page.example:80")):
            reply = server.post("/v1/reserve", workload("web", 4), headers={header: value})
            self.assert_refused(reply, 403, "token")
        for host in ("localhost", "LocalHost:8471", "127.0.0.1:1", "[::1]", "[::1]:8471"):
            reply = server.post("/v1/decide", workload("db"), headers={"Host": host})
            self.assertEqual(reply.json["status"], "Scheduled")

    def test_a_token_guards_all_but_the_probes(self):
        server = self.serve("--token-file", self.write("token", f"\ufeff{TOKEN}\r\n"),
                            "--log-level", "debug")
        for path in ("/healthz", "/readyz"):
            self.assertEqual(server.get(path).status, 200)
        for path in ("/v1/fleet", "/metrics"):
            for given in ("", TOKEN, f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}0"):
                reply = server.get(path, headers={"Authorization": given})
                self.assert_refused(reply, 401, "token")
            headers = {"Authorization": f"bearer {TOKEN}", "Host": "placement.example"}
            self.assertEqual(server.get(path, headers=headers).status, 200)
        self.assertEqual(server.stop(), 0)
        self.assertNotIn(TOKEN[:16], str(server.log))

    def test_a_new_token_and_certificate_need_no_restart(self):
        own = self.certificate("own")
        server = self.serve("--tls-cert", own[0], "--tls-key", own[1],
                            "--token-file", self.write("token", TOKEN))
        self.certificate("own")
        self.write("token", TOKEN[::-1])
        time.sleep(1.1)
        tls = ssl.create_default_context(cafile=own[0])
        statuses = [server.get("/v1/fleet", headers={"Authorization": f"Bearer {token}"},
                               tls=tls).status for token in (TOKEN, TOKEN[::-1])]
        self.assertEqual(statuses, [401, 200])

    def test_client_certificates_guard_all_but_the_probes(self):
        own, friend, stranger = map(self.certificate, ("own", "friend", "stranger"))
        server = self.serve("--tls-cert", own[0], "--tls-key", own[1], "--client-ca", friend[0])

        def holding(files):
            context = ssl.create_default_context(cafile=own[0])
            if files:
                context.load_cert_chain(*files)
            return context
        reply = server.post("/v1/decide", workload("web").ljust(1 << 20), tls=holding(friend))
        self.assertEqual(reply.json["status"], "Scheduled")
        reply = server.get("/v1/fleet", tls=holding(friend), headers={"Origin": "null"})
        self.assert_refused(reply, 403, "web pages")
        self.assertEqual(server.get("/readyz", tls=holding(None)).status, 200)
        self.assert_refused(server.get("/v1/fleet", tls=holding(None)), 401, "certificate")
        self.assertRaises(OSError, server.get, "/v1/fleet", tls=holding(stranger))
        self.assertIn("verify", server.await_log("TLS handshake failed")["error"])

    def test_ipv6(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6 loopback")
        self.assertEqual(self.serve(listen="[::1]:0").get("/v1/fleet").json["nodes"], 1)
