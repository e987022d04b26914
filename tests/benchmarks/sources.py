"""Learning each source's accuracy, through the command and the API, beside crowd-kit's methods.

python -m tests.benchmarks.sources DATA [--no-rivals]
"""

import csv
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from deciban.learning.origins.ratings import UNKNOWN, Coded, Ratings
from deciban.learning.scores import losses, sure_and_wrong
from tests.support.echoes import plant_echoes
from tests.support.server import Server

SETTINGS = "half known", "no outcomes"
LEAST_CHANCE = 1e-6
"""A rival may give the truth no chance at all, which would make its log loss infinite."""


@dataclass
class Score:
    accuracy: float
    log_loss: float
    sure: int
    wrong: int


def read(file):
    with file.open(newline="", encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines))
    case, test, origin, result, outcome = (
        Coded.of([row[name] for row in rows])
        for name in ("case", "test", "source", "result", "outcome")
    )
    hypotheses = sorted({*outcome.names, *result.names} - {""})
    outcomes = np.zeros(len(case.names), int)
    places = [hypotheses.index(name) if name else UNKNOWN for name in outcome.names]
    outcomes[case.codes] = np.array(places)[outcome.codes]
    return Ratings(hypotheses, case, test, origin, result, outcomes)


def given(ratings, setting):
    """Which cases' outcomes are given. The others are scored."""
    even = np.array([not int(name) % 2 for name in ratings.case.names])
    return even & ratings.known & (setting == SETTINGS[0])


def rows_of(ratings):
    columns = ratings.case, ratings.test, ratings.origin, ratings.result
    return zip(*(np.array(column.names)[column.codes].tolist() for column in columns), strict=True)


def score(ratings, known, chances):
    scored = ratings.known & ~known
    posteriors, truth = np.log(np.maximum(chances, LEAST_CHANCE))[scored], ratings.outcomes[scored]
    # A tie counts by its share, so that no method gains from the order of the classes.
    best = np.isclose(posteriors, posteriors.max(axis=1, keepdims=True), rtol=0, atol=1e-9)
    accuracy = (best[np.arange(len(truth)), truth] / best.sum(axis=1)).mean()
    return Score(accuracy, losses(posteriors, truth).mean(), *sure_and_wrong(posteriors, truth))


def by_service(server, policy, ratings, known):
    """Each case's probabilities, the groups of echoes, and the seconds that learning took."""
    file = server.log.with_name("ratings.csv")
    truth = np.where(known, np.array(ratings.hypotheses)[ratings.outcomes], "")
    with file.open("w", newline="", encoding="utf-8") as lines:
        writer = csv.writer(lines)
        writer.writerow(["case", "test", "source", "result", "outcome"])
        outcomes = truth[ratings.case.codes]
        writer.writerows([*row, one] for row, one in zip(rows_of(ratings), outcomes, strict=True))
    began = time.monotonic()
    server.run("learn", file, "--policy", policy, "--activate")
    seconds = time.monotonic() - began
    items = {case: {"evidence": []} for case in ratings.case.names}
    for case, test, source, result in rows_of(ratings):
        items[case]["evidence"].append({"test": test, "source": source, "result": result})
    replies = server.post("/v1/evaluate/batch", {"policy": policy, "items": [*items.values()]})
    chances = [[one["probabilities"][h] for h in ratings.hypotheses] for one in replies["items"]]
    tests = server.get(f"/v1/policies/{policy}")["tests"].values()
    groups = [echo["origins"] for test in tests for echo in test.get("echoes", ())]
    return np.array(chances), groups, seconds


def by_crowd_kit(ratings, known):
    """Its methods that give probabilities. Only Dawid-Skene can use the known outcomes."""
    import pandas as pd
    from crowdkit import aggregation

    data = pd.DataFrame(rows_of(ratings), columns=["task", "test", "worker", "label"])
    data = data.drop_duplicates(["task", "worker"])
    truth = pd.Series(np.array(ratings.hypotheses)[ratings.outcomes], ratings.case.names)[known]
    fitted = {
        "Majority vote": aggregation.MajorityVote().fit(data),
        "One-coin Dawid-Skene": aggregation.OneCoinDawidSkene().fit(data),
        "Dawid-Skene": aggregation.DawidSkene().fit(data, truth if known.any() else None),
    }
    for name, model in fitted.items():
        table = model.probas_.reindex(index=ratings.case.names, columns=ratings.hypotheses)
        yield f"crowd-kit: {name}", table.fillna(0).to_numpy(float)


def summary(scores):
    sure, wrong = sum(s.sure for s in scores), sum(s.wrong for s in scores)
    accuracy = np.mean([s.accuracy for s in scores])
    return Score(accuracy, np.exp(np.log([s.log_loss for s in scores]).mean()), sure, wrong)


