"""A fitted curve, with its band, over the data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotnine as p9

from rlearn.plots import style
from rlearn.plots.figure import Plot
from rlearn.plots.raster import Raster
from rlearn.plots.style import INK, LINE, colours, in_order, long_form, plain, slanted, slide_theme, titled


def fit_plot(points: pd.DataFrame, curve: pd.DataFrame, names: dict[str, str], title: str, subtitle: str) -> p9.ggplot:
    """`points` has x and y, and `curve` x, fit and perhaps lwr and upr. Both have a group if `names` has a color."""
    discrete, grouped = isinstance(points["x"].dtype, pd.CategoricalDtype), "color" in names
    count = len(points)
    points = points.iloc[style.thinned(points["y"].to_numpy())]
    for name, is_label in (("x", discrete), ("group", grouped)):
        if is_label:
            order = curve[name].unique()
            points, curve = (part.assign(**{name: in_order(part[name], order, 24)}) for part in (points, curve))
    colour = {} if grouped else {"color": LINE}
    dots: dict[str, object] = {} if grouped else {"color": INK}
    dots |= {"alpha": style.point_alpha(count) * (0.5 if discrete else 1), "stroke": 0, "size": 2.2}
    plot = Plot(curve, p9.aes("x", "fit", **({"color": "group", "fill": "group"} if grouped else {})))
    if discrete:
        spread = p9.position_jitterdodge(0.15, 0, 0.6, random_state=0) if grouped else p9.position_jitter(0.12, 0, 1)
        beside = p9.position_dodge(0.6)
        plot += p9.geom_point(p9.aes(y="y"), points, position=spread, **dots)
        if "lwr" in curve:
            plot += p9.geom_errorbar(p9.aes(ymin="lwr", ymax="upr"), width=0.2, size=0.9, position=beside, **colour)
        plot += p9.geom_point(size=3.5, stroke=0, position=beside, **colour)
    else:
        if "lwr" in curve:
            fill = {} if grouped else {"fill": LINE}
            plot += p9.geom_ribbon(p9.aes(ymin="lwr", ymax="upr"), alpha=0.18, color="none", **fill)
        plot = plot + p9.geom_point(p9.aes(y="y"), points, **dots) + p9.geom_line(size=1, **colour)
    titles = {role: plain(name, 20 if role == "color" else 45) for role, name in names.items()}
    if grouped:
        palette = colours(len(curve["group"].cat.categories))
        plot = plot + p9.scale_color_manual(palette) + p9.scale_fill_manual(palette) + p9.labs(fill=titles["color"])
    slant = slanted(curve["x"].cat.categories if discrete else ())
    notes = {"title": title, "subtitle": subtitle, "caption": style.thinning_note(count)}
    return titled(plot + p9.labs(**titles), notes, slide_theme(**slant))


def overlay_plot(points: pd.DataFrame, curves: pd.DataFrame, titles: style.Titles, by: str | None) -> p9.ggplot:
    """`points` has x, y and panel, and `curves` x, fit, panel and model. A wild curve may leave the picture."""
    discrete, count = isinstance(points["x"].dtype, pd.CategoricalDtype), len(points)
    low, high = points["y"].min(), points["y"].max()
    room = 0.2 * (high - low)
    limits = (np.clip(curves["fit"].min(), low - room, low), np.clip(curves["fit"].max(), high, high + room))
    points = points.iloc[style.thinned(points["y"].to_numpy())]
    curves = curves.assign(model=in_order(curves["model"], width=24))
    for name, is_label in (("x", discrete), ("panel", by is not None)):
        if is_label:
            order = curves[name].unique()
            points, curves = (part.assign(**{name: in_order(part[name], order, 24)}) for part in (points, curves))
    dots = {"color": style.MUTED, "alpha": style.point_alpha(count), "stroke": 0, "size": 2.2}
    spread = p9.position_jitter(0.12, 0, 1) if discrete else "identity"
    plot = Plot(curves, p9.aes("x", "fit", color="model"))
    plot += p9.geom_point(p9.aes("x", "y"), points, inherit_aes=False, position=spread, **dots)
    plot += p9.geom_point(size=3.5, position=p9.position_dodge(0.6)) if discrete else p9.geom_line(size=1)
    plot += [p9.scale_color_manual(colours(len(curves["model"].cat.categories))), p9.coord_cartesian(ylim=limits)]
    if by is not None:
        plot += p9.facet_wrap("panel", labeller=lambda level: f"{plain(by, 20, 1)}: {level}")
    theme = slide_theme(7.5, **slanted(curves["x"].cat.categories if discrete else ()))
    return titled(plot, {**titles, "color": "Model", "caption": style.thinning_note(count)}, theme)


def dependence_plot(table: pd.DataFrame, deciles: pd.Series | None, response: str) -> p9.ggplot:
    """`table` has the predictor, then the curves. Without `deciles` the predictor is discrete."""
    x, curves = table.iloc[:, 0], table.iloc[:, 1:]
    frame = long_form(curves.set_axis(x), "x", "curve", "y", width=24)
    if deciles is None:
        frame["x"] = in_order(frame["x"], width=24)
    plot = Plot(frame, p9.aes("x", "y", color="curve")) + p9.scale_color_manual(colours(curves.shape[1]))
    is_response = list(curves.columns) == [response]
    if deciles is None:
        plot += p9.geom_point(size=3.5, position=p9.position_dodge(0.4), show_legend=not is_response)
    else:
        plot += p9.geom_line(size=1, show_legend=not is_response)
        plot += p9.geom_rug(p9.aes("x"), pd.DataFrame({"x": deciles}), inherit_aes=False)
    y = f"Mean predicted {response}" if is_response else "Mean probability"
    theme = slide_theme(**slanted(frame["x"].cat.categories if deciles is None else ()))
    return titled(plot, {"title": f"Partial dependence on {x.name}", "x": x.name, "y": y, "color": response}, theme)


def joint_dependence_plot(table: pd.DataFrame, discrete: Sequence[bool], response: str) -> p9.ggplot:
    """`table` has two predictors, then the means. Two numbers give a map; a factor gives a curve for each level."""
    names, means = list(table.columns[:2]), table.iloc[:, 2:]
    title, is_response = f"Partial dependence on {names[0]} and {names[1]}", list(means.columns) == [response]
    if means.shape[1] == 2:  # the other class is its mirror image
        means = means.iloc[:, 1:]
    first, second = (1, 0) if discrete[0] and not discrete[1] else (0, 1)
    frame = long_form(means.set_axis(table.iloc[:, first]), "x", "panel", "mean", width=24)
    frame["y"] = table.iloc[:, second].array.repeat(means.shape[1])
    meaning = f"Mean predicted {response}" if is_response else "Mean probability"
    if not discrete[second]:
        plot = Plot(frame, p9.aes("x", "y", fill="mean")) + Raster() + p9.coord_cartesian(expand=False)
        titles = {"y": names[second], "fill": meaning}
    else:
        frame["y"] = in_order(frame["y"], width=24)
        if discrete[first]:
            frame["x"] = in_order(frame["x"], width=24)
        plot = Plot(frame, p9.aes("x", "mean", color="y")) + p9.scale_color_manual(colours(frame["y"].nunique()))
        plot += p9.geom_point(size=3.5, position=p9.position_dodge(0.4)) if discrete[first] else p9.geom_line(size=1)
        titles = {"y": meaning, "color": names[second]}
    across = min(means.shape[1], 3)
    if not is_response:
        plot += p9.facet_wrap("panel", ncol=across)
    slant = slanted(frame["x"].cat.categories if discrete[first] else (), 55 // across)
    size = max(7, 2.5 + 2.7 * across), max(4.8, 1.2 + 2.4 * np.ceil(means.shape[1] / across))
    return titled(plot, {"title": title, "x": names[first], **titles}, slide_theme(*size, panel_spacing=0.02, **slant))
