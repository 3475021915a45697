"""The rules of plain ports, with no trial to hold a wrong one back: each must print what the literal port prints."""

import random
import re

import pytest

from rlearn import r
from rlearn.porter.plain.rewriting import Observation, rewritten

from .harness import FOLDER
from .plainness import differences, helpers_by_line, observed, printouts

DATA = """set.seed(3)
a <- 2.5; k <- 3; n <- 6L
x <- c(1.5, -2, 4, 0.25, 4, 9); y <- rnorm(6); w <- c(3, 1, 2, 6, 5, 4); gap <- c(1, NA, 3, 2, NA, 8)
words <- c("pear", "fig", "Plum", "fig", "kiwi", "lime")
M <- matrix(rnorm(36), 6); B <- matrix(1:18, 6, byrow = TRUE)
"""
# N is a number, I a position, V a vector of six, L six truth values, M a matrix of six rows, W six words, X anything.
GRAMMAR = {
    "N": """a; k; n; 2; 0.5; N + N; N - N; N * N; (N) / (k); (N)^2; -(N); (N) %% 2; sum(V); mean(V); sd(V); var(V);
        median(V); min(V); max(V, N); max(N, N); sum(L); mean(L); length(V); (V)[I]; (M)[I, 2]; abs(N); sqrt(abs(N));
        round(N, 1); floor(N); sum(gap, na.rm = TRUE); mean(gap, na.rm = TRUE); max(gap); cor(V, y); nrow(M); sum(M);
        as.numeric(t(V) %*% (V)); ifelse(N > 1, N, N); prod(1:I); nchar((W)[I]); pnorm(N); length(unique(V));
        sum((V)[L]); sum((V)[-(I)]); sum(head(V, I)); sum(diag(M %*% t(M))); as.integer(k / 2); I""",
    "I": "1; 2; k; n; k + 1; n - k; which.max(V); which.min(V); length(x); order(V)[2]; w[k]; sample(6, 1)",
    "V": """x; y; w; 1:6; 6:1; n:1; V + V; V - N; (V) * (V); (V) / 4; (V)^2; 2^w; w^-1; -(V); abs(V); exp((V) / 99);
        round(V); rev(V); sort(V); sort(V, decreasing = TRUE); order(V); order(V, decreasing = TRUE); cumsum(V);
        rank(V); ifelse(L, V, N); ifelse(L, 1, 0); pmin(V, N); rep(N, 6); rep(c(N, N), 3); rep(1:2, each = 3);
        c(N, (V)[-1]); c((V)[1:3], (V)[4:6]); (V)[w]; (V)[order(V)]; (M)[, 2]; rowSums(M); apply(M, 1, max);
        apply(M, 1, function(v) v[1] - v[2]); sapply(V, function(v) v * N); sapply(1:6, function(i) x[i] + y[7 - i]);
        seq(0, 1, length.out = 6); seq(2, 12, by = 2); seq(1, 2, 0.2); sample(V); rnorm(6, N); runif(n); (L) + (L);
        as.numeric(L); as.vector(M[, 1:2] %*% c(N, 1)); replicate(6, sum(runif(2))); c(0, diff(V)); V + c(1, 2)""",
    "L": "V > N; V <= V; w == I; !(L); (L) & (L); (L) | (L); is.na(gap); w %in% c(1, I); W == 'fig'; grepl('i', W)",
    "M": """M; B; (M) * N; (M) - (V); t(t(M)); cbind(1, V + 0, V + 1); matrix(c(V, V), 6); outer(V, 1:3); abs(M);
        (M)[w, ]; (M)[, c(2, 1)]; M[, -1]; M %*% (M); diag(6); sweep(B, 2, colMeans(B)); t(rbind(V + 0, 2));
        sapply(1:3, function(j) (V) * j); matrix(N, 6, 2); solve(M)""",
    "W": """words; rev(W); toupper(W); paste(W, I); paste0('v', 1:6); ifelse(L, 'a', 'bc'); substr(W, 1, 2);
        gsub('i', 'o', W); sub('[aeiou]', '_', W); sprintf('%5.2f', V); (W)[w]""",
    "X": """N; V; L; M; W; (V)[L]; which(L); (V)[-c(1, 3)]; (V)[2:I]; tail(V, 2); (M)[I, ]; (M)[-(I), ]; range(V);
        (M)[L, 1]; (M)[c(1, 3), c(2, 1)]; (M)[M[, 1] > 0, ]; M %*% (V); t(V) %*% (M); crossprod(M); B[B > N]; B[I];
        paste('at', I, 'of', round(N, 2)); paste(W, collapse = ', '); sprintf('%d: %s %.1f%%', I, (W)[I], N);
        any(L); unique(V); gap + V; lapply(1:2, function(i) i * N); list(u = N, v = V)$v; (W)[L]; solve(M, V)""",
}
CHANGES = ("v[I] <- N", "v[L] <- N", "v[2:3] <- c(N, N)", "v[7] <- N", "v[-1] <- 0", "v <- c(v, N)", "v[I] <- NA")
_SYMBOL = re.compile(r"\b[NIVLWX]\b|(?<=\()M(?=[),])")


