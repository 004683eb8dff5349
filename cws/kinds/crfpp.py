"""Importing the text models that `crf_learn -t` writes."""

import os

import numpy as np

from cws.corpus.sentence import blocks
from cws.errors import InputError
from cws.features.sparse import SparseWeights
from cws.features.strings import hash_strings
from cws.features.template import parse_template
from cws.files import StrPath
from cws.kinds.job import MAX_TAGS
from cws.model import Model
from cws.store import Archive
from cws.text.streams import UTF8, Encoding, display_name, fault, read_lines


def import_crfpp(path: StrPath, encoding: Encoding = UTF8) -> Model:
    """The file is five blocks: header, labels, templates, `offset feature` lines, and weights."""
    parts = list(blocks(enumerate(read_lines(path, encoding), 1)))
    mend = "give the model.txt that crf_learn -t writes"
    if len(parts) != 5:
        raise InputError(f"{display_name(path)}: {len(parts)} blocks, where a CRF++ text model has 5; {mend}")
    (_, header), (_, labels), (_, lines), (features_at, features), (weights_at, numbers) = parts
    tags = len(labels := [label.strip() for label in labels])
    line = 1
    try:
        fields = {key.strip(): value for key, _, value in (line.partition(":") for line in header)}
        columns, scale, count = max(int(fields["xsize"]), 1), float(fields["cost-factor"]), int(fields["maxid"])
        line = weights_at
        weights = np.array(numbers, np.float64) * scale
        if len(weights) != count or not (np.abs(weights) < 300).all() or tags > MAX_TAGS or columns > 1000:
            raise ValueError
        line = features_at
        offsets, names = zip(*(feature.strip(" \t").split(" ", 1) for feature in features), strict=True)
        starts = np.array(offsets, np.int64)
        sizes = np.array([tags * tags if name[0] == "B" else tags for name in names])
        if starts.min() < 0 or starts.max() > count or (starts + sizes).max() > count or sizes.sum() > count:
            raise ValueError
    except KeyError, ValueError, OverflowError:
        raise fault(path, line, f"this block is incomplete or malformed; {mend}") from None
    template = parse_template(lines, columns, f"the templates of {display_name(path)}")

    transitions = np.zeros(tags * tags, np.float32)
    for start, name in zip(starts, names, strict=True):
        if name[0] == "B" and name in template.transitions:
            transitions += weights[start : start + tags * tags] * template.transitions.count(name)
    places = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    # Weights that no template reads are dropped, so that none can lie outside a position's scores.
    used = np.repeat([template.per_arc or name[0] != "B" for name in names], sizes)
    keys, values = np.repeat(hash_strings(names)[:, 0], sizes), weights[np.repeat(starts, sizes) + places]
    meta = {
        "kind": "crf", "task": "columns", "tags": labels, "columns": columns, "template": template.lines,
        "features": len(names), "corpus": {}, "options": {"imported_from": os.path.basename(path)},
        "training": {"weights": count},
    }  # fmt: skip
    return Model(
        Archive.pack(
            meta, {"transitions": transitions, **SparseWeights.of(keys[used], places[used], values[used])._asdict()}
        )
    )
