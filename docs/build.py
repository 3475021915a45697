"""Build the site into `site/`: the manual, the vignettes with their output, and the API reference.

A vignette or an answer that fails, or a broken link, fails the build.
"""

import base64
import os
import re
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
import reference
from latex2mathml.converter import convert
from markdown import Extension
from markdown.inlinepatterns import InlineProcessor
from mkdocs.commands.build import build
from mkdocs.config import load_config
from nbclient import NotebookClient

from rlearn.interactive.vignettes import as_notebook, sources

ROOT = Path(__file__).resolve().parent.parent
SECTIONS = {
    "Start here": ("from-r", "porting", "ipython"),
    "About": ("differences", "limits", "performance", "architecture"),
}


class Formula(InlineProcessor):
    def handleMatch(self, match, data):
        display = "block" if match[0].startswith("$$") else "inline"
        return self.md.htmlStash.store(convert(match[1].strip(), display=display)), *match.span()


class MathML(Extension):
    """LaTeX between dollars becomes MathML, which a browser draws with no script. Prices and code stay as they are."""

    def extendMarkdown(self, md):
        # Code spans have priority 190, and backslash escapes 180.
        md.inlinePatterns.register(Formula(r"\$\$(.+?)\$\$", md), "formula", 186)
        md.inlinePatterns.register(Formula(r"(?<![\w\\])\$(?=\S)([^$]+)(?<=\S)\$(?!\w)", md), "symbol", 185)


def shown(output, pages, stem):
    content = output.get("data", {})
    if "image/png" in content:
        (pages / f"{stem}.png").write_bytes(base64.b64decode(content["image/png"]))
        width = output.metadata.get("image/png", {}).get("width", "")
        return f'![The plot that the code above draws]({stem}.png){{ width="{width}" }}'
    if "text/html" in content:
        return f'<div class="output">{content["text/html"]}</div>'
    text = (output.get("text") or content["text/plain"]).strip("\n")
    return f"````text\n{text}\n````"  # a printed report has fences of its own


def run_vignette(name, pages):
    notebook = nbformat.reads(as_notebook(sources()[name]), as_version=4)
    visible = len(notebook.cells)
    answers = re.findall(r"^```py\n(.*?)^```$", sources()[name], flags=re.M | re.S)
    notebook.cells += [nbformat.v4.new_code_cell(answer) for answer in answers]
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    parts = []
    for cell in notebook.cells[:visible]:
        parts.append(cell.source if cell.cell_type == "markdown" else f"```python\n{cell.source}\n```")
        outputs = [output for output in cell.get("outputs", []) if not output.get("text", "").startswith("\r")]
        parts += [shown(output, pages, f"{name}-{len(parts)}-{i}") for i, output in enumerate(outputs)]
    (pages / f"{name}.md").write_text("\n\n".join(parts), "utf-8")


def main():
    os.environ.pop("MPLBACKEND", None)  # the kernels draw inline
    with tempfile.TemporaryDirectory() as folder:
        pages = Path(folder, "pages")
        shutil.copytree(ROOT / "docs", pages, ignore=shutil.ignore_patterns("*.py", "__pycache__"))
        manual = sorted(page.stem for page in pages.glob("*.md"))
        (pages / "index.md").write_text((ROOT / "README.md").read_text("utf-8").replace("](docs/", "]("), "utf-8")
        for page in pages.glob("*.md"):  # a link to a file outside the site becomes its text
            text = re.sub(r"\[([^]]*)\]\((\.\./|LICENSE|datasets/|vignettes)[^)]*\)", r"\1", page.read_text("utf-8"))
            page.write_text(text, "utf-8")
        (pages / "reference").mkdir()
        api = {f"reference/{name}": text for name, text in reference.pages().items()}
        for name, text in api.items():
            (pages / f"{name}.md").write_text(text, "utf-8")
        (pages / "vignettes").mkdir()
        with ProcessPoolExecutor() as pool:
            list(pool.map(run_vignette, sources(), [pages / "vignettes"] * len(sources())))
        topics = [page for page in manual if not any(page in listed for listed in SECTIONS.values())]
        groups = {"Start here": SECTIONS["Start here"], "Vignettes": [f"vignettes/{name}" for name in sources()]}
        groups |= {"Manual": topics, "API": list(api), "About": SECTIONS["About"]}
        menu = [{title: [f"{page}.md" for page in listed]} for title, listed in groups.items()]
        Path(folder, "mkdocs.yml").write_text("site_name: rlearn\n")
        configuration = load_config(
            str(Path(folder, "mkdocs.yml")),
            docs_dir=str(pages),
            site_dir=str(ROOT / "site"),
            nav=[{"Home": "index.md"}, *menu],
            theme={"name": "mkdocs", "highlightjs": False, "user_color_mode_toggle": True, "color_mode": "auto"},
            markdown_extensions=["attr_list", "md_in_html", {"codehilite": {"guess_lang": False}}],
            extra_css=["site.css"],
            use_directory_urls=False,
            strict=True,
        )
        configuration.markdown_extensions.append(MathML())
        build(configuration)
    print("The site is at", ROOT / "site" / "index.html")


if __name__ == "__main__":
    main()
