"""Names the binary files that are not read, so that nobody looks for their encoding."""

import re

from evidence_gen.common.wording import unicode_text

_EXPORT = "Export its table as CSV, Parquet or HDF5."
_UNPACK = "Unpack it, and name the files in it."
_NOT_A_TABLE = "Narrow `files` to the tables."

_KINDS = (  # a regular expression for the first bytes, what the file is, and the remedy
    (rb".{257}ustar[\0 ]", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb"\xfd7zXZ", "compressed with xz", "Unpack it, or compress it with gzip, zstd or bz2."),
    (rb"\x04\x22\x4d\x18", "compressed with LZ4", "Unpack it, or compress it with gzip, zstd or bz2."),
    (rb"\xff\x06\0\0sNaPpY", "compressed with Snappy", "Unpack it, or compress it with gzip, zstd or bz2."),
    (rb"\xd0\xcf\x11\xe0", "an xls or password-protected workbook", "Save it as xlsx, with no password."),
    (rb"\x80[\x02-\x05][\x95}\](c]", "a Python pickle, which could run code and is never loaded", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb".{8}DUCK.\0", "a DuckDB database", _EXPORT),
    (rb"FEA1\0", "in version 1 of Feather", _EXPORT),
    (rb"ORC[^ -~\r]", "an ORC file", _EXPORT),
    (rb"Obj\x01", "an Avro file", _EXPORT),
    (rb"CDF[\x01\x02\x05]", "a classic netCDF file", "Convert it to netCDF 4, as `nccopy -k nc4` does."),
    (rb"\x0e\x03\x13\x01", "an HDF4 file", _EXPORT),
    (rb"TDSm.\0", "a TDMS recording", _EXPORT),
    (rb"MDF {5}\d\.|UnFinMF ", "an MDF recording", _EXPORT),
    (rb"\x25\xeb\0\0", "an IRIG 106 Chapter 10 recording", _EXPORT),
    (rb"#ROSBAG V", "a ROS bag", _EXPORT),
    (rb"\x89MCAP", "an MCAP recording", _EXPORT),
    (rb"ULog\x01\x12\x35", "a PX4 ULog recording", _EXPORT),
    (rb"\xa3\x95\x80", "an ArduPilot recording", _EXPORT),
    (rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4", "a packet capture", _EXPORT),
    (rb"%PDF-\d", "a PDF document", _NOT_A_TABLE),
    (rb"\x89PNG", "a PNG image", _NOT_A_TABLE),
    (rb"\xff\xd8\xff", "a JPEG image", _NOT_A_TABLE),
    (rb"II\*\0|MM\0\*", "a TIFF image", _NOT_A_TABLE),
    (rb"\0\0\0.ftyp|\x1a\x45\xdf\xa3|RIFF.{4}(AVI |WEBP|WAVE)", "a video, an image or a sound", _NOT_A_TABLE),
    (rb"version https://git-lfs", "a Git LFS pointer, not the data itself", "Run `git lfs pull`."),
)
_ANY_KIND = re.compile(b"|".join(b"(?P<k%d>%b)" % (at, kind[0]) for at, kind in enumerate(_KINDS)), re.DOTALL)
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")


def known_kind(start: bytes) -> tuple[str, str] | None:
    """What a file with these first bytes is, and the remedy."""
    match = _ANY_KIND.match(start)
    return _KINDS[int(match.lastgroup[1:])][1:] if match and match.lastgroup else None


def unknown_kind(start: bytes) -> tuple[str, str] | None:
    """Likewise for any other binary data. Text has NUL bytes only in a wide encoding, or as a stretch of damage."""
    text = unicode_text(start).removesuffix("\ufffd")  # the last character may be incomplete
    if b"\0" not in start or not _NOT_TEXT.search(text):
        return None
    controls, gaps = len(re.findall(rb"[\x01-\x08\x0e-\x1f]", start)), len(re.findall(rb"\0+", start))
    return ("binary data of an unknown kind", _EXPORT) if controls + gaps > max(len(start) / 50, 2) else None
