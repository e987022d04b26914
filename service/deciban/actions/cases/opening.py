"""Opening a case."""

from os import urandom

from marshmallow import ValidationError

from deciban.actions.cases.changing import change_all
from deciban.actions.cases.reading import get_case
from deciban.actions.cases.replies import CaseView
from deciban.actions.catalog.lookup import fitted, policy_named, test_named
from deciban.actions.service import Service, Written
from deciban.cases.case import Case, prior_for
from deciban.cases.chain import Chain, Stamp
from deciban.schemas.cases import NewCaseRequest, OpeningRequest
from deciban.schemas.policies import check_prior
from deciban.schemas.problems import Problem, as_problem
from deciban.storage.catalog import Catalog, Key
from deciban.storage.drafts import Draft
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold, listed
from deciban.weighing.policies import Policy


def open_case(service: Service, key: Key, request: NewCaseRequest) -> Written[CaseView]:
    """Opening the same case again in the same way is a retry, and changes nothing."""
    case_id = request.id or urandom(8).hex()

    def work(draft: Draft) -> bool:
        if draft.case:
            _check_same(draft.case, request)
            return False
        check_not_erased(draft)
        catalog = draft.round.catalog
        policy = policy_named(catalog, request.policy)
        case = new_case(catalog, policy, case_id, request, draft.round.new_chain())
        case.details = request.details
        case.open(Stamp(key.name, draft.round.now))
        draft.adopt(case)
        return True

    opened = change_all(service, [case_id], work)[case_id]
    return Written(get_case(service, case_id), opened)


def check_not_erased(draft: Draft) -> None:
    if draft.id in draft.round.erased:
        raise Problem(
            410,
            f"The case '{draft.id}' was erased, so nothing more is stored under its id. An admin "
            "can allow that again with DELETE /v1/cases/{id}/erasure.",
        )


def new_case(
    catalog: Catalog, policy: Policy, case_id: str, request: OpeningRequest, chain: Chain
) -> Case:
    """Not yet opened, so it can still be dropped."""
    segment, own = request.segment, request.prior
    if segment and own:
        raise Problem.at(["prior"], "Send a `segment` or a `prior`, not both.")
    if segment and fold(segment) not in policy.segments:
        detail = f"There is no segment '{segment}'. The known ones are: {listed(policy.segments)}."
        raise Problem.at(["segment"], detail)
    if own:
        try:
            check_prior(["prior"], own, policy.hypotheses)
        except ValidationError as error:
            raise as_problem(error) from None
    tests = {
        key: fitted(test_named(catalog, policy, key, ["policy"]), policy, ["policy"])
        for key in policy.if_absent
    }
    return Case(
        id=case_id,
        chain=chain,
        evidence=Evidence(policy, prior_for(policy, segment, own), tests),
        segment=segment and fold(segment),
        own_prior=own,
    )


def _check_same(case: Case, request: NewCaseRequest) -> None:
    same = {
        "policy": case.evidence.policy.key == fold(request.policy),
        "segment": case.segment == (request.segment and fold(request.segment)),
        "prior": case.own_prior == request.prior,
        "details": case.details == request.details,
    }
    for field in same:
        if not same[field]:
            detail = f"The case '{case.id}' already exists, with another `{field}`."
            raise Problem.at(["id"], detail, 409)
