"""The findings in plain words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krongraph.report.assessment import Assessment, Ensemble
from krongraph.report.grading import Finding, Grade
from krongraph.report.statistics import Statistics

_FEWEST_EDGES = 100
"""On a smaller graph, to find no difference is no evidence that there is none."""
_BASIC = {"edges", "degrees", "out_degrees", "in_degrees"}
_LOCAL = {"triangles", "clustering"}


class Verdict(NamedTuple):
    """What one model captures and misses. `rating` is good, fair, partial, poor or unclear."""

    name: str
    rating: str
    headline: str
    successes: list[str]
    misses: list[str]
    remarks: list[str]

    def __str__(self) -> str:
        misses = ["It misses:", *(f"  - {miss}" for miss in self.misses)] if self.misses else []
        return "\n".join([self.headline, *self.successes, *misses, *self.remarks])


def verdict_on(
    assessed: Assessment, graph: Statistics, control: Ensemble, alone: bool = True
) -> Verdict:
    """The verdict on a model, which is named unless it is `alone` in its comparison."""
    findings, name = assessed.ensemble.findings, assessed.candidate.name
    graded = {grade: [each for each in findings if each.grade is grade] for grade in Grade}
    rating, headline = _headline("The model" if alone else name, graded, graph.n_edges)
    openings = {
        Grade.CAPTURED: "It captures {}.",
        Grade.CHANCE: "It differs by no more than chance in {}.",
        Grade.ROUGH: "It roughly matches {}.",
    }
    successes = [text.format(_listed(graded[key])) for key, text in openings.items() if graded[key]]
    missed = graded[Grade.MISSED]
    remarks = [*_explanations(missed), _against_control(findings, control.findings)]
    if assessed.candidate.converged is False:
        remarks.append("The fit did not converge, so a longer one may do better.")
    return Verdict(name, rating, headline, successes, [_miss(each) for each in missed], remarks)


def ranking(assessments: Sequence[Assessment]) -> str | None:
    """Which of several models has the best held-out score, and whether by more than chance."""
    scored = [(each.score, each.candidate.name) for each in assessments if each.score]
    if len(scored) < 2:
        return None
    best, name = max(scored, key=lambda entry: entry[0].value)
    tied = [
        other
        for score, other in scored
        if other != name and best.value - score.value <= 2 * score.stderr
    ]
    if tied:
        return f"{name} predicts held-out edges best, but not clearly better than {_joined(tied)}."
    return f"{name} predicts held-out edges best."


def _headline(subject: str, graded: dict[Grade, list[Finding]], n_edges: int) -> tuple[str, str]:
    missed, rough = graded[Grade.MISSED], graded[Grade.ROUGH]
    total, opening = sum(map(len, graded.values())), f"{subject} describes this graph"
    if not missed and n_edges < _FEWEST_EDGES:
        return "unclear", f"{subject} cannot be judged on a graph this small."
    if not missed and len(rough) <= 1:
        return "good", f"{opening} well."
    if not missed:
        return "fair", f"{opening} fairly well."
    keys = {each.measure.key for each in missed}
    if keys <= _LOCAL and len(rough) <= total / 3:
        return "fair", f"{opening} fairly well, apart from its triangles."
    if len(missed) / total >= (0.4 if keys & _BASIC else 0.7):
        return "poor", f"{opening} poorly."
    return "partial", f"{opening} only in part."


def _miss(finding: Finding) -> str:
    measure, observed, mean = finding.measure, finding.observed, finding.mean
    if observed is None or mean is None:
        return f"{measure.label}: the graph and the samples are {finding.gap:.0%} apart."
    return (
        f"{measure.label}: {measure.show(observed)} in the graph, {measure.show(mean)} in samples."
    )


def _explanations(missed: list[Finding]) -> Iterator[str]:
    """For the shortfalls that are in the nature of the model."""
    short = {each.measure.key for each in missed if (each.mean or 0) < (each.observed or 0)}
    if short & _LOCAL:
        where = "" if "triangles" in short else " away from their hubs"
        yield f"Kronecker graphs usually lack triangles{where}, as their edges are independent."
    if "reciprocity" in short:
        yield "A directed Kronecker graph returns an edge only by chance."


def _against_control(own: list[Finding], control: list[Finding]) -> str:
    # The control never has loops, which is to neither side's credit.
    pairs = [pair for pair in zip(own, control, strict=True) if pair[0].measure.key != "loops"]
    better = [ours for ours, theirs in pairs if theirs.grade.fault < ours.grade.fault]
    worse = [ours for ours, theirs in pairs if theirs.grade.fault > ours.grade.fault]
    sides = {"better": better, "worse": worse}
    clauses = [f"{word} on {_listed(findings)}" for word, findings in sides.items() if findings]
    outcome = "; and ".join(clauses) or "no better and no worse"
    return f"A Chung\N{EN DASH}Lu graph, which is given every vertex's degree, does {outcome}."


def _listed(findings: list[Finding]) -> str:
    return _joined([finding.measure.phrase for finding in findings])


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
