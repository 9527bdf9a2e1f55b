"""Drives examples/heat in Chromium. Any second argument names a screenshot to take."""

import base64
import json
import os
import subprocess
import sys
import tempfile

import numpy as np

PAGE = """(async () => {
  const report = document.getElementById("report"), canvas = document.querySelector("canvas");
  const steps = () => +(report.textContent.match(/^Step (\\d+)/)?.[1] ?? NaN);
  const pixels = () => canvas.getContext("2d").getImageData(0, 0, 400, 400).data;
  const heat = () => pixels().reduce((sum, level, at) => sum + (at % 4 < 3 ? level : 0), 0);
  const pause = ms => new Promise(done => setTimeout(done, ms));
  const until = async holds => { while (!holds()) await new Promise(requestAnimationFrame); };
  const press = id => document.getElementById(id).click();
  await until(() => steps() === 0);
  const first = pixels().slice(), shown = [heat()];
  press("start");
  await until(() => shown.push(heat()) && steps() >= 300);
  press("reset");
  press("stop");
  await until(() => steps() === 0);
  await pause(300);
  const afterReset = [steps(), heat()];
  press("start");
  await until(() => steps() >= 300);
  press("stop");
  await pause(1000);
  const shades = it => Array.from({length: 160000}, (_, at) => it[4*at] + it[4*at+1] + it[4*at+2]);
  return {shown, afterReset, steps: steps(), first: shades(first), last: shades(pixels()),
          report: report.textContent};
})()"""


class Browser:
    def __init__(self, profile):
        (its_input, self.commands), (replies, its_output) = os.pipe(), os.pipe()
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe"]
        flags += ["--disable-background-networking", "--no-proxy-server", "--window-size=440,700"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        # Chromium reads commands from descriptor 3, and answers on 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null'
        command = ["sh", "-c", script, "sh", *flags, f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(command, stdin=its_input, stdout=its_output)
        os.close(its_input), os.close(its_output)
        self.replies, self.pending, self.session = replies, b"", {}

    def wait_for(self, key, wanted):
        while True:
            while b"\0" not in self.pending:
                self.pending += os.read(self.replies, 1 << 20) or sys.exit("Chromium has ended")
            text, self.pending = self.pending.split(b"\0", 1)
            if (message := json.loads(text)).get(key) == wanted:
                return message

    def ask(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        return self.wait_for("id", 1)["result"]


def visit(browser, address):
    target = browser.ask("Target.createTarget", url="about:blank")["targetId"]
    browser.session = browser.ask("Target.attachToTarget", targetId=target, flatten=True)
    browser.ask("Page.navigate", url=address)
    loaded = "document.getElementById('report') !== null"
    while not browser.ask("Runtime.evaluate", expression=loaded)["result"].get("value"):
        pass
    seen = browser.ask("Runtime.evaluate", expression=PAGE, awaitPromise=True, returnByValue=True)
    for path in sys.argv[2:]:
        with open(path, "wb") as file:
            file.write(base64.b64decode(browser.ask("Page.captureScreenshot")["data"]))
    return seen["result"]["value"]


server = subprocess.Popen([sys.executable, sys.argv[1], "--port", "0"], stdout=subprocess.PIPE)
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
    browser = Browser(profile)
    try:
        seen = visit(browser, server.stdout.readline().split()[1].decode())
    finally:
        server.terminate(), browser.process.terminate()
        server.wait(), browser.process.wait()

# Heat is conserved so far from the rim, so a blank frame would show.
assert min(seen["shown"]) > 0.9 * seen["shown"][0], seen["shown"]
assert seen["afterReset"] == [0, seen["shown"][0]], seen["afterReset"]
plate = np.reshape(seen["first"], (400, 400)) / 765
for _ in range(seen["steps"]):
    around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
    plate[1:-1, 1:-1] = 0.2 * plate[1:-1, 1:-1] + 0.2 * around
assert np.abs(np.reshape(seen["last"], (400, 400)) / 3 - 255 * plate).max() < 1.01
print(seen["report"])
