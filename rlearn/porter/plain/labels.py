"""The values whose names nothing prints or reads, so that an array can stand for them."""

import ast
from collections import defaultdict
from typing import Any

from rlearn.porter.plain.facts import Facts
from rlearn.porter.plain.table import helper_name, matched
from rlearn.porter.plain.variables import Variable

# Functions that never look at their arguments' names, and those that only pass them on to their result.
_BLIND = frozenset(
    """sum prod mean median min max range sd length nrow ncol dim any all order unique as_numeric as_double as_integer
    as_character as_vector unname cat paste paste0 sprintf det norm matrix array seq seq_len seq_along colon span each
    numeric is_in is_null any_na setdiff weighted_mean quantile table rnorm runif rbinom rpois rexp rows plot points
    lines abline hist segments qqnorm qqline cut iqr confusion_matrix prediction rmse mae r2 post_resample knn
    tapply aggregate shapiro_test t_test wilcox_test var_test cor_test ks_test box_test acf pacf density skewness
    kurtosis performance ave""".split()
)
_PASSING = frozenset(
    """sqrt exp log log2 log10 log1p sin cos tan abs sign round signif floor ceiling trunc cumsum cumprod diff rev sort
    rank c append rep cbind rbind t solve diag crossprod tcrossprod outer chol ginv sweep scale as_matrix drop row_sums
    col_sums row_means col_means cor cov var ifelse pmin pmax is_na is_finite not_ divide power operate which which_min
    which_max head tail sample factor as_factor as_logical pnorm qnorm dnorm pt qt pchisq pf unlist
    set_names set_colnames set_rownames set_diag""".split()
)
_APPLYING = ("sapply", "lapply", "vapply", "apply", "replicate")
READ = "read"
Reader = Any  # `READ`, or the expression, variable or function to which the labels go on


def unread_labels(
    tree: ast.Module,
    facts: dict[ast.AST, Facts],
    parents: dict[ast.AST, ast.AST],
    variables: dict[ast.AST, Variable],
    lasting: set[Variable],
) -> set[ast.AST]:
    """Expressions, and names that are assigned. A variable that is `lasting`, or is never used, keeps its labels."""
    flow = _Flow(facts, parents, variables)
    nodes: list[ast.AST] = [node for node in ast.walk(tree) if isinstance(node, ast.expr)]
    sources: dict[Reader, list[Any]] = defaultdict(list)
    for node in nodes:
        for reader in flow.readers(node):
            sources[reader].append(node)
    for variable in set(variables.values()):
        is_parameter = any(isinstance(store, ast.arg) for store in variable.stores)
        is_kept = variable in lasting or variable.is_named_in_text or not (variable.loads or is_parameter)
        for reader in [READ] if is_kept else variable.loads:
            sources[reader].append(variable)
    read: set[Reader] = set()
    waiting: list[Reader] = [READ]
    while waiting:
        fresh = set(sources[waiting.pop()]) - read
        read |= fresh
        waiting += [source for source in fresh if not (source in facts and facts[source].is_bare)]
    return set(nodes) - read


def _verb(call: ast.Call) -> str:
    piped = matched("D.pipe(VERB, *REST, **NAMED)", call)
    return getattr(piped["VERB"], "attr", "") if piped else helper_name(call)


class _Flow:
    """A function's name or lambda stands for its results."""

    def __init__(self, facts: dict[ast.AST, Facts], parents: dict[Any, Any], variables: dict[Any, Variable]) -> None:
        self.facts, self.parents, self.variables = facts, parents, variables

    def readers(self, node: Any) -> list[Reader]:
        if isinstance(getattr(node, "ctx", None), ast.Store):
            return [self.variables.get(node, READ)]
        parent = self.parents[node]
        match parent:
            case ast.Assign([target]):
                return [target]
            case ast.If() | ast.While() | ast.For() | ast.BoolOp() | ast.Expr():
                return []
            case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.IfExp() | ast.Lambda():
                return [parent]
            case ast.Return():
                while not isinstance(parent, ast.FunctionDef):
                    parent = self.parents[parent]
                return [self.variables[parent]]
            case ast.Subscript(subject, place) if node is subject:
                return [READ if self._is_by_name(place) else parent]
            case ast.Subscript() | ast.Tuple():
                return []
            case ast.Attribute(_, "to"):
                return [parent]
            case ast.Call():
                return self._as_argument(node, parent, None)
            case ast.keyword(str(name)):
                return self._as_argument(node, self.parents[parent], name)
        return [READ]

    def _is_by_name(self, place: Any) -> bool:
        places = place.elts if isinstance(place, ast.Tuple) else [place]
        for part in places:
            facts = self.facts.get(part)
            if isinstance(getattr(part, "value", None), str) or (facts is not None and not facts.is_number):
                return True
        return False

    def _as_argument(self, node: Any, call: ast.Call, keyword: str | None) -> list[Reader]:
        name = helper_name(call)
        if node is call.func:
            return [call]
        if name in _BLIND or matched("rl.roc(*REST, **NAMED)", call):
            return []
        if isinstance(node, ast.Lambda) and self._kind(call) == "frame" and _verb(call) in ("filter", "subset"):
            return []
        if matched("D.get(NAME, VARIABLE)", call):
            return [call]
        if getattr(call.func, "attr", "") == "to" and self._kind(call) != "list":
            return []
        if name in ("with_field", "data_frame") and self._kind(node) == "vector" and self._kind(call) == "frame":
            return [READ] if name == "data_frame" else []
        is_of_list = name in ("field", "item") and self._kind(call.args[0]) == "list"
        if is_of_list or (name in ("list", "with_field", "with_item") and self._kind(call) == "list"):
            return [call]
        if name in ("item", "with_item") and not self._is_by_name(call.args[1]):
            return [call]
        if name in ("at", "changed") or (name in _PASSING and self._kind(call) != "frame"):
            return [call]
        if name in _APPLYING:
            return self._as_applied(node, call)
        function = self._function(call.func)
        parameters = {} if function is None else {part.arg: part for part in function.args.args}
        if keyword is None:
            keyword = dict(zip(call.args, parameters, strict=False)).get(node)
        return [self.variables[parameters[keyword]] if keyword in parameters else READ]

    def _as_applied(self, node: Any, call: ast.Call) -> list[Reader]:
        given = next((part for part in call.args if self._kind(part) == "function"), None)
        function = self._function(given)
        if node is given or getattr(given, "attr", "") in _BLIND | _PASSING:
            return [call]
        return [READ] if function is None else [call, *(self.variables[part] for part in function.args.args)]

    def _kind(self, node: ast.AST) -> str:
        return self.facts[node].kind if node in self.facts else ""

    def _function(self, node: Any) -> ast.FunctionDef | ast.Lambda | None:
        if isinstance(node, ast.Lambda):
            return node
        return self.variables[node].function if node in self.variables else None
