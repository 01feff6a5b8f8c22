"""Runs commands as a reader would type them, in a scratch folder that looks like the checkout."""

import json
import os
import re
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from manual import ROOT, commands_in, exception_for

BINARY = Path(os.environ.get("PLACEMENT_BINARY", ROOT / "build/placement")).resolve()
PATIENCE = 240  # Only so that a fault cannot hang the suite.
SERVER = re.compile(r"(build/)?placement (serve|controller|estimator) ")
LARGE = re.compile(r"(--(?:clusters|nodes|bindings|requests) )[\d.]+[kM]\b")
# Programs that load the C library, which they cannot if it is sanitized.
LINKS = re.compile(r"(cc|go) ")


def shows(shown, output, numbers_vary=False):
    """Whether `output` is what a page shows, where three dots stand for anything."""
    def tidy(text):
        text = re.sub(r" +$", "", text.strip("\n"), flags=re.M)
        return re.sub(r" *\d+(\.\d+)? *", "0", text) if numbers_vary else text
    pattern = ".*".join(map(re.escape, tidy(shown).split("...")))
    return re.fullmatch(pattern, tidy(output), re.S) is not None


class Terminal:
    """One page's. Its folder, its variables and its servers last from one command to the next."""

    def __init__(self, case):
        self.case = case
        self.home = Path(case.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.home / "placement"
        self.folder.mkdir()
        for name in ("bindings", "samples", "schemas"):
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "build").symlink_to(BINARY.parent)
        (self.home / ".curlrc").write_text("silent\nshow-error\nfail-with-body\nnoproxy = *\n")
        self.variables = {
            "HOME": str(self.home), "PWD": str(self.folder), "KUBECONFIG": os.devnull,
            "PATH": f"{BINARY.parent}:{os.environ['PATH']}", "GOPROXY": "off",
            "GOCACHE": str(BINARY.parent / "tests/docs/go-cache")}
        self.server = self.address = None

    def run(self, text):
        """Returns the exit status, and both streams as one."""
        if "localhost:8471" in text:
            self.case.assertTrue(self.address, "start `placement serve ... &` first")
            text = text.replace("localhost:8471", self.address)
        saved = self.home / "variables"
        script = f"trap 'env -0 >{saved}' EXIT\n{text}"
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script], cwd=self.variables["PWD"], env=self.variables,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            timeout=PATIENCE)
        self.variables = dict(each.split("=", 1) for each in saved.read_text().split("\0") if each)
        return result.returncode, result.stdout

    def start(self, text):
        """Starts a server on a free port of loopback, and waits until it is at work."""
        self.stop()
        command = re.sub(r"--listen \S+", "", re.split(r" [&#]", text)[0])
        self.server = subprocess.Popen(
            ["bash", "-c", f"exec {command} --listen 127.0.0.1:0"], cwd=self.variables["PWD"],
            env=self.variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        self.case.addCleanup(self.server.__exit__, None, None, None)
        self.case.addCleanup(self.server.kill)
        watchdog = threading.Timer(PATIENCE, self.server.kill)
        watchdog.start()
        self.case.addCleanup(watchdog.cancel)
        log = ""
        for line in self.server.stderr:
            log += line
            entry = json.loads(line) if line.startswith("{") else {}
            if entry.get("message") == "listening":
                self.address = entry["url"].removeprefix("http://")
            if entry.get("message") in ("ready", "leading", "shadowing"):
                return
        self.case.fail(f"it did not start:\n{log}")

    def stop(self):
        """Ends the server, if there is one, and returns the rest of its log."""
        server, self.server, self.address = self.server, None, None
        if not server:
            return ""
        server.terminate()
        log = server.stderr.read()
        self.case.assertEqual(server.wait(), 0, log)
        return log

    def follow(self, block):
        """Runs a block's commands, checks each, and returns all that they printed."""
        printed = ""
        for command in commands_in(block):
            if exception_for(command.text, "not_run"):
                continue
            if LINKS.match(command.text) and os.environ.get("PLACEMENT_SANITIZE"):
                raise unittest.SkipTest("the C library is sanitized")
            if SERVER.match(command.text):
                self.start(command.text)
                continue
            text, scaled = LARGE.subn(r"\g<1>200", command.text)
            status, output = self.run(text)
            printed += output
            transcript = f"\n$ {text}\n{output}"
            self.case.assertEqual(status, command.status, transcript)
            if command.output is not None:
                self.case.assertTrue(shows(command.output, output, numbers_vary=bool(scaled)),
                                     f"{transcript}\nThe page shows:\n{command.output}")
        return printed


def follow_pages(case, blocks, prepare=lambda terminal: None):
    """Runs the blocks in order, in a terminal for each page."""
    for page in sorted({block.page for block in blocks}):
        terminal = Terminal(case)
        prepare(terminal)
        for block in blocks:
            if block.page == page:
                with case.subTest(block.place):
                    terminal.follow(block.text)
        terminal.stop()
