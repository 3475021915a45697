"""FactoMineR's HCPC after each factor analysis: the tree, the clusters and their description."""

from tests.parity.generated._draw import pick
from tests.parity.generated.factor_maps import FUNCTIONS, draw
from tests.parity.harness import Case

SAMPLE = 15


def case(random):
    kind = pick(random, ["PCA", "CA", "MCA"])
    frame, chosen, in_r, in_python = draw(random, kind)
    r_settings, settings = pick(
        random,
        [
            ("", ""),
            (", nb.clust = 2", ", nb_clust=2"),
            (", consol = FALSE", ", consol=False"),
            (", min = 4", ", min=4"),
        ],
    )
    r, py, compare = pick(
        random,
        [
            ("h", "h", "text"),
            ("h$desc.var", "h.desc_var", "text"),
            ("h$desc.var", "h.desc_var", "text"),
            (
                "unname(unlist(h$desc.ind))",
                "[[*part.members.values()] for part in (h.desc_ind.para, h.desc_ind.dist)]",
                "values",
            ),
            ("unname(h$desc.axes$quanti.var)", "h.desc_axes.quanti_var", "values"),
            ("unname(h$desc.axes$quanti[[1]][, 1])", "h.desc_axes.quanti[1]['v.test']", "values"),
            ("head(h$call$t$inert.gain, 5)", "h.tree.inert_gain[:5]", "values"),
            ("as.integer(h$data.clust[sort(rownames(h$data.clust)), 'clust'])", "h.cluster.sort_index()", "values"),
        ],
    )
    # With unequal weights, R describes the axes by weights that belong to other rows.
    is_misweighted = "desc.axes" in r and (kind == "CA" or "row.w" in in_r)
    prints_its_call = "desc.var" in r and kind == "CA" and chosen.keys() & {"quanti_sup", "quali_sup"}
    if is_misweighted or prints_its_call:
        r, py, compare = "head(h$call$t$within, 5)", "h.tree.within[:5]", "values"
    r = f"h <- suppressWarnings(FactoMineR::HCPC(FactoMineR::{kind}({in_r}){r_settings}, graph = FALSE)); {r}"
    return Case(r, f"h = hcpc({FUNCTIONS[kind]}({in_python}){settings}); {py}", compare, frames={"d": frame})