def generated(template, chance, depth):
    def expanded(found):
        options = [option.strip() for option in GRAMMAR[found[0]].split(";")]
        if depth <= 0:
            options = [option for option in options if not _SYMBOL.search(option)]
        return f"({generated(chance.choice(options), chance, depth - 1)})"

    return _SYMBOL.sub(expanded, template)


def checked(source):
    """The plain port's text, once it is known to print the same."""
    observation, expected = observed(source)
    port, wrong = differences(observation, expected)
    assert not [case for case in wrong if "Error: " not in case[1]]
    return port.text


def share_of_helpers(text):
    lines = helpers_by_line(text)
    return sum(map(bool, lines)) / len(lines)


def expressions(seed):
    chance = random.Random(seed)
    return DATA + "\n".join(f"print({generated('X', chance, 3)}, digits = 6)" for _ in range(100))


def changes(seed):
    chance = random.Random(seed)
    step = "u <- V; v <- u; {}; {}; print(u, digits = 6); print(v, digits = 6)"
    return DATA + "\n".join(generated(step.format(*chance.sample(CHANGES, 2)), chance, 1) for _ in range(30))


def test_generated_expressions():
    text = checked(expressions(1)).replace("r.print", "")
    assert share_of_helpers(text) < 0.25


def test_generated_changes_reach_no_other_name():
    assert "v = u.copy()" in checked(changes(1))


