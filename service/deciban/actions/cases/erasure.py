"""Erasing a case, and letting its id be used again."""

from typing import TypedDict

import sqlalchemy as sa

from deciban.actions.cases.changing import change_case
from deciban.actions.cases.replies import Receipt
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import ErasureLifted
from deciban.schemas.problems import Problem
from deciban.storage import erasures
from deciban.storage.catalog import Catalog, Key
from deciban.storage.drafts import Draft


class ErasureReply(TypedDict):
    token: str
    receipt: Receipt


def erase(service: Service, key: Key, case_id: str, reason: str) -> ErasureReply:
    """Afterwards the case is known only by its token, and nothing is stored under its id."""

    def work(draft: Draft, case: Case) -> ErasureReply:
        entry = case.erase(reason, Stamp(key.name, draft.round.now))
        return {"token": case.chain.token or "", "receipt": {"seq": entry.seq, "hash": entry.hash}}

    reply = change_case(service, case_id, work)
    service.database.scrub()
    return reply


def allow_again(service: Service, key: Key, case_id: str) -> None:
    def work(connection: sa.Connection, _: Catalog, chain: Chain) -> None:
        if (token := erasures.lift(connection, service.hash_id(case_id))) is None:
            raise Problem(404, f"No erasure bars the id '{case_id}'.")
        chain.append(ErasureLifted({"token": token}, {}), Stamp(key.name, service.now()))

    service.change_configuration(work)
