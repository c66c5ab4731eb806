"""What every step may use: wording, serialising, safe writes and progress. Knows nothing of ODDs."""

VERSION = "0.3.0"
PROJECT_FILE = "evidence.yaml"
OUT_FOLDER = "dossier"
