"""The shapes of explanations, for the OpenAPI document."""

from marshmallow import Schema

from deciban.schemas.replies import (
    Assessment,
    EvaluationReply,
    by_name,
    list_of,
    nested,
    number,
    one_of,
    text,
    truth,
    whole,
)


class Influence(Schema):
    report = text("Null for an assumed result.", null=True)
    test = text()
    result = text()
    copies = whole()
    likelihood_ratio = number()
    counted_ratio = number("What is left of it after discounting.")
    decibans = number("Of `counted_ratio`.")
    discounted_as = text("A kind of flag.", null=True)
    probability_without = number()
    action_without = text()


class Prospect(Schema):
    chance = number(null=True)
    probability = number()
    action = text()


class NextTest(Schema):
    test = text()
    value = number("Saving less cost, or bits. Null if the test's rates are unknown.", null=True)
    expected_information = number("In bits.", null=True)
    expected_saving = number(null=True)
    cost = number()
    only_repeats = truth()
    could_change_action = truth()
    results = by_name(nested(Prospect))


class PriorUsed(Schema):
    probability = number()
    probabilities = by_name(number())
    basis = text()


class Reasons(Assessment):
    prior = nested(PriorUsed)
    population = whole()
    population_of = one_of(("all_cases", "cases_like_this"))
    frequencies = by_name(whole(), "The cases that look like this, by hypothesis.")
    observations = list_of(nested(Influence), "The heaviest first.")
    hangs_on = list_of(nested(Influence), "Those without which the action would differ.")
    break_even_priors = by_name(number(), "By action.")
    expected_costs = by_name(number(), null=True)
    next_tests = list_of(nested(NextTest), "Best first.")
    could_change_action = truth("Whether any single further result could.")
    paragraphs = list_of(text(), "`text`, divided for reading.")
    text = text()


class CaseExplanation(Reasons):
    case = text()
    seq = whole()
    policy = text()
    policy_version = whole()


class EvaluationExplanation(Reasons, EvaluationReply):
    pass


class ResultWeight(Schema):
    likelihood_ratio = number()
    interval = list_of(number(), "95%.", null=True)
    decibans = number()
    rates = by_name(number(), "The chance of this result under each hypothesis.", null=True)


class ResultPower(ResultWeight):
    rate_intervals = by_name(list_of(number()), "Clopper-Pearson, 95%, from counts.", null=True)
    probability = number("After this result, from the prior.", null=True)
    probabilities = by_name(number(), null=True)
    independent_needed = whole("To reach the threshold. Null if none would.", null=True)


class TestExplanation(Schema):
    name = text()
    version = whole()
    prior = number(null=True)
    threshold = number(null=True)
    results = by_name(nested(ResultPower))
    positive_predictive_value = number(null=True)
    negative_predictive_value = number(null=True)
    positives_needed = whole("Independent ones, to reach the threshold.", null=True)
    worth_testing_between = list_of(
        number(), "Priors at which it can change the action.", null=True
    )
