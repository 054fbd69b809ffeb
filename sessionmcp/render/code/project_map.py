"""The map of where things are, as Markdown."""

import re

from sessionmcp.ops.code.project_map import CodeMap, MappedProject
from sessionmcp.render.code.duplication import place_notes
from sessionmcp.render.style import Style, counted


def render_code_map(result: CodeMap, style: Style) -> str:
    lines = ["# Code map", ""]
    if not result.projects:
        lines += ["No code is indexed yet. Run `sessionmcp index`, or `sessionmcp code index PATH`.", ""]
    if result.canonical:
        lines += ["## Canonical implementations", ""]
        for mark in result.canonical:
            lines.append(f"- {_code(mark.capability)}: {_code(mark.place)}")
        lines.append("")
    if result.capabilities:
        lines += ["## Capabilities", ""]
    for purpose in sorted({use.purpose for use in result.capabilities}):
        lines += [f"### {_plain(purpose or 'other')}", ""]
        for use in (use for use in result.capabilities if use.purpose == purpose):
            lines.append(f"- **{_plain(use.capability)}**")
            for place in use.places:
                details = ", ".join([*map(_code, place.symbols), *place_notes(place)])
                lines.append(f"  - {_code(f'{place.path}:{place.line}')} {details}".rstrip())
        lines.append("")
    if result.projects:
        lines += ["## Projects", "", *(line for project in result.projects for line in _project(project))]
    return "\n".join(lines).rstrip()


def _project(project: MappedProject) -> list[str]:
    size = f"{counted(project.lines, 'line')} in {counted(project.files, 'file')}"
    if project.files_on_disk < project.files:
        size += f", {project.files - project.files_on_disk:,} of them known from transcripts"
    return [
        *(f"### {_plain(project.project or 'Outside any project')}", ""),
        *[f"- Path: {_code(project.project_path)}"] * bool(project.project_path),
        f"- Size: {size}",
        "- Languages: " + ", ".join(f"{name} ({lines:,})" for name, lines in project.languages.items()),
        "- Folders: " + ", ".join(f"{_code(name)} ({lines:,})" for name, lines in project.folders.items()),
        "",
    ]


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{' '.join(text.splitlines())}{padding}{fence}"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|&~!])", r"\\\1", " ".join(text.split()))
