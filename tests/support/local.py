"""The whole application in the test's own process, with a clock that the test can move."""

from deciban.actions.operating.setup import prepare, signing_key
from deciban.actions.service import Service
from deciban.actions.trail.sealing import Sealer
from deciban.app import create_app
from deciban.audit.verifier import verify
from deciban.cases.times import format_time
from tests.support.api import Api, Reply


class _MovableService(Service):
    ahead = 0

    def now(self):
        return super().now() + self.ahead


class LocalApi(Api):
    """There is no background process, so call `seal` before reading the trail."""

    def __init__(self, settings):
        self.service = _MovableService(settings)
        prepare(self.service)
        self.app = create_app(self.service)
        self.signing_key = signing_key(settings)
        self.sealer = Sealer(self.service, self.signing_key)
        super().__init__(self._in_process)

    def _in_process(self, method, url, data, headers):
        with self.app.test_client().open(url, method=method, data=data, headers=headers) as reply:
            return Reply(reply.status_code, reply.headers, reply.get_data())

    def time(self, seconds_from_now=0):
        return format_time(self.service.now() + round(seconds_from_now * 1e6))

    def wait(self, seconds):
        self.service.ahead += round(seconds * 1e6)

    def seal(self):
        while self.sealer.seal():
            pass

    def export(self, **query):
        self.seal()
        reply = self.send("GET", "/v1/audit/export", **query)
        assert reply.status == 200, reply.text
        return reply.content.splitlines(keepends=True)

    def verify(self, lines=None, since=None):
        return verify(self.export() if lines is None else lines, self.signing_key.verifier, since)

    def sql(self, statement):
        with self.service.database.transaction() as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None
