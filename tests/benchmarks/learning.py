"""The served model against plain multiplication and boosted trees, on held-out rows.

python -m tests.benchmarks.learning DATA [--splits N]
"""

import csv
import sys
import tempfile
import time
from hashlib import sha256
from pathlib import Path

import click
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from deciban.learning.history import UNSEEN, History, in_natural_order
from deciban.learning.scores import losses, sure_and_wrong
from tests.support.learning import findings
from tests.support.server import Server

HELD_OUT = 0.3
THINNED_COPIES = 5


def read(file):
    with file.open(newline="", encoding="utf-8") as lines:
        (_, _, *tests), *rows = csv.reader(lines)
    columns = list(zip(*rows, strict=True))[1:]
    values = [in_natural_order(set(column) - {""}) for column in columns]
    places = [{value: place for place, value in enumerate(names)} for names in values]
    codes = np.array(
        [[at.get(c, UNSEEN) for c in cells] for at, cells in zip(places, columns, strict=True)]
    )
    return History(values[0], tests, values[1:], codes[1:].T, codes[0])


def split(history, seed):
    """By a hash of the findings, so identical rows stay on one side."""
    digests = (sha256(f"{seed} {row}".encode()).digest() for row in history.codes.tolist())
    held = np.array([int.from_bytes(digest[:4]) < HELD_OUT * 2**32 for digest in digests])
    learned, unseen = history.take(~held), history.take(held)
    # The service refuses a result that it has never heard of, so no model is shown one.
    for column, counts in zip(unseen.codes.T, learned.counts, strict=True):
        column[~counts.any(axis=1)[column]] = UNSEEN
    return learned, unseen


def thinned(history, keep, random):
    codes = np.where(random.random(history.codes.shape) < keep, history.codes, UNSEEN)
    return History(history.hypotheses, history.tests, history.results, codes, history.outcomes)


def learn_by_service(server, history, file):
    with file.open("w", newline="", encoding="utf-8") as lines:
        writer = csv.DictWriter(lines, ["case", "outcome", *history.tests])
        writer.writeheader()
        for case, outcome in enumerate(history.outcomes):
            about = {"case": case, "outcome": history.hypotheses[outcome]}
            writer.writerow(about | findings(history, case))
    server.run("learn", file, "--policy", "learned", "--activate")
    known = {test["name"] for test in server.items("/v1/tests", policy="learned")}

    def predict(cases):
        items = [
            {"findings": found}
            if (found := {t: r for t, r in findings(cases, n).items() if t in known})
            else {}
            for n in range(len(cases))
        ]
        replies = [
            reply
            for start in range(0, len(items), 1000)
            for reply in server.post(
                "/v1/evaluate/batch", {"policy": "learned", "items": items[start : start + 1000]}
            )["items"]
        ]
        return np.log([[r["probabilities"][h] for h in history.hypotheses] for r in replies])

    return predict


def learn_trees(history, random):
    """These settings did best of several tried on the same tables. The defaults do worse."""
    keep = random.uniform(0.1, 1, (THINNED_COPIES, len(history), 1))
    copies = [history, *(thinned(history, share, random) for share in keep)]

    def numbers(cases):
        return np.where(cases.codes == UNSEEN, np.nan, cases.codes)

    trees = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=300 if len(history.hypotheses) == 2 else 120,
        max_features=0.3,
        l2_regularization=3,
        early_stopping=False,
        random_state=0,
    ).fit(np.vstack(list(map(numbers, copies))), np.tile(history.outcomes, len(copies)))
    return lambda cases: np.log(trees.predict_proba(numbers(cases)))


def measure(history, seed):
    """Log loss by model, with all findings and with half; the sure and the wrong; the seconds."""
    random = np.random.default_rng(seed)
    learned, unseen = split(history, seed)
    trials = unseen, thinned(unseen, 0.5, random)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "data"), workers=1) as server:
        began = time.monotonic()
        serve = learn_by_service(server, learned, Path(folder, "history.csv"))
        seconds = time.monotonic() - began
        served = list(map(serve, trials))
    plain = [np.log(learned.prior) + learned.plain_sum(cases.codes) for cases in trials]
    trees = list(map(learn_trees(learned, random), trials))
    loss = [[losses(p, unseen.outcomes).mean() for p in model] for model in (served, plain, trees)]
    return loss, [sure_and_wrong(model[0], unseen.outcomes) for model in (served, plain)], seconds


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--splits", default=3, show_default=True, type=click.IntRange(1))
def main(data, splits):
    """Measure every CSV table in DATA. Exits with 1 if a target is missed."""
    files = sorted(data.glob("*.csv"))
    if not files:
        raise click.BadParameter("It holds no CSV table.", param_hint="DATA")
    print(f"Log loss with all findings / with half, the mean of {splits} held-out splits.\n")
    print("| Table | Served | Plain | Trees | Wrong above 99% | The same, plain | Seconds |")
    print("| --- " * 7 + "|")
    means, wrong_shares, slowest = [], [], 0
    for file in files:
        history = read(file)
        loss, sure, seconds = zip(*(measure(history, seed) for seed in range(splits)), strict=True)
        means.append(np.mean(loss, axis=0))
        wrong_shares += [wrong / max(cases, 1) for (cases, wrong), _ in sure]
        slowest = max(slowest, *seconds)
        cells = [f"{whole:.3f} / {half:.3f}" for whole, half in means[-1]]
        cells += [f"{wrong:,} of {cases:,}" for cases, wrong in np.sum(sure, axis=0)]
        print("|", " | ".join([file.stem, *cells, f"{max(seconds):.0f}"]), "|", flush=True)
    served, plain, trees = np.exp(np.log(means).mean(axis=0))
    targets = [
        ("log loss over plain multiplication's", served[0] / plain[0], 0.5),
        ("log loss over the trees', all findings", served[0] / trees[0], 1.05),
        ("log loss over the trees', half hidden", served[1] / trees[1], 1.0),
        ("share wrong above 99%, worst table and split", max(wrong_shares), 0.01),
        ("seconds to learn, slowest", slowest, 60),
    ]
    print()
    for name, measured, most in targets:
        print(
            f"{'met   ' if measured <= most else 'MISSED'} {name}: {measured:.3g} (at most {most})"
        )
    sys.exit(any(measured > most for _, measured, most in targets))


if __name__ == "__main__":
    main()
