"""Headless Chromium, driven through its DevTools pipe. It reaches no network."""

import base64
import fcntl
import json
import os
import select
import subprocess
from pathlib import Path

FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # It refuses to start as root otherwise.
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-features=MediaRouter,OptimizationHints,NetworkTimeServiceQuerying",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
)
PATIENCE_S = 120
# A task for `hashchange`, and two frames for charts, which are drawn once they are laid out.
SETTLE = """new Promise(done => setTimeout(() =>
    requestAnimationFrame(() => requestAnimationFrame(done))))"""


class Browser:
    """One tab. Every action waits until the page is drawn, and fails if the page had an error."""

    def __init__(self, folder):
        commands, self._commands = os.pipe()
        self._replies, replies = os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (commands, replies)]
        start = f'exec chromium "$@" 3<&{ends[0]} 4>&{ends[1]}'
        self._process = subprocess.Popen(
            ["bash", "-c", start, "-", *FLAGS, f"--user-data-dir={folder}", "about:blank"],
            pass_fds=ends,
            env={**os.environ, "HOME": str(folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for end in (commands, replies, *ends):
            os.close(end)
        self._unread, self._serial, self._session, self._events = b"", 0, {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.send(f"{domain}.enable")
        self.resize(1360, 860)

    def close(self):
        os.close(self._commands)  # Chromium ends with its pipe.
        try:
            self._process.wait(PATIENCE_S)
        finally:
            self._process.kill()
            os.close(self._replies)

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._replies], [], [], PATIENCE_S)[0], "Chromium hangs"
            more = os.read(self._replies, 1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

    def send(self, method, **parameters):
        self._serial += 1
        command = {"id": self._serial, "method": method, "params": parameters, **self._session}
        os.write(self._commands, json.dumps(command).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._serial:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def evaluate(self, code):
        reply = self.send(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, (code, reply)
        return reply["result"].get("value")

    def _settle(self):
        self.evaluate(SETTLE)
        events, self._events = self._events, []
        faults = [
            event
            for event in events
            if event["method"] == "Runtime.exceptionThrown"
            or event["params"].get("entry", {}).get("level") == "error"
        ]
        assert not faults, faults

    def _load(self, url):
        self._events = []
        self.send("Page.navigate", url=url)
        while all(event["method"] != "Page.loadEventFired" for event in self._events):
            self._receive()

    def open(self, file, fragment=""):
        self._load("about:blank")
        self._load(Path(file).resolve().as_uri() + fragment)
        self._settle()

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(element => element.textContent)")

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def rows(self, selector):
        """The texts of the cells of the rows that `selector` finds."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(row => [...row.cells].map(cell => cell.textContent))")

    def _box(self, selector, text):
        return self.evaluate(f"""{{
            const element = [...document.querySelectorAll({json.dumps(selector)})]
                .find(element => element.textContent.includes({json.dumps(text)}));
            element.scrollIntoView({{block: "nearest"}});
            element.getClientRects()[0].toJSON();
        }}""")

    def drag(self, selector, start, end, text=""):
        """From one point to another, given as fractions of the element's width and height."""
        box = self._box(selector, text)
        for kind, (x, y) in (("Pressed", start), ("Moved", end), ("Released", end)):
            point = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
            self.send(
                "Input.dispatchMouseEvent",
                type=f"mouse{kind}",
                button="left",
                clickCount=1,
                **point,
            )
        self._settle()

    def click(self, selector, text="", at=(0.5, 0.5)):
        """With the mouse, on the first such element that holds `text`."""
        self.drag(selector, at, at, text)

    def press(self, *keys):
        for key in keys:
            typed = "\r" if key == "Enter" else key if len(key) == 1 else ""
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, text=typed)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key)
            self._settle()

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])
