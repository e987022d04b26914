"""Who counts as a second person."""

from collections import defaultdict

from deciban.actions.service import Service
from deciban.cases.entries import SYSTEM
from deciban.schemas.problems import Problem
from deciban.storage import configuration
from deciban.storage.catalog import Key
from deciban.weighing.names import fold


def check_may_approve(service: Service, key: Key, proposer: str) -> None:
    """Whoever makes a key sees its secret, so a key and all that it made are one person.

    The one exception is the service's first key. It has to hand out the keys of different people.
    """
    if not service.settings.require_approval:
        return
    holders: defaultdict[str, set[str]] = defaultdict(set)
    first = set()
    with service.database.read() as connection:
        # By name, so that revoking a key and making another of that name changes nothing.
        for entry in configuration.keys_created(connection):
            name, maker = fold(entry.facts["key"]), fold(entry.header["actor"])
            holders[name] |= {name} if maker == SYSTEM else {name, *holders[maker]}
            if maker == SYSTEM:
                first.add(name)
    one, other = fold(proposer), fold(key.name)
    if (holders[one] & holders[other]) - (first - {one, other}):
        raise Problem(
            403,
            f"This service requires approval by someone other than '{proposer}', who proposed "
            "this. Two keys count as two people only if the first admin key made each of them "
            "separately.",
        )
