"""Firefox and WebKit as a system installs them, which Playwright cannot drive. Both get Marionette's methods."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection

from marionette_driver import Wait
from marionette_driver.marionette import Marionette
from support import need

PREFERENCES = {
    "marionette.port": 0,  # any free one, which Firefox writes into the profile
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "browser.download.folderList": 2,  # the folder that `browser.download.dir` names
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "security.fileuri.strict_origin_policy": True,  # as users have it; automation would turn it off
}


def until(condition):
    return Wait(None, timeout=90, interval=0.1).until(lambda _: condition())


@contextmanager
def running(command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet, **options) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def start_firefox(profile, downloads):
    program = need("Firefox", shutil.which("firefox-esr") or shutil.which("firefox"))
    preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    with running([program, "--headless", "--offline", "--no-remote", "--marionette", "--profile", profile]):
        port = profile / "MarionetteActivePort"
        client = Marionette("127.0.0.1", int(until(lambda: port.exists() and port.read_text())))
        client.start_session()
        client.timeout.implicit = 20
        yield client
        client.delete_session()


class WebDriver:
    """A session, or an element in it, as a path of the W3C WebDriver protocol."""

    def __init__(self, port, path=""):
        self.port, self.path = port, path

    def call(self, path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=90)
        try:
            connection.request(method, self.path + path, json.dumps(body) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        assert response.status == 200, value
        return value

    def navigate(self, url):
        self.call("/url", url=url)

    def go_back(self):
        self.call("/back")

    def refresh(self):
        self.call("/refresh")

    def execute_script(self, script):
        return self.call("/execute/sync", script=script, args=[])

    def find_element(self, using, value):
        (element,) = self.call("/element", using=using, value=value).values()
        return WebDriver(self.port, f"{self.path}/element/{element}")

    def click(self):
        self.call("/click")

    def send_keys(self, *keys):
        self.call("/value", text="".join(keys))

    @property
    def text(self):
        return self.call("/text", "GET")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def start_webkit(profile, downloads):
    driver = need("WebKitWebDriver", shutil.which("WebKitWebDriver"))
    screen = need("Xvfb", shutil.which("xvfb-run"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (profile / "user-dirs.dirs").write_text(f'XDG_DOWNLOAD_DIR="{downloads}"\n')
    folders = {name: str(profile) for name in ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")}
    command = [screen, "--auto-servernum", "--server-args=-screen 0 1366x900x24", driver, f"--port={port}"]
    with running(command, env=os.environ | folders):
        until(lambda: is_listening(port))
        session = WebDriver(port).call("/session", capabilities={"alwaysMatch": {"timeouts": {"implicit": 20_000}}})
        client = WebDriver(port, f"/session/{session['sessionId']}")
        client.call("/window/rect", width=1366, height=860)
        yield client
        client.call("", "DELETE")
