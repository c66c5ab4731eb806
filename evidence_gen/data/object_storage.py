"""Objects in S3 and its relatives, through Arrow.

Keys come from the environment of the process that reads, and are never stored or sent to a worker. The server's and
the library's own words never reach a message, since they may repeat a key.
"""

import errno
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.fs

from evidence_gen.data.files import File
from evidence_gen.data.places import Forbidden, Tree, has_wildcard
from evidence_gen.errors import DataError, Problem

WAIT_SECONDS = 8  # for a connection, and for the next bytes of an answer
ATTEMPTS = 3
_STREAM_BYTES = 4 * 2**20  # of one request, when an object is read from start to end
_SEEK_BYTES = 2**17  # of one request, when a library seeks in an object
_ADDRESS = re.compile(r"s3://([A-Za-z0-9][\w.-]*)(?:/(.*))?", re.IGNORECASE | re.DOTALL)
_SIGNED = re.compile(r"\?.*(x-amz-|key|secret|signature|token)[\w-]*=", re.IGNORECASE)
_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
_ON_WORKERS = "On a cluster, each worker needs these settings too."


class Bucket(Tree):
    """A bucket, with its objects' names taken as paths. Each folder is listed only once."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._known: dict[PurePath, Any] = {}
        self._listed: dict[PurePath, list[str]] = {}

    @classmethod
    def of(cls, address: str) -> tuple["Bucket", str]:
        """The bucket of an `s3://` address, and the path or pattern in it.

        The message for a bad address does not repeat the address, since it may hold a secret key.
        """
        match = _ADDRESS.fullmatch(address)
        if not match or _SIGNED.search(address) or re.match(r"[^/]*//[^/]*:", address):
            cause = "an s3:// address takes a bucket's plain name and a path, and no keys or port"
            raise DataError(Problem(cause, f"Write s3://BUCKET/PATH. Set {_KEYS}, and AWS_ENDPOINT_URL for a server."))
        return cls(match[1]), (match[2] or "").lstrip("/")

    def file(self, path: PurePath) -> "StoredObject":
        if not self._info(path).is_file:
            raise FileNotFoundError
        return StoredObject(self._location(path), self._info(path).size)

    def shown(self, path: PurePath) -> str:
        return f"s3://{self._location(path)}"

    def names(self, folder: PurePath) -> list[str]:
        if folder not in self._listed:
            selector = pyarrow.fs.FileSelector(self._location(folder), allow_not_found=True)
            with _explained(self._location(folder)):
                entries = _file_system(self._name).get_file_info(selector)
            if any(not each.base_name or each.path != self._location(folder / each.base_name) for each in entries):
                cause = "an object's name has an empty part here, as in a//b, and so cannot be read"
                raise DataError(Problem(cause, "Rename it with single slashes.", self.shown(folder)))
            self._listed[folder] = sorted({entry.base_name for entry in entries})
            for entry in entries:
                self._remember(folder / entry.base_name, entry)
        return self._listed[folder]

    def exists(self, path: PurePath) -> bool:
        return bool(self._info(path).type != pyarrow.fs.FileType.NotFound)

    def is_folder(self, path: PurePath) -> bool:
        return not path.parts or bool(self._info(path).type == pyarrow.fs.FileType.Directory)

    def files(self, pattern: str) -> list[PurePath]:
        """Starts below the folders that have no wildcard, since the keys may not be allowed to list those above."""
        for above in PurePath(pattern).parents:
            if above.parts and not has_wildcard(str(above)):
                self._known[above] = pyarrow.fs.FileInfo(self._location(above), pyarrow.fs.FileType.Directory)
        found = super().files(pattern)
        if not found and not self.exists(PurePath()):
            raise _failure("NO_SUCH_BUCKET", self._name)
        return found

    def _remember(self, path: PurePath, entry: Any) -> None:
        """Unlike a disk, a bucket may have an object and a folder of one name. An empty object is only a mark."""
        both = [entry, self._known.get(path, entry)]
        folders = [each for each in both if each.type == pyarrow.fs.FileType.Directory]
        if folders and any(each.is_file and each.size for each in both):
            raise DataError(Problem("this is both an object and a folder", "Rename one of them.", self.shown(path)))
        self._known[path] = folders[0] if folders else entry

    def _info(self, path: PurePath) -> Any:
        if path not in self._known:
            if path.parts and path.parent in self._listed:
                return pyarrow.fs.FileInfo(self._location(path), pyarrow.fs.FileType.NotFound)
            with _explained(self._location(path)):
                self._known[path] = _file_system(self._name).get_file_info(self._location(path))
        return self._known[path]

    def _location(self, path: PurePath) -> str:
        return "/".join((self._name, *path.parts))


@dataclass(frozen=True)
class StoredObject(File):
    location: str  # the bucket and the key, joined by a slash
    size: int

    def open(self, seeking: bool = False) -> io.BufferedReader:
        return io.BufferedReader(_Ranges(self), _SEEK_BYTES if seeking else _STREAM_BYTES)

    def status(self) -> tuple[int, object]:
        with self.handle() as handle:
            return _status(handle)

    def size_when_found(self) -> int:
        return self.size

    def handle(self) -> pa.NativeFile:
        with _explained(self.location):
            return _file_system(self.location).open_input_file(self.location)


def _status(handle: pa.NativeFile) -> tuple[int, object]:
    headers = handle.metadata()
    return handle.size(), tuple(headers.get(name) for name in ("ETag", "VersionId", "Last-Modified"))


class _Ranges(io.RawIOBase):
    """An object as a stream, in which each read is one request."""

    def __init__(self, stored: StoredObject) -> None:
        self._stored, self._position = stored, 0
        self._handle = stored.handle()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position: int = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._handle.size()}[whence]
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), self._handle.size() - self._position)
        if size <= 0:
            return 0
        with _explained(self._stored.location):
            try:
                data = self._handle.read_at(size, self._position)
            except OSError as error:
                is_unreachable = "NETWORK_CONNECTION" in str(error)  # Arrow gives the code only in its message
                if not is_unreachable and self._stored.status() != _status(self._handle):
                    raise FileNotFoundError from None
                raise
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _server() -> tuple[str, str] | None:
    """The scheme of the endpoint that the user set, and its host and port. None stands for Amazon's."""
    if not (endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")):
        return None
    try:
        parts = urlsplit(endpoint)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in endpoint or parts.query:
        remedy = f"Write it as https://HOST or http://HOST:PORT. Keys go in {_KEYS}."
        raise DataError(Problem("AWS_ENDPOINT_URL is not a server's plain address", remedy))
    return parts.scheme, parts.netloc + parts.path.rstrip("/")


def _file_system(location: str) -> Any:
    settings = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    return _connect(location.partition("/")[0], hash(settings))


@lru_cache(maxsize=16)
def _connect(bucket: str, settings: int) -> Any:
    """One client for each bucket and state of the `settings`. With an endpoint, Amazon is not asked for the region."""
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    if server := _server():
        place = {"scheme": server[0], "endpoint_override": server[1], "region": region or "us-east-1"}
    else:
        place = {"region": region or pyarrow.fs.resolve_s3_region(bucket)}
    return pyarrow.fs.S3FileSystem(
        **place,
        connect_timeout=WAIT_SECONDS,
        request_timeout=WAIT_SECONDS,
        retry_strategy=pyarrow.fs.AwsStandardS3RetryStrategy(max_attempts=ATTEMPTS),
        tls_ca_file_path=os.environ.get("AWS_CA_BUNDLE") or None,
    )


@contextmanager
def _explained(location: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise FileNotFoundError(errno.ENOENT, "the object was changed or removed") from None
    except (OSError, pa.ArrowException) as error:
        raise _failure(str(error), location) from None


def _failure(report: str, location: str) -> DataError:
    """Arrow tells the kind of failure only in the text of its `report`."""
    bucket, address = location.partition("/")[0], f"s3://{location}"
    server = f"the server {own[1]}" if (own := _server()) else "Amazon S3"
    if re.search(r"NO_SUCH_BUCKET|Bucket '.*' not found", report):
        remedy = "Check its name, and AWS_ENDPOINT_URL."
        return DataError(Problem(f"there is no bucket '{bucket}' on {server}", remedy, address))
    if "NETWORK_CONNECTION" in report:
        cause = f"{server} {'has a certificate that is not trusted' if 'curlCode: 60' in report else 'does not answer'}"
        remedy = f"Check the server, the network, AWS_ENDPOINT_URL and AWS_CA_BUNDLE, and run again. {_ON_WORKERS}"
        return DataError(Problem(cause, remedy, address))
    if re.search(r"ACCESS_DENIED|ACCESS_KEY|SIGNATURE|ExpiredToken|InvalidToken|HTTP status 40[13]", report):
        remedy = f"Check {_KEYS}, and that they may list and read here. {_ON_WORKERS}"
        return Forbidden(Problem(f"{server} refuses access", remedy, address))
    code = re.search(r"AWS Error ([A-Z_]+(?: \(HTTP status \d+\))?)", report)
    cause = f"a request to {server} failed" + (f" with {code[1]}" if code else "")
    return DataError(Problem(cause, "Check the path, AWS_REGION and the server's log, and run again.", address))
