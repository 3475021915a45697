"""The API reference: the help pages as the site's pages, one for each topic."""

import ast
import html
import inspect
import re
import textwrap
from pathlib import Path

import rlearn
from rlearn.helping import entries, sections

# The packages of each topic. A name goes to the first topic that lists its module, or a package above that.
TOPICS = {
    "Fitting and using a model": "models.fitting models.generics models.explaining models.pictures models.reporting "
    "models.matrices models.online core.model",
    "Data and files": "datasets io core.store",
    "Hypothesis tests": "describe.hypotheses",
    "Describing data": "describe",
    "Random numbers and distributions": "random",
    "Linear models": "models.linear models.inference models.means models.robust",
    "Penalties and selection": "models.penalised models.subsets models.components",
    "Generalised and mixed models": "models.generalized models.counts models.multinomial models.ordinal models.mixed",
    "Curves": "models.additive models.local models.nonlinear",
    "Survival": "models.survival",
    "Trees, forests and boosting": "models.trees models.forests models.boosting",
    "Clustering": "models.clustering",
    "Fewer dimensions": "models.reduction models.factors models.correspondence",
    "Other learners": "models reinforcement",
    "Evaluation": "evaluation",
    "Time series": "timeseries",
    "Images": "images",
    "Tools and errors": "porter interactive report errors",
}
_STUB = ast.parse(Path(rlearn.__file__).with_suffix(".pyi").read_text("utf-8"))
MODULES = {alias.name: line.module for line in _STUB.body if isinstance(line, ast.ImportFrom) for alias in line.names}


def topic_of(name):
    module = MODULES[name]
    for topic, packages in TOPICS.items():
        if any(f"{module}.".startswith(f"{package}.") for package in packages.split()):
            return topic
    raise LookupError(f"No topic lists {module}, where {name} is.")


def stem(topic):
    return re.sub(r"\W+", "-", topic.lower())


def link(name):
    code = f"<code>{html.escape(name)}</code>"
    if name not in MODULES:
        return code
    return f'<a href="{stem(topic_of(name))}.html#{name}">{code}</a>'


def inline(text):
    """Plain text as HTML. Only backticks mean anything, so `y ~ a * b` and "<none>" show as typed."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False))


def paragraphs(text):
    return "".join(f"<p>{inline(part)}</p>" for part in text.split("\n\n") if part.strip())


def definitions(section):
    """Parameters or fields. What a result's entry indents below its own text is the list of its fields."""
    items = []
    for name, (kind, explanation) in entries(section).items():
        text = textwrap.dedent(explanation)
        first_field = re.search(r"^\w+\n    ", text, flags=re.M)
        cut = first_field.start() if first_field else len(text)
        items.append(f'<dt><code>{html.escape(name)}</code> <span class="kind">{inline(kind)}</span></dt>')
        items.append(f"<dd>{paragraphs(text[:cut])}{definitions(text[cut:])}</dd>")
    return f"<dl>{''.join(items)}</dl>" if items else ""


def see_also(section):
    items = []
    for line in re.split(r"\n(?=\S)", section):
        names, _, reason = line.partition(" : ")
        items.append(f"<dt>{', '.join(map(link, names.split(', ')))}</dt><dd>{inline(reason)}</dd>")
    return f"<dl>{''.join(items)}</dl>"


def prose(text):
    """Paragraphs, among which those that start with a prompt are code."""
    parts = []
    for part in text.split("\n\n"):
        words, prompt, code = part.partition(">>>")
        parts.append(paragraphs(words))
        if prompt:
            parts.append(f"```pycon\n{prompt}{code.replace('<BLANKLINE>', '')}\n```")
    return "\n\n".join(parts)


FORMS = {"Parameters": definitions, "Returns": definitions, "Attributes": definitions, "See Also": see_also}


def help_page(name):
    subject = getattr(rlearn, name)
    parts = [f"## `{name}` {{ #{name} }}"]
    if inspect.isfunction(subject):
        call = textwrap.fill(f"{name}{inspect.signature(subject)}", 88, subsequent_indent="    ")
        parts.append(f"```python\n{call}\n```")
    for heading, text in sections(subject.__doc__).items():
        if heading:
            parts.append(f'<p class="rubric">{heading}</p>')
        parts.append(FORMS.get(heading, prose)(text))
    return "\n\n".join(parts)


def pages():
    """The Markdown of each page by its file's stem, with the index first."""
    names = sorted(MODULES, key=str.lower)
    index = ["# API reference"]
    topics = {}
    for topic in TOPICS:
        members = [name for name in names if topic_of(name) == topic]
        index += [f"## [{topic}]({stem(topic)}.md)", f"<p>{' '.join(map(link, members))}</p>"]
        topics[stem(topic)] = "\n\n".join([f"# {topic}", *map(help_page, members)])
    return {"index": "\n\n".join(index), **topics}
