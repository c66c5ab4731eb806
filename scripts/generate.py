"""Write the pages that follow from the code: the JSON Schemas and the command reference."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import typer

from evidence_gen.cli import reviewing
from evidence_gen.cli.app import Schema, app
from evidence_gen.results.schemas import schema_text

DOCS = Path(__file__).parent.parent / "docs"
OPENING = """\
# Commands

This page is generated from `--help`. `PROJECT` is a project file or its folder, by default `evidence.yaml` here.

| Exit status | Means |
|---|---|
| 0 | Done, with no gap. `demo`, `render`, `plan`, `init` and `review` exit with 0 once they have done their job |
| 1 | An open gap, or with `--strict` anything outstanding. `diff`: a difference. `verify`: a mismatch |
| 2 | Could not run. Earlier outputs are as they were |
| 130 | Stopped by Ctrl-C. Earlier outputs are as they were, unless [renaming had begun](dossier.md#nothing-is-lost) |

`-q` or `--quiet` prints errors only, in every command but `schema` and `review list`. Colour and the progress bar
appear on a terminal only, and `NO_COLOR` switches colour off.
`evidence-gen --install-completion` sets up shell completion.
"""


def sections(group, context) -> Iterator[str]:
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        command.params = [each for each in command.params if each.name != "quiet"]  # the opening has it
        inner = command.context_class(command, info_name=name, parent=context, terminal_width=110, help_option_names=[])
        if hasattr(command, "list_commands"):
            yield from sections(typer.main.get_group(reviewing.app), inner)
        else:
            title = inner.command_path.removeprefix("evidence-gen ")
            yield f"\n## {title}\n\n```text\n{command.get_help(inner)}\n```\n"


def pages() -> dict[Path, str]:
    root = typer.main.get_command(app)
    commands = OPENING + "".join(sections(root, root.context_class(root, info_name="evidence-gen")))
    schemas = {DOCS / f"schemas/{name}.schema.json": schema_text(name) for name in get_args(Schema)}
    return {DOCS / "commands.md": commands, **schemas}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
