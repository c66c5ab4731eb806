"""A real S3 server, SeaweedFS, on 127.0.0.1. Whatever uses it is pointed at it, and at nothing else."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow.fs
import pytest
from filelock import FileLock
from support import need

COMMAND = ["weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
ADDRESS = "127.0.0.1:8333"
SETTINGS = {
    "AWS_ACCESS_KEY_ID": "KEYIDOFTHETEST",
    "AWS_SECRET_ACCESS_KEY": "secret-of-the-test",
    "AWS_ENDPOINT_URL": f"http://{ADDRESS}",
    "AWS_EC2_METADATA_DISABLED": "true",
}
_PORTS = (8333, 8080, 8888, 9333)  # SeaweedFS's defaults


class Store:
    def __init__(self, process):
        self.process = process
        self.files = pyarrow.fs.S3FileSystem(
            endpoint_override=ADDRESS, scheme="http", region="us-east-1", allow_bucket_creation=True
        )

    def put(self, key, content):
        with self.files.open_output_stream(f"lake/{key}", compression=None) as stream:
            stream.write(content)
        return f"s3://lake/{key}"

    def wait(self):
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            with suppress(OSError):
                self.files.create_dir("lake")
                return self.put("ready", b"yes")
            time.sleep(0.3)
        pytest.fail("SeaweedFS did not start")


@contextmanager
def running_store(folder):
    """It has the bucket `lake`. Its ports are fixed, so test runs on one machine take turns."""
    need("SeaweedFS", shutil.which("weed"))
    with FileLock(Path(tempfile.gettempdir()) / "evidence-gen-seaweedfs.lock"), pytest.MonkeyPatch.context() as patch:
        for port in _PORTS:
            try:
                socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                pytest.skip(f"another program has the port {port}")
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in SETTINGS.items():
            patch.setenv(name, value)
        own = {"TMPDIR": str(folder), "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}  # it keeps its data in TMPDIR
        with (folder / "log.txt").open("w") as log:
            process = subprocess.Popen(COMMAND, cwd=folder, env=os.environ | own, stdout=log, stderr=log)
        try:
            store = Store(process)
            store.wait()
            yield store
        finally:
            process.kill()
            process.wait()
