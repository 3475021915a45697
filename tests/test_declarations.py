"""A family keeps its names to itself: the rest of the package knows only declarations and protocols."""

import ast
import functools
from pathlib import Path

import pytest

import rlearn as rl
from rlearn.models.registry import FAMILIES, METHODS

PACKAGE = Path(rl.__file__).parent
MAY_NAME_ALL = {"models/registry.py", "core/migration.py"}
# In these files the word means something else: a step, an activation, an order, a package, a progress bar's title.
HOMONYMS = {
    "core/preparation.py": {"pca"},
    "evaluation/preprocess.py": {"pca"},
    "engines/network.py": {"logistic"},
    "engines/ordinal.py": {"logistic"},
    "models/neural": {"logistic"},
    "describe/charts.py": {"hclust"},
    "models/correspondence": {"PCA", "tree"},  # FactoMineR's function, and a choice of plot
    "models/clustering/hierarchy.py": {"tree"},  # a choice of plot
    "datasets.py": {"rpart"},
    "formula/calling.py": {"gam"},
    "r/adapter/fields.py": {"lm"},  # R's class, from which several families' views inherit
    "r/statistics/regression.py": {"lm", "glm"},  # R's classes again
    "r/statistics/residual_checks.py": {"glm"},  # and again
    "r/statistics/likelihood.py": {"logistic"},
    "r/loading/datasets.py": {"rpart"},
    "models/multinomial/r_view.py": {"nnet"},
    "engines/elastic_net.py": {"glmnet"},
    "engines/path_validation.py": {"cv_glmnet"},
}
# These use a method as any program might, because their own documented arguments name it.
CLIENTS = {"ggplot/__init__.py": {"lm"}, "ggplot/layers.py": {"loess", "gam"}, "images/segments.py": {"kmeans"}}
CLIENTS["r/graphics/dots.py"] = {"loess"}  # scatter.smooth
CLIENTS["r/graphics/factoextra.py"] = {"hclust"}  # the order of fviz_dist
CLIENTS["r/graphics/lattice.py"] = CLIENTS["r/graphics/publishing.py"] = {"lm", "loess"}  # type = "r", add = "loess"
CLIENTS["r/graphics/regression.py"] = {"lda"}  # partimat's default
CLIENTS["r/graphics/surfaces.py"] = {"hclust"}  # heatmap's default
CLIENTS["models/additive"] = {"GeneralizedModel"}  # the linear part of an additive model is one
CLIENTS["models/counts"] = {"GeneralizedModel"}  # glm_nb extends it
CLIENTS["models/ordinal"] = {"MultinomialModel", "logistic"}  # it borrows a plot; and R's name of polr's distribution


@functools.cache
def trees():
    return {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}


def folder_of(file):
    return "/".join(file.split("/")[:2])


def model_classes():
    """The folder of each model class that a family defines. A `base.py` holds what families may build on."""
    classes = [(file, node) for file, tree in trees().items() for node in tree.body if isinstance(node, ast.ClassDef)]
    models, found = {"Model"}, {}
    while new := [
        (file, node)
        for file, node in classes
        if node.name not in models and models & {getattr(base, "id", None) for base in node.bases}
    ]:
        models |= {node.name for _, node in new}
        found |= {node.name: file for file, node in new}
    return {
        name: folder_of(file) for name, file in found.items() if file.startswith("models/") and "base.py" not in file
    }


def owners():
    """The folder that may use each name: of a method, of its declaration, and of a model class."""
    folders = {name: "models/" + place.partition(".")[0] for name, place in METHODS.items()}
    declarations = {METHODS[name].partition(":")[2]: folder for name, folder in folders.items()}
    return folders, declarations | model_classes()


def mentions(tree, methods, identifiers):
    """A string that is a method's name, an import of its function, or any use of a declaration or class."""
    foreign = {
        alias.asname or alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and not (node.module or "").startswith("rlearn.models")
        for alias in node.names
    }
    foreign |= {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
    importable = methods | identifiers
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(name)) if name in methods or name in identifiers:
                yield node.lineno, name
            case ast.Name(name) if name in identifiers and name not in foreign:
                yield node.lineno, name
            case ast.Attribute(ast.Name("rlearn" | "rl"), name) if name in methods:
                yield node.lineno, name
            case ast.Attribute(_, name) if name in identifiers:
                yield node.lineno, name
            case ast.ImportFrom(str(module), names) if module == "rlearn" or module.startswith("rlearn.models"):
                yield from ((node.lineno, item.name) for item in names if item.name in importable)


def test_no_method_or_model_class_is_named_outside_its_family():
    methods, identifiers = owners()
    homes, excused = methods | identifiers, HOMONYMS | CLIENTS
    strays = {
        f"{file}:{line}: {name}"
        for file, tree in trees().items()
        if file not in MAY_NAME_ALL
        for line, name in mentions(tree, methods, identifiers)
        if folder_of(file) != homes[name] and name not in excused.get(file, excused.get(folder_of(file), ()))
    }
    assert not strays, "\n".join(sorted(strays))


def test_the_search_finds_each_kind_of_mention():
    source = "from rlearn import knn\nif name == 'rf' and isinstance(m, KMeans): rlearn.lm(ordinary.LM)\n'Use lm here.'"
    assert {name for _, name in mentions(ast.parse(source), *owners())} == {"knn", "rf", "KMeans", "lm", "LM"}


def test_every_family_is_registered():
    folders = {folder_of(file) for file in trees() if file.startswith("models/") and file.count("/") == 2}
    assert folders - {"models/online", "models/inference", "models/means"} == {
        family.removeprefix("rlearn.").replace(".", "/") for family in FAMILIES
    }


def test_the_door_is_read_in_one_place():
    readers = [
        file
        for file, tree in trees().items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and ast.unparse(node).endswith("request.uniform")
    ]
    assert [file for file in readers if file not in ("core/migration.py", "core/store.py")] == ["core/method.py"]


def test_nnet_is_tuned_on_carets_grid(capsys):
    model = rl.train("Species ~ .", rl.data("iris"), "nnet", tr_control=rl.train_control("cv", 2), maxit=30, seed=1)
    assert model.results["size"].tolist() == [1, 1, 1, 3, 3, 3, 5, 5, 5]
    assert model.results["decay"].tolist() == pytest.approx([0, 1e-4, 0.1] * 3)
    assert model.results["Accuracy"].max() > 0.9 and not capsys.readouterr().out


def test_a_glmnet_path_is_tuned_as_the_elastic_net_is():
    options = {
        "tune_grid": {"alpha": [0.5], "lambda_": [0.1, 1, 3]},
        "tr_control": rl.train_control("cv", 3),
        "seed": 1,
    }
    path, single = (rl.train("mpg ~ wt + hp", rl.data("mtcars"), name, **options) for name in ("glmnet", "elasticnet"))
    assert path.results["RMSE"].tolist() == pytest.approx(single.results["RMSE"].tolist(), rel=1e-3)
