"""Which files an import reads."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from orgmem.editing.import_report import Skipped
from orgmem.git.repository import Repository
from orgmem.import_export.confluence import is_confluence_page
from orgmem.import_export.departures import TABLE_SUFFIXES
from orgmem.import_export.exclusions import Listed, is_foreign_file, is_foreign_folder, is_ignored
from orgmem.import_export.structured import JSON_SUFFIXES, YAML_SUFFIXES
from orgmem.reporting import Reporter
from orgmem.store.files import Store

PAGE_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".rst")
SUFFIXES = (*PAGE_SUFFIXES, *YAML_SUFFIXES, *JSON_SUFFIXES, *TABLE_SUFFIXES)
_UNREAD = "is in a format that is not read"
_UNREAD_FORMATS = {
    suffix: name
    for name, suffixes in {
        "AsciiDoc": ".adoc .asciidoc",
        "Org": ".org",
        "Word": ".docx .doc",
        "OpenDocument": ".odt .ods .odp",
        "Excel": ".xlsx .xls",
        "PowerPoint": ".pptx .ppt",
        "PDF": ".pdf",
        "RTF": ".rtf",
        "EPUB": ".epub",
        "HTML": ".html .htm",
        "LaTeX": ".tex",
        "Texinfo": ".texi",
        "Textile": ".textile",
        "wiki markup": ".wiki .mediawiki .creole",
        "RDoc": ".rdoc",
        "Pod": ".pod",
        "Typst": ".typ",
        "notebook": ".ipynb .qmd .rmd",
    }.items()
    for suffix in suffixes.split()
}


def files_to_import(paths: Iterable[str | os.PathLike[str]], store: Store, reporter: Reporter) -> list[Path | Skipped]:
    """Return each file once, in a fixed order. A file that is named is always tried; folders give the kinds we read."""
    found: dict[object, Path | Skipped] = {}
    for path in map(Path, paths):
        for item in _under(path, store, reporter):
            found.setdefault(os.path.realpath(item) if isinstance(item, Path) else item, item)
    return list(found.values())


def is_fault(skipped: Skipped) -> bool:
    """Tell whether a skipped file is a fault. A file of another format that merely lies in a folder is none."""
    return not skipped.reason.startswith(_UNREAD)


def is_page(file: Path) -> bool:
    return file.suffix.lower() in PAGE_SUFFIXES or is_confluence_page(file)


def _under(path: Path, store: Store, reporter: Reporter) -> Iterator[Path | Skipped]:
    # A link that came with the checkout must not pull the user's other files into git.
    absolute = Path(os.path.abspath(path))
    inside = Path(os.path.realpath(store.project if absolute.is_relative_to(store.project) else path))
    if not Path(os.path.realpath(path)).is_relative_to(inside):
        yield _leads_out(path)
    elif not path.is_dir():
        _is_named_though_ignored(path, reporter)
        yield path
    else:
        yield from _walk(path, inside, store, reporter)


def _walk(top: Path, inside: Path, store: Store, reporter: Reporter) -> Iterator[Path | Skipped]:
    unreadable: list[OSError] = []
    listed = _listed(top, reporter)
    for name, folders, files in os.walk(top, onerror=unreadable.append):
        folder = Path(name)
        folders[:] = sorted(
            name for name in folders if not is_foreign_folder(name) and (listed is None or folder / name in listed)
        )
        files = [name for name in files if listed is None or folder / name in listed]
        in_store = Path(os.path.realpath(folder)).is_relative_to(store.folder)
        wanted = PAGE_SUFFIXES if in_store else SUFFIXES
        for path in [folder / name for name in sorted([*files, *folders])]:
            is_readable = path.name.lower().endswith(wanted) or is_confluence_page(path)
            is_wanted = is_readable and not is_foreign_file(path) and not path.is_dir()
            if path.is_symlink():
                if (is_wanted or path.is_dir()) and not Path(os.path.realpath(path)).is_relative_to(inside):
                    yield _leads_out(path)
                elif is_wanted and (listed is None or not is_ignored(path)):
                    yield path
            elif is_wanted:
                yield path
            elif (unread := _UNREAD_FORMATS.get(path.suffix.lower())) and path.is_file() and not is_foreign_file(path):
                yield Skipped(path.as_posix(), f"{_UNREAD} ({unread}); convert it to Markdown or CSV")
            elif os.path.lexists(path / ".git"):
                folders.remove(path.name)
                if listed is None:
                    yield from _walk(path, inside, store, reporter)
                else:
                    yield Skipped(path.as_posix(), "is another repository; name it to import it")
    for error in unreadable:
        yield Skipped(Path(error.filename).as_posix(), f"cannot be read: {error.strerror}")


def _listed(folder: Path, reporter: Reporter) -> Listed | None:
    """Return the files that git lists in a folder, or none where git has no say: outside it, and in an ignored folder
    that was asked for by name.
    """
    repository = Repository(Path(os.path.realpath(folder)))
    if not repository.in_git or _is_named_though_ignored(folder, reporter):
        return None
    names = repository.files()
    if not names and (problem := repository.problem()):
        reporter.notice(f"Git cannot say what it ignores in {folder.as_posix()}, so all of it is read: {problem}")
        return None
    return Listed(folder, names)


def _is_named_though_ignored(path: Path, reporter: Reporter) -> bool:
    ignored = is_ignored(path)
    if ignored:
        reporter.notice(f"Git ignores {path.as_posix()}. It is read because you named it, and its records are shared.")
    return ignored


def _leads_out(path: Path) -> Skipped:
    return Skipped(path.as_posix(), "is a symbolic link that leads out of the project")