def measure(server, tables, setting, rivals):
    """Scores by method, whether each planted echo was found, and the slowest fit."""
    scores, found, slowest = {}, [], 0
    for name, ratings in tables.items():
        known, policy = given(ratings, setting), f"{name}-{SETTINGS.index(setting)}"
        planted = plant_echoes(ratings, np.random.default_rng(0))
        clean, _, seconds = by_service(server, policy, ratings, known)
        echoed, groups, longer = by_service(server, f"{policy}-echoes", planted.ratings, known)
        found += planted.found(groups)
        slowest = max(slowest, seconds, longer)
        methods = [("Deciban", clean), ("Deciban, with echoes planted", echoed)]
        for method, chances in [*methods, *(by_crowd_kit(ratings, known) if rivals else ())]:
            scores.setdefault(method, []).append(score(ratings, known, chances))
        one = scores["Deciban"][-1]
        print(f"{name}, {setting}: {one.accuracy:.3f}, {one.log_loss:.3f}", file=sys.stderr)
    return {method: summary(each) for method, each in scores.items()}, found, slowest


def rate_with_origins(server):
    """Evaluations a second of a test with 1,000 origins, over those of a plain one."""
    random = np.random.default_rng(0)
    own = {
        f"o{n}": {"sensitivity": s, "specificity": 0.9}
        for n, s in enumerate(random.uniform(0.5, 0.99, 1000))
    }
    echoes = [{"origins": [f"o{n}", f"o{n + 1}"], "reason": "planted"} for n in range(0, 200, 2)]
    server.put_test("plain")
    server.put_test("rated", origins=own, echoes=echoes, damping={"scale": 1, "overlap": 0.2})
    server.put_policy("timed")
    ratios = []
    for reports in 1, 3, 10:
        said = [
            [
                (f"o{n}", random.choice(["positive", "negative"]))
                for n in random.choice(1000, reports)
            ]
            for _ in range(6000 // reports)
        ]
        seconds = {"plain": [], "rated": []}
        for test in [*seconds] * 5:
            items = [
                {"evidence": [{"test": test, "source": s, "result": r} for s, r in one]}
                for one in said
            ]
            began = time.monotonic()
            assert (
                server.send(
                    "POST", "/v1/evaluate/batch", {"policy": "timed", "items": items}
                ).status
                == 200
            )
            seconds[test].append(time.monotonic() - began)
        ratios.append(min(seconds["plain"]) / min(seconds["rated"]))
    return min(ratios)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rivals/--no-rivals", default=True, help="Whether to run crowd-kit.")
def main(data, rivals):
    """Measure every CSV table in DATA/sources. Exits with 1 if a target is missed."""
    tables = {file.stem: read(file) for file in sorted(data.glob("sources/*.csv"))}
    if not tables:
        raise click.BadParameter("It has no CSV table under sources/.", param_hint="DATA")
    least, most = {}, {}
    print("| Setting | Method | Accuracy | Log loss | Wrong above 99% |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "data"), workers=1) as server:
        for setting, accuracy, loss in zip(SETTINGS, (0.868, 0.843), (0.325, 0.43), strict=True):
            scores, found, slowest = measure(server, tables, setting, rivals)
            for method, one in scores.items():
                cells = f"{one.accuracy:.3f} | {one.log_loss:.3f} | {one.wrong:,} of {one.sure:,}"
                print(f"| {setting} | {method} | {cells} |", flush=True)
            clean, echoed = scores["Deciban"], scores["Deciban, with echoes planted"]
            least[f"{setting}: accuracy"] = clean.accuracy, accuracy
            least[f"{setting}: share of echoes found"] = np.mean(found), 0.9
            most[f"{setting}: log loss"] = clean.log_loss, loss
            most[f"{setting}: share wrong above 99%"] = clean.wrong / max(clean.sure, 1), 0.01
            most[f"{setting}: accuracy lost to echoes"] = clean.accuracy - echoed.accuracy, 0.01
            most[f"{setting}: seconds to learn, slowest"] = slowest, 30
        least["rate with 1,000 origins over a plain test's"] = rate_with_origins(server), 0.8
    met = {name: found >= bound for name, (found, bound) in least.items()}
    met |= {name: found <= bound for name, (found, bound) in most.items()}
    print()
    for name, (found, bound) in sorted((least | most).items()):
        side = "least" if name in least else "most"
        print(f"{'met   ' if met[name] else 'MISSED'} {name}: {found:.4g} (at {side} {bound})")
    sys.exit(not all(met.values()))


if __name__ == "__main__":
    main()
