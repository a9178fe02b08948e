"""Writes docs/api.md from the docstrings of the installed package: `python docs/make_api.py`.

Griffe reads the source without importing it, so torch need not be installed.
"""

import re
from collections import defaultdict
from pathlib import Path

import griffe

import cseval_fast

PAGE = Path(__file__).with_name("api.md")
LINE_LENGTH = 100

# A section is a title and its "names: description" entries, which may continue on deeper lines.
# Griffe's parser is not used, because it cuts short an entry that names several attributes.
SECTION = re.compile(r"^(Args|Attributes|Raises|Warns):\n((?: {4}.*\n?)+)\n?", re.MULTILINE)
ENTRY = re.compile(r"^ {4}(\S[^:]*):(.*(?:\n {5}.*)*)", re.MULTILINE)

INTRODUCTION = """\
<!-- Made from the docstrings by `python docs/make_api.py`. Edit those, not this page. -->

# Python API

This page lists all that is public: the names that `cseval_fast` exports,
`cseval_fast.compat.install`, `cseval_fast.torchmetrics` and the evaluators of
`cseval_fast.frameworks`. Import them by the names shown here.
Everything else, including every other module path, may change in any release."""


def public_objects():
    """Each public name, as a user imports it, with its definition."""
    package = griffe.load(
        "cseval_fast", search_paths=[Path(cseval_fast.__file__).parents[1]], allow_inspection=False
    )
    names = [*sorted(cseval_fast.__all__, key=str.lower), "compat.install"]
    names += [
        f"torchmetrics.{name}"
        for name, member in package["torchmetrics"].members.items()
        if member.is_public
    ]
    for framework in ("detectron2", "mmdet", "mmseg", "transformers"):
        module = f"frameworks.{framework}"
        names += [f"{module}.{name}" for name in package[module].exports]
    return {name: package[name] for name in names}


def parameters_of(function):
    """The parameters as they are written in a `def`, without `self` or `cls`."""
    kinds = griffe.ParameterKind
    stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}
    parts = []
    for parameter in function.parameters:
        if parameter.name in ("self", "cls"):
            continue
        if parameter.kind is kinds.keyword_only and not any(p.startswith("*") for p in parts):
            parts.append("*")
        part = stars.get(parameter.kind, "") + parameter.name
        if parameter.annotation is not None:
            part += f": {parameter.annotation}"
        if parameter.default is not None and parameter.kind not in stars:
            part += f" = {parameter.default}"
        parts.append(part)
    return parts


def signature(name, function, returns=None):
    parts = parameters_of(function)
    end = f") -> {returns}" if returns else ")"
    text = f"{name}({', '.join(parts)}{end}"
    if len(text) > LINE_LENGTH:
        text = "\n".join([f"{name}(", *(f"    {part}," for part in parts), end])
    return f"```python\n{text}\n```"


def read_docstring(definition):
    """The docstring's free text, and the entries of each section such as `Args:`, by title."""
    text = definition.docstring.value if definition.docstring else ""
    sections = {
        title: {name: " ".join(words.split()) for name, words in ENTRY.findall(body)}
        for title, body in SECTION.findall(text)
    }
    return SECTION.sub("", text).replace("Returns:\n    ", "Returns: ").strip(), sections


def heading_of(name, definition):
    # The word keeps the anchors of `Sweep` and `sweep` apart.
    return f"class {name}" if definition.is_class else name


def link_to(name, definition):
    anchor = heading_of(name, definition).lower().replace(" ", "-").replace(".", "")
    return f"[`{name}`](#{anchor})"


def attributes_of(members, documented):
    """The entries of a class's `Attributes:` section, then its other attributes and properties.

    One that has neither a description nor a type is no part of the interface.
    """
    named = {name for entry in documented for name in entry.split(", ")}
    return documented | {
        f"{name}: {member.annotation}" if member.annotation else name: " ".join(
            read_docstring(member)[0].split()
        )
        for name, member in members.items()
        if member.is_attribute and name not in named and (member.docstring or member.annotation)
    }


def describe(name, definition, members=None, remarks=()):
    """The paragraphs under a name's heading. A class comes with the `members` to describe."""
    text, sections = read_docstring(definition)
    if definition.is_function:
        yield signature(name, definition, definition.returns)
    elif definition.is_class:
        sections["Attributes"] = attributes_of(members, sections.get("Attributes", {}))
        if "__init__" in definition.all_members:
            yield signature(name, definition.all_members["__init__"])
    else:
        yield f"An instance of `{type(getattr(cseval_fast, name)).__name__}`."
    yield from filter(None, [text, *remarks])
    for title, entries in sections.items():
        if entries:
            yield f"{title}:"
            yield "\n".join(
                f"- `{code}`: {words}" if words else f"- `{code}`"
                for code, words in entries.items()
            )
    for key, member in (members or {}).items():
        if member.is_function:
            yield f"### {name}.{key}"
            yield from describe(key, member)


def describe_class(name, definition, links, homes):
    """Describe each member only once on the page, and link to it from the other classes.

    `links` has the link to each public class, and `homes` that for each member described so far.
    Both are keyed by the path of the definition.
    """
    bases = [base for base in definition.mro() if base.path in links]
    in_bases = set()
    for base in bases:
        entries = read_docstring(base)[1].get("Attributes", ())
        in_bases.update(base.all_members, *(entry.split(", ") for entry in entries))
    own_link, own, elsewhere = links[definition.canonical_path], {}, defaultdict(list)
    for key, member in definition.all_members.items():
        has_own_text = key in definition.members and member.docstring
        if key.startswith("_") or (key in in_bases and not has_own_text):
            continue
        home = homes.setdefault(member.canonical_path, own_link)
        if home != own_link and member.is_function:
            elsewhere[home].append(f"`{key}`")
        else:
            own[key] = member
    remarks = [f"It also has all that {links[base.path]} has." for base in bases]
    remarks += [f"It shares {', '.join(keys)} with {home}." for home, keys in elsewhere.items()]
    return describe(name, definition, own, remarks)


def render():
    objects, homes, sections = public_objects(), {}, {}
    links = {each.canonical_path: link_to(name, each) for name, each in objects.items()}
    # The pixel task is the most used, so shared methods are described with its classes.
    for name, definition in sorted(objects.items(), key=lambda item: "Pixel" not in item[0]):
        if definition.is_class:
            body = describe_class(name, definition, links, homes)
        else:
            body = describe(name, definition)
        sections[name] = [f"## {heading_of(name, definition)}", *body]
    paragraphs = [paragraph for name in objects for paragraph in sections[name]]
    return "\n\n".join([INTRODUCTION, ",\n".join(links.values()), *paragraphs]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
