"""`cws info`."""

import json
from typing import Any

import click

from cws.cli import shared
from cws.model import DEFAULT_MODEL, Model, bundled_names


@click.command("info")
@click.argument("model", required=False, type=shared.PATH)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each model.")
@shared.common_options
def command(model: str | None, as_json: bool, threads: int | None) -> None:
    """Describe MODEL: its kind, size, corpus, options and data terms. Alone, list the bundled models."""
    described = [Model.open(name).info() for name in ([model] if model else bundled_names())]
    if as_json:
        shared.show("\n".join(json.dumps(info, ensure_ascii=False) for info in described))
        return
    if model:
        rows = [[key, _plain(value)] for key, value in described[0].items() if value and key != "template"]
    else:
        rows = [["name", "task", "size", "terms"]]
        for info in described:
            name = info["name"] + " (default)" * (info["name"] == DEFAULT_MODEL)
            rows.append([name, info["task"], f"{info['bytes'] / 1e6:.1f} MB", str(info["terms"]).partition(". ")[0]])
    shared.show("\n".join(shared.format_table(rows, "<")))


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key} {_plain(item)}" for key, item in value.items())
    return " ".join(map(str, value)) if isinstance(value, list) else f"{value:,}" if type(value) is int else str(value)
