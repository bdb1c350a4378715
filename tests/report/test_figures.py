"""Plots and graphs."""

import math
from itertools import combinations

import pytest

from verify import Curve, Plot, Result, Verdict
from verify.report.dependencies import Steps
from verify.report.html.charts import chart
from verify.report.html.graph import graphs
from verify.run.loading import catalogue_path, load
from verify.run.plots import computed


def test_a_plot_that_fails_leaves_the_verdict_alone(run):
    drawn, raised, _, crashed, _ = run.results
    assert drawn.plot.curves[0].points == [(1, 0), (2, pytest.approx(math.log(2)))]
    assert (raised.verdict, "ZeroDivisionError" in raised.plot_failure) == (Verdict.REFUTED, True)
    assert (crashed.verdict, "died" in crashed.plot_failure) == (Verdict.TESTED, True)


def test_the_plots_of_the_catalogue_show_what_their_titles_say():
    plots = {e.claim.id: computed(e.claim.plot) for e in load([catalogue_path()]) if e.claim.plot}
    heights = {id: [[y for _, y in curve.points] for curve in plot.curves] for id, plot in plots.items()}
    inside, outside = plots["fm-increasing"].curves
    assert {x * m > 3 for x, m in inside.points} == {x * m <= 3 for x, m in outside.points} == {True}
    gap, bound = heights["jensen-gap-bound-as-printed"]
    assert min(gap) < bound[0] < max(gap)
    objective, least, update = heights["variational-optimality-nearby"]
    assert min(objective) > least[0] == pytest.approx(update[0])
    remainders = [a - b for a, b in zip(*heights["minimax-regret-expansion"], strict=True)]
    assert 0 < remainders[-1] < remainders[0] / 10
    ours, naive = heights["float64-divergence"]
    assert max(ours) < 1e-12 < 0.1 < max(naive)


@pytest.mark.parametrize("is_logarithmic", [False, True])
@pytest.mark.parametrize(
    "values", [[0], [5], [-1.7e308, -1, 0, 5e-324, 1.7e308], [1, 1 + 1e-15], [0, 5e-324]]
)
def test_any_finite_points_fall_inside_the_frame_in_order(values, is_logarithmic):
    drawn = chart(Plot("", "", "", [Curve("", [(v, v) for v in values])], log_x=is_logarithmic))
    across = [x for x, _ in drawn.curves[0].points]
    assert across == sorted(across)
    assert drawn.frame[0] < across[0] <= across[-1] < drawn.frame[1]
    assert drawn.x_ticks


def test_a_point_lies_on_the_tick_that_names_it():
    drawn = chart(Plot("", "", "", [Curve("", [(-100, 0), (0, 2), (1, 4), (100, 6)])], log_x=True))
    across, up = dict(drawn.x_ticks), dict(drawn.y_ticks)
    named = [(across[x], up[y]) for x, y in drawn.curves[0].points]
    assert named == [("−10²", "0"), ("0", "2"), ("1", "4"), ("10²", "6")]


def laid_out(uses):
    results = [Result(id, Verdict.TESTED, "holds", "", "", [], uses=list(used)) for id, used in uses.items()]
    return graphs(results, Steps(results))


def test_edges_point_forward_and_nodes_do_not_overlap():
    [graph], [alone] = laid_out({"e": "abd", "a": "", "b": "a", "c": "a", "d": "bc", "f": ""})
    assert (alone.id, len(graph.edges)) == ("f", 7)
    assert all(edge.route[0].x < edge.route[-1].x for edge in graph.edges)
    for a, b in combinations({node for edge in graph.edges for node in edge.route}, 2):
        assert a.x != b.x or abs(a.y - b.y) >= (a.room + b.room) / 2 - 1


def test_a_circular_proof_is_still_drawn():
    [graph], _ = laid_out({"a": "b", "b": "a"})
    assert {(edge.used, edge.user) for edge in graph.edges} == {("a", "b"), ("b", "a")}