@pytest.mark.parametrize("name", ["course_simulation", "course_by_hand"])
def test_course_scripts_need_hardly_any_helper(name):
    assert share_of_helpers(checked((FOLDER / f"{name}.R").read_text("utf-8"))) < 0.05


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("x <- c(4, 5); for (i in 1:2) cat(x[i])", "for i in range(2):"),
        ("x <- c(4, 5); for (i in 1:2) cat(x[i], i)", "for i in range(1, 3):"),
        ("x <- c(4, 5, 6); set.seed(1); rows <- sample(3, 2); x[-rows]", "rows = rl.sample(range(3), 2)"),
        ("set.seed(1); rows <- sample(3, 2); rows", "rows = rl.sample(range(1, 4), 2)"),
        ("for (i in 3:1) cat(i)", "range(3, 0, -1)"),
        ("for (n in 0:2) for (i in 1:n) cat(i)", "r.span(1, n)"),
        ("e <- c(); for (k in 1:3) e[k] <- k / 2; e", "e.append(k / 2)"),
        ("x <- c(1, 2); x[1] <- 0.5; x", "dtype=float"),
        ("f <- function(v) { v[1] <- 0; v }; x <- c(1.5, 2); f(x); x", "v = v.copy()"),
        ("x <- c(1.5, 2); l <- list(a = x); x[1] <- 0; l$a", "{'a': x.copy()}"),
        ("x <- c(1.5, 2, 3); x + c(1, 2, 3, 4, 5, 6)", "r.value(x)"),
        ("f <- function(v) { v[1] <- 0.5; v }; x <- c(1, 2); f(x); x", "v = v.astype(float)"),
        ("f <- function(a, b = a * 2) a + b; f(1); f(1, 5)", "b=None"),
        ("f <- function(a, b = a * 2) c(a, b); f(1); f(1, NULL)", "b=r.MISSING"),
        ("m <- NULL; for (i in 1:2) m <- rbind(m, c(i, 0.5)); m", "np.vstack([m, [i, 0.5]])"),
        ("x <- c(a = 1, b = 2); sum(x * 2)", "np.array([1, 2])"),
        ("x <- c(a = 1, b = 2); x * 2; names(which.max(x))", "x.idxmax()"),
        ("x <- c(1.5, 2); y <- x; f <- function() x[1] <<- 0; f(); x; y", "y = x.copy()"),
        ("x <- c(1.5, 2); for (i in 1:2) { old <- x; x[i] <- 0; print(old) }", "old = x.copy()"),
        ("m <- diag(2); row <- m[1, ]; m[1, 1] <- 5; row", "m[0].copy()"),
        ("x <- c(1, NA); max(x) > 1", "r.value(x.max()) > 1"),
        ("x <- c(1, 2); length(x) / (length(x) - 2)", "r.value("),
        ("x <- 1:3 * 2; x[5] <- 1; x[1] <- NA; x", "dtype=float"),
        ("e <- eigen(diag(c(1, 3))); e$values / sum(e$values); e$val", "e['values'] / e['values'].sum()"),
        ("s <- svd(diag(c(1, 3))); s$u %*% diag(s$d); s", "s['u'] @ np.diag(s['d'])"),
        ("len <- 2; x <- c(1, 2); length(x) + len", "r.length(x)"),
        ("x <- c(1.5, 2); if (length(x) > 5) print(x * 1:4) # why\n\nx", "# why\n"),
        ("A <- diag(2); b <- c(1, 2); for (i in 1:2) b <- A %*% b; b", "b = A @ b"),
        ("mean(mtcars$mpg)", "statistics.fmean(mtcars['mpg'])"),
        ("s <- c(); for (k in c('a', 'b')) s[k] <- nchar(k) / 2; s; names(which.max(s))", "s[k] = len(k) / 2"),
        ("x <- c(4, 8); names(x) <- letters[2:3]; x[x > 5]", "pd.Series(x, index=list('bc'))"),
        (
            "m <- diag(2); rownames(m) <- c('a', 'b'); colnames(m) <- c('u', 'v'); m",
            "pd.DataFrame(m, index=['a', 'b'])",
        ),
        ("m <- diag(2); rownames(m) <- c('a', 'b'); m", "r.set_rownames("),
        ("sapply(c('ab', 'c'), function(w) nchar(w) / 4)", "pd.Series({w: len(w) / 4 for w in ['ab', 'c']})"),
        ("f <- function(k) list(a = k, b = 0.5); rbind(u = unlist(f(1)), v = unlist(f(2)))", "pd.Series(f(2))}).T"),
        ("x <- c(2, 1, 2); x[which(x == 2, arr.ind = TRUE)]; signif(sum(x) / 3, 2)", "np.flatnonzero(x == 2)"),
        ("x <- c(1.5, 2, 4); tapply(x, factor(c('b', 'a', 'b')), mean)", "pd.Series(x).groupby("),
        ("ts(1:3, start = c(2000, 2), frequency = 4)", "start=[2000, 2]"),
    ],
)
def test_the_form_of(source, wanted):
    assert wanted in checked(source)


def test_a_branch_that_never_ran_works_on_other_data():
    source = "big <- FALSE; x <- c(1.5, 2); if (big) x <- x * 1:4; mean(x); x[1] <- 0; x"
    other = checked(source).replace("big = False", "big = True")
    _, expected = observed(source.replace("FALSE", "TRUE"))
    assert printouts({1: other}, {})[1] == "".join(expected.values())


def test_a_held_statement_keeps_its_helpers_and_still_works():
    observation, _ = observed("x <- c(1.5, 2)\ny <- mean(x * x)\ny")
    line = next(n for n, text in enumerate(observation.text.splitlines(), 1) if text.startswith("y ="))
    assert rewritten(observation).statements[line] == "y = (x * x).mean()"
    assert rewritten(observation, {line}).statements[line] == "y = r.mean(r.value(x) * r.value(x))"


def test_a_variable_of_an_earlier_cell_is_not_changed_in_place():
    observation = Observation("from rlearn import r\n\nx = r.changed(x)[2].to(9)\nr.show(r.sum(x))\n")
    printouts(observation.instrumented(), {"x": r.c(1.5, 2)} | observation.namespace())
    assert "r.changed(x)" in rewritten(observation).text
