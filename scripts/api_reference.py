"""Write docs/api.md from the docstrings and the commands' help."""

import inspect
import re
import textwrap
from functools import cached_property
from importlib import import_module
from pathlib import Path

import typer

import krongraph
from krongraph.cli import build_app

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
MODULES = ("krongraph.fitting.denoise", "krongraph.fitting.estimators")
LISTS = ("Parameters", "Attributes", "Returns", "Yields", "Raises")


def prose(text):
    """A part of a docstring as Markdown, with its examples fenced."""
    parts = []
    for paragraph in re.split(r"\n\n+", text.strip("\n")):
        if paragraph.startswith(">>>"):
            parts.append(f"```pycon\n{paragraph}\n```")
        elif paragraph.startswith((" ", "krongraph ")):
            parts.append(f"```text\n{textwrap.dedent(paragraph)}\n```")
        else:
            parts.append(escaped(paragraph.replace("``", "`")))
    return "\n\n".join(parts)


def escaped(text):
    """Keep Markdown from reading formulas and placeholders outside backticks as markup."""
    return re.sub(r"(`[^`]*`)|([*<])", lambda match: match[1] or f"\\{match[2]}", text)


def bullets(text):
    """The entries of a NumPy-style section as a list."""
    lines = []
    for head, body in re.findall(r"(?m)^(\S.*)\n?((?:^(?: .*)?\n?)*)", text):
        name, _, kind = head.partition(" : ")
        title = f"`{name}`" + (f" ({escaped(kind)})" if kind else "")
        lines.append(f"- {title}" + (f": {prose(' '.join(body.split()))}" if body.strip() else ""))
    return "\n".join(lines)


def documentation(item):
    """A docstring as Markdown."""
    first, *rest = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(item) or "")
    parts = [prose(first)]
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        parts += [f"**{title}**", bullets(body) if title in LISTS else prose(body)]
    return "\n\n".join(parts)


def signature(name, function):
    """A call with its defaults, and without the annotations, whose text depends on the Python."""
    if isinstance(function, type) and issubclass(function, Exception):
        return f"`{name}`"
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    text = re.sub(r"<function (\S+) at \w+>", r"\1", str(inspect.Signature(parameters)))
    return f"`{name}{text}`"


def members(kind):
    """The public methods and properties that krongraph defines for a class."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("krongraph")]
    for name in dict.fromkeys(name for base in ours for name in vars(base)):
        member = inspect.getattr_static(kind, name)
        if name.startswith("_") or re.fullmatch(r"set_\w+_request", name):
            continue
        if isinstance(member, property | cached_property):
            yield f"#### `.{name}`\n\n{documentation(member)}"
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            method = getattr(kind, name)
            yield f"#### `.{name}`\n\n{signature(name, method)}\n\n{documentation(method)}"


def module_section(module):
    yield f"## {module.__name__}\n\n{documentation(module)}"
    defined = [
        name
        for name, item in vars(module).items()
        if not name.startswith("_") and getattr(item, "__module__", "") == module.__name__
    ]
    for name in getattr(module, "__all__", defined):
        item = getattr(module, name)
        if callable(item):
            yield f"### {name}\n\n{signature(name, item)}\n\n{documentation(item)}"
            yield from members(item) if isinstance(item, type) else ()


def command_section(name, command):
    rows = ["| Argument or option | Default | Meaning |", "|---|---|---|"]
    for parameter in command.params:
        names = ", ".join(f"`{flag}`" for flag in parameter.opts + parameter.secondary_opts)
        if not parameter.opts[0].startswith("-"):
            names = f"`{(parameter.metavar or parameter.name).upper()}`"
        plain = parameter.default is None or parameter.default is False or parameter.required
        meaning = escaped(" ".join((parameter.help or "").split())).replace("|", "\\|")
        rows.append(f"| {names} | {'' if plain else f'`{parameter.default}`'} | {meaning} |")
    text = re.sub(r"(?m)^(Examples?:)\n+", r"\1\n\n", command.help.replace("\b\n", ""))
    return f"### krongraph {name}\n\n{prose(text)}\n\n" + "\n".join(rows)


def render():
    """The whole page."""
    parts = ["# API reference\n\n`make api` writes this page from the docstrings and `--help`."]
    for module in (krongraph, *map(import_module, MODULES)):
        parts += module_section(module)
    commands = typer.main.get_command(build_app()).commands
    parts += ["## Commands", *(command_section(*command) for command in commands.items())]
    return "\n\n".join(part.strip() for part in parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
