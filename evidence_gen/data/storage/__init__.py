"""Where bytes come from: files on disk and in object storage, found by pattern and read once."""
