"""The shapes of proposals, calibration and backtests, for the OpenAPI document."""

from marshmallow import Schema

from deciban.schemas.replies import (
    by_name,
    list_of,
    nested,
    number,
    one_of,
    text,
    time,
    truth,
    whole,
)

_ALARM = "Whether the difference is beyond chance, and large enough to matter."


class ReliabilityBand(Schema):
    """Of the first of two hypotheses, or else of each case's likeliest."""

    low = number()
    high = number()
    cases = whole()
    predicted = number()
    observed = number()
    interval = list_of(number(), "95%, of `observed`.")
    alarm = truth("Whether the difference is beyond chance.")


class Scores(Schema):
    log_loss = number("Natural. Lower is better.", null=True)
    brier = number("From 0 to 1 for two hypotheses, and to 2 for more.", null=True)
    sure = whole("Cases with a hypothesis rated above 99%.")
    sure_but_wrong = whole()
    reliability = list_of(nested(ReliabilityBand))


class ActionLabelling(Schema):
    action = text("The one recorded, or else the one advised.")
    cases = whole()
    labelled = whole()
    share = number()


class Labelling(Schema):
    cases = whole()
    labelled = whole("Those with an outcome.")
    actions = list_of(nested(ActionLabelling))
    lopsided = text("Why the outcomes give a false picture, if they do.", null=True)


class OverlappingPair(Schema):
    tests = list_of(text())
    cases = whole("Those with both tests.")
    wrong_together = whole("Cases in which both spoke against what was true.")
    expected = number("How many that would be if they were independent.")
    overlap = number("The overlap that fits best for a group of these two.")
    allowed = number("The overlap that the policy gives them.")


class ObservedRatio(Schema):
    hypothesis = text("The ratio is for this one against the rest.")
    likelihood_ratio = number("As observed. Null if the cases can show none.", null=True)
    interval = list_of(number(), "95%.", null=True)
    counts = by_name(whole(), "By hypothesis.")


class CheckedResult(ObservedRatio):
    declared_ratio = number()
    declared_rates = by_name(number(), "By hypothesis.", null=True)
    observed_rates = by_name(number(null=True), "By hypothesis.")
    alarm = truth(_ALARM)


class CheckedTest(Schema):
    test = text()
    version = whole()
    cases = whole()
    results = by_name(nested(CheckedResult))
    alarm = truth("Whether any result has one.")


class ResultRate(Schema):
    predicted = number("From the cases' priors and the test's rates.")
    observed = number()
    recent = number("Observed in the newest 200.")
    alarm = truth(_ALARM)


class SourceRates(Schema):
    test = text()
    source = text("Null for a test with `if_absent`, where silence is a result.", null=True)
    cases = whole()
    results = by_name(nested(ResultRate))
    alarm = truth("Whether any result has one.")


class Calibration(Scores):
    """The scores are of what was served. The rest checks the current versions."""

    policy = text()
    policy_version = whole()
    cases = whole("Those read, newest first.")
    truncated = truth("Whether there were more than `limit`.")
    scored = whole("The newest cases with an outcome, up to `limit`.")
    labelling = nested(Labelling)
    tests = list_of(nested(CheckedTest), "Declared against observed accuracy.")
    pairs = list_of(nested(OverlappingPair), "Those that agree more than the policy allows for.")
    result_rates = list_of(nested(SourceRates), "These need no outcomes.")
    alarms = list_of(text(), "Everything that looks wrong, in words.")


class HeldOutScores(Schema):
    proposed = nested(Scores)
    plain = nested(Scores)
    current = nested(Scores, null=True)


class ProposedTest(Schema):
    test = text()
    cases = whole()
    results = by_name(nested(ObservedRatio))
    kept = text("Why activating leaves this test as it is, if it does.", null=True)


class ProposalReport(Schema):
    cases = whole("Those learned from.")
    outcomes = by_name(whole())
    model = one_of(("plain", "damped", "network"))
    prior = by_name()
    notes = list_of(text())
    held_out = nested(HeldOutScores)
    tests = list_of(nested(ProposedTest))
    overlaps = list_of(nested(OverlappingPair), "The closest first.")
    left_out = by_name(text(), "Columns and tests, each with the reason.")


class ProposalSummary(Schema):
    id = text()
    policy = text()
    status = one_of(("queued", "running", "ready", "refused", "failed", "activated"))
    source = text("The table's name, or `stored outcomes`.")
    created_at = time()
    created_by = text()
    reason = text("Why it was refused, or failed.", null=True)
    policy_version = whole("The one that activating it made.", null=True)


class ProposalDrafts(Schema):
    tests = by_name()
    policy = by_name()


class Proposal(ProposalSummary):
    labelling = nested(Labelling, null=True)
    report = nested(ProposalReport, null=True)
    drafts = nested(ProposalDrafts, null=True)


class BacktestSide(Schema):
    actions = by_name(whole(), "Cases by the action advised.")
    outcomes = by_name(by_name(whole()), "Labelled cases by action, then outcome.")
    false_alarms = whole("Labelled cases given an action that is meant for another hypothesis.")
    misses = whole("Labelled cases left at the default, though an action is meant for them.")
    cost = number("Of the labelled cases. Null unless every action has `costs`.", null=True)
    log_loss = number(null=True)


class Advice(Schema):
    action = text()
    probability = number()


class BacktestChange(Schema):
    case = text()
    outcome = text(null=True)
    before = nested(Advice)
    after = nested(Advice)


class BacktestSkip(Schema):
    case = text()
    reason = text()


class Backtest(Schema):
    policy = text()
    cases = whole("Those compared.")
    truncated = truth("Whether there were more than `limit`.")
    labelling = nested(Labelling)
    before = nested(BacktestSide)
    after = nested(BacktestSide)
    changed = whole()
    changes = list_of(nested(BacktestChange), "The newest 1,000.")
    skipped = whole("Cases that the drafts cannot weigh.")
    skips = list_of(nested(BacktestSkip), "The newest 1,000.")
