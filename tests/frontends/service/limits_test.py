import gzip
import socket

from harness import FLEET, ServiceCase, receive, reply_of, workload

APPLY = "POST /v1/fleet/apply HTTP/1.1\r\nHost: localhost\r\n"
NODE = FLEET.replace("n1", "n2")


class LimitsTest(ServiceCase):
    def test_a_body_is_limited_however_it_comes(self):
        server = self.serve("--max-body", "1KiB")
        for size, status in ((1024, 200), (1025, 413), (4 << 20, 413)):
            body = workload("web").ljust(size).encode()
            for sent in (body, iter([body[:600], body[600:]])):
                self.assertEqual(server.post("/v1/decide", sent).status, status, size)
        packed = gzip.compress(workload("web").encode())
        reply = server.post("/v1/decide", packed, headers={"Content-Encoding": "gzip"})
        self.assert_refused(reply, 400, "uncompressed")

    def test_a_body_keeps_the_limits_of_files(self):
        server = self.serve()
        laughs = "a:\n- &0 []\n" + "".join(f"- &{i + 1} [*{i}, *{i}]\n" for i in range(60))
        for path in ("/v1/decide", "/v1/fleet/apply"):
            self.assert_refused(server.post(path, laughs), 400, "expand to more than 16 MiB")
            self.assert_refused(server.post(path, "- " * 10**6), 400, "100 levels")
        self.assert_refused(server.post("/v1/reserve", workload("web", 2**31)), 400, "to 1000000")

    def test_a_batch_is_limited(self):
        server = self.serve("--max-batch", 1)
        reply = server.post("/v1/reserve/batch", workload("a") + workload("b"))
        self.assert_refused(reply, 413, "the limit is 1")

    def test_a_broken_request_changes_nothing(self):
        server = self.serve()
        chunked = APPLY + "Transfer-Encoding: chunked\r\n\r\n"
        chunk = f"{len(NODE):x}\r\n{NODE}"
        for name, text, status in (
                ("no HTTP", "hello\r\n\r\n", 400),
                ("one long header", APPLY + "A: " + "a" * 20000, 431),
                ("many headers", APPLY + "A: a\r\n" * 4000 + "\r\n", 431),
                ("a body cut short", f"{APPLY}Content-Length: 999\r\n\r\n{NODE}", 400),
                ("no last chunk", f"{chunked}{chunk}\r\n", 400),
                ("a chunk that runs on", f"{chunked}{chunk}junk\r\n0\r\n\r\n", 400),
                ("an endless chunk line", chunked + "1;" + "a" * 40000, 431),
                ("two lengths", f"{APPLY}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n"
                                f"{chunk}\r\n0\r\n\r\n", 400),
                ("another coding", f"{APPLY}Transfer-Encoding: gzip\r\n\r\n{NODE}", 400)):
            with self.subTest(name):
                sock = server.send(text)
                sock.shutdown(socket.SHUT_WR)
                self.assertEqual(receive(sock).status, status)
        self.assertEqual(server.get("/v1/fleet").json["nodes"], 1)
        self.assertEqual(receive(server.send(f"{chunked}{chunk}\r\n0\r\n\r\n")).status, 200)
        self.assertEqual(server.get("/v1/fleet").json["nodes"], 2)

    def test_the_body_of_a_refused_call_is_never_read_as_a_request(self):
        inner = f"{APPLY}Content-Length: {len(NODE)}\r\n\r\n{NODE}"
        sock = self.serve().send(
            f"POST /nowhere HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(inner)}\r\n\r\n"
            f"{inner}GET /v1/fleet HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        with sock.makefile() as stream:
            replies = stream.read()
        self.assertEqual(replies.count("HTTP/1.1 "), 2)
        self.assertIn('"nodes":1', replies)

    def test_slow_clients_are_dropped(self):
        server = self.serve("--client-timeout", "1s")
        for sock in [server.send(APPLY), server.send(APPLY + "Content-Length: 9\r\n\r\n{")]:
            self.assert_refused(receive(sock), 408, "1 s")

    def test_calls_beyond_the_limit_are_told_to_retry(self):
        server = self.serve("--max-calls", 1)
        finish = server.hold("/v1/decide", workload("a"))
        reply = server.post("/v1/decide", workload("b"))
        self.assert_refused(reply, 503, "--max-calls")
        self.assertEqual(reply.headers["Retry-After"], "1")
        for path in ("/healthz", "/readyz", "/metrics"):
            self.assertEqual(server.get(path).status, 200)
        self.assertEqual(finish().status, 200)

    def test_heavy_calls_leave_room_for_decisions(self):
        server = self.serve("--max-calls", 1, "--max-heavy-calls", 1)
        finish = server.hold("/v1/whatif", workload("a"))
        for path in ("/v1/whatif", "/v1/decide?explain", "/v1/decide?top=101"):
            self.assert_refused(server.post(path, workload("b")), 503, "--max-heavy-calls")
        self.assertEqual(server.post("/v1/decide", workload("b")).status, 200)
        self.assertEqual(finish().status, 200)

    def test_idle_connections_give_way_and_a_call_in_flight_does_not(self):
        server = self.serve("--max-connections", 4, "--max-calls", 2, "--max-heavy-calls", 1)
        finish = server.hold("/v1/decide", workload("a"))
        silent = server.send("")
        for _ in range(10):
            client = server.connect()
            client.request("GET", "/healthz")
            self.assertEqual(reply_of(client.getresponse()).status, 200)
        self.assertEqual(silent.recv(1), b"")
        self.assertEqual(finish().status, 200)
