"""How a model turns text into a vector, as its JSON files tell it. Both encoders follow this."""

from __future__ import annotations

import hashlib
import os
import re
from typing import Any, NamedTuple

from orgmem.embedding.architectures.registry import ARCHITECTURES
from orgmem.embedding.source import MODULES, SHARD_INDEX, WEIGHTS, Source, unavailable

# Raise this when a change to the encoders changes their vectors.
_FORMAT = 1

# Far more than text needs to fill the window. The cut keeps a pasted log from being tokenised whole.
_CHARACTERS_PER_TOKEN = 32

# No passage is longer, and attention over a pasted log of 32,000 tokens would take gigabytes.
_MAX_TOKENS = 512

_SURROGATE = re.compile("[\ud800-\udfff]")
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](small|base|large)(?!.*instruct)", re.IGNORECASE)

# modules.json names classes for sentence-transformers to import, so only these paths pass.
_MODULE_TYPE = re.compile(
    r"sentence_transformers\.(?:models|(?:base|sentence_transformer)\.modules)(?:\.[A-Za-z]+|\.static_embedding)?"
    r"\.(Transformer|Pooling|Normalize|Dense|StaticEmbedding)"
)
_POOLING_FLAGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


class Module(NamedTuple):
    kind: str
    path: str


class Recipe(NamedTuple):
    source: Source
    modules: list[Module]
    config: dict[str, Any]
    key: str
    max_tokens: int
    pooling: str
    lower_case: bool
    query_prefix: str
    passage_prefix: str
    needs_library: str
    """What NumPy cannot run in this model, or nothing."""

    def clip(self, text: str) -> str:
        """Return `text` as a tokenizer can take it: valid Unicode of bounded length."""
        return _SURROGATE.sub("\ufffd", text.strip()[: self.max_tokens * _CHARACTERS_PER_TOKEN])


def read_recipe(source: Source) -> Recipe:
    with source.reading("its settings"):
        modules = _modules(source)
        _require_weights(source, modules)
        base = modules[0].path
        static = modules[0].kind == "StaticEmbedding"
        config = source.read_json(os.path.join(base, "config.json"), optional=static)
        settings = source.read_json(os.path.join(base, "sentence_bert_config.json"), optional=True)
        general = source.read_json("config_sentence_transformers.json", optional=True)
        prefixes = _prefixes(source, config, general)
        pooling = _pooling(source, modules, prefixed=any(prefixes))
        max_tokens = _max_tokens(source, base, config, settings)
        lower_case = bool(settings.get("do_lower_case"))
        key = _key(source, modules, (pooling, max_tokens, lower_case, prefixes))
        obstacle = _obstacle(source, modules, config, pooling, general)
        return Recipe(source, modules, config, key, max_tokens, pooling, lower_case, *prefixes, obstacle)


def _modules(source: Source) -> list[Module]:
    modules = []
    for entry in source.read_json(MODULES, optional=True):
        known = _MODULE_TYPE.fullmatch(entry["type"])
        if not known:
            raise unavailable(
                source.name, f"uses the module {entry['type']!r}, which is not trusted; choose another model"
            )
        if not re.fullmatch(r"(\w[\w.-]*)?", entry["path"]):
            raise source.damaged(f"{MODULES} points outside the model, at {entry['path']!r}")
        modules.append(Module(known[1], entry["path"]))
    return modules or [Module("Transformer", "")]


def _require_weights(source: Source, modules: list[Module]) -> None:
    for kind, path in modules:
        names = (WEIGHTS, SHARD_INDEX) if kind == "Transformer" else (WEIGHTS,)
        if kind not in ("Pooling", "Normalize") and not any((source.folder / path / n).exists() for n in names):
            raise unavailable(
                source.name,
                f"has no {os.path.join(path, WEIGHTS)}, and only safetensors weights are safe to load; "
                "add that file or choose another model",
            )


def _prefixes(source: Source, config: dict[str, Any], general: dict[str, Any]) -> tuple[str, str]:
    prompts = general.get("prompts") or {}
    default = prompts.get(general.get("default_prompt_name")) or ""
    query = prompts.get("query") or default
    passage = prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or default
    # E5 was trained with these, but only its model card says so.
    if not (query or passage) and _E5.search(f"{source.name} {config.get('_name_or_path')}"):
        return "query: ", "passage: "
    return str(query), str(passage)


def _pooling(source: Source, modules: list[Module], *, prefixed: bool) -> str:
    path = next((module.path for module in modules if module.kind == "Pooling"), None)
    if path is None:
        return "mean"
    config = source.read_json(os.path.join(path, "config.json"))
    modes = config.get("pooling_mode") or [
        _POOLING_FLAGS.get(flag, flag) for flag, on in config.items() if on and flag.startswith("pooling_mode_")
    ]
    pooling = modes if isinstance(modes, str) else "+".join(modes) or "mean"
    return f"promptless {pooling}" if prefixed and not config.get("include_prompt", True) else pooling


def _max_tokens(source: Source, base: str, config: dict[str, Any], settings: dict[str, Any]) -> int:
    stated = settings.get("max_seq_length") or source.read_json(
        os.path.join(base, "tokenizer_config.json"), optional=True
    ).get("model_max_length")
    # "No limit" is written as -1 or as 1e30.
    limits = [int(n) for n in (stated, config.get("max_position_embeddings")) if n and 2 < n < 1e7]
    return min(*limits, _MAX_TOKENS) if limits else _MAX_TOKENS


def _obstacle(
    source: Source, modules: list[Module], config: dict[str, Any], pooling: str, general: dict[str, Any]
) -> str:
    kinds = [module.kind for module in modules]
    folder = source.folder / modules[0].path
    if kinds != ["Transformer", "Pooling", "Normalize"][: len(kinds)]:
        return f"the modules {', '.join(kinds)}"
    architecture = ARCHITECTURES.get(str(config.get("model_type")))
    if not architecture:
        return f"the {config.get('model_type', 'unnamed')} architecture"
    variant = architecture.obstacle(config)
    if variant:
        return variant
    if pooling not in ("mean", "cls"):
        return f"{pooling} pooling"
    if general.get("truncate_dim"):
        return "truncated vectors"
    if not (folder / WEIGHTS).exists():
        return "weights in several files"
    if not (folder / "tokenizer.json").exists() and any(folder.glob("*.model")):
        return "a SentencePiece tokenizer"
    return ""


def _key(source: Source, modules: list[Module], settings: object) -> str:
    identity = source.revision or _file_stamps(source, modules)
    digest = hashlib.sha256(ascii((_FORMAT, identity, settings)).encode()).hexdigest()
    label = re.sub(r"[^a-z0-9]+", "-", os.path.basename(source.name).lower())[:40].strip("-")
    return f"{label or 'model'}-{digest[:12]}"


def _file_stamps(source: Source, modules: list[Module]) -> list[tuple[str, str, int, int]]:
    """Return sizes and times, since hashing the weights would take longer than the query."""
    return [
        (path, file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for path in sorted({"", *(module.path for module in modules)})
        for file in sorted((source.folder / path).glob("*"))
        if file.suffix in (".json", ".safetensors", ".txt", ".model")
    ]
