import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from object_store import SETTINGS
from support import uniform, write_project

import evidence_gen
from evidence_gen.data.places import find_files


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
@pytest.mark.parametrize("form", ["\\{sum}  {name}\n", "\\SHA256 ({name}) = {sum}\n"])
@pytest.mark.parametrize(("name", "escaped"), [("a\\n.csv", r"a\\n.csv"), ("a\nb.csv", r"a\nb.csv")])
def test_names_that_sha256sum_escapes(tmp_path, form, name, escaped):
    (tmp_path / name).write_bytes(b"h\n1\n")
    (tmp_path / "SUMS").write_text(form.format(sum=hashlib.sha256(b"h\n1\n").hexdigest(), name=escaped))
    project = write_project(tmp_path, {"h": uniform(0, 9)}, datasets={"test": {"files": "*.csv", "checksums": "SUMS"}})
    assert evidence_gen.assess(project).check["integrity/test"].status == "met"


class Listing(BaseHTTPRequestHandler):
    """A stand-in for S3's listing, since Arrow cannot write a key with two slashes in a row."""

    KEYS = ("good/a.csv", "good/sub/", "good/sub/b.csv", "bad/a.csv", "bad//b.csv", "deep/a.csv", "deep/x//b.csv")

    def do_HEAD(self):
        self.send_response(404)
        self.end_headers()

    def do_GET(self):
        prefix = parse_qs(urlsplit(self.path).query).get("prefix", [""])[0]
        rests = {"".join(key[len(prefix) :].partition("/")[:2]) for key in self.KEYS if key.startswith(prefix)}
        folder, file = "<CommonPrefixes><Prefix>{}</Prefix></CommonPrefixes>", "<Contents><Key>{}</Key></Contents>"
        entries = "".join((folder if rest.endswith("/") else file).format(prefix + rest) for rest in sorted(rests))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"<ListBucketResult><KeyCount>{len(rests)}</KeyCount>{entries}</ListBucketResult>".encode())


def test_an_object_under_two_slashes_is_not_skipped(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Listing) as server:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in (SETTINGS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}"}).items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            found = [each.name for each in find_files("s3://lake/good/**/*.csv", tmp_path)]
            assert found == ["s3://lake/good/a.csv", "s3://lake/good/sub/b.csv"]
            for pattern in ("bad/*.csv", "deep/**/*.csv"):
                with pytest.raises(evidence_gen.EvidenceError, match="empty part"):
                    find_files(f"s3://lake/{pattern}", tmp_path)
        finally:
            server.shutdown()
