"""A node is ready only while what it writes will be sealed."""

import pytest

from deciban.actions.operating.health import STALLED_AFTER
from deciban.actions.trail import sealing
from deciban.settings import SetupError
from deciban.workers.sealing import SealingJob

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def refusal(api):
    detail = api.get("/readyz", status=503)["detail"]
    assert str(api.service.settings.data_dir) not in detail  # anyone may ask
    return detail


def test_an_unwritable_lock_is_named(api):
    lock = api.service.settings.data_dir / "background.lock"
    lock.mkdir()
    assert "background.lock is unwritable" in refusal(api)
    lock.rmdir()
    api.get("/readyz", status=200)


def test_a_missing_key_matters_only_to_a_sealer_that_starts_without_it(api, tmp_path):
    running, key = SealingJob(api.service), api.service.settings.data_dir / "signing.key"
    running()
    key.rename(tmp_path / "kept")
    running()
    api.get("/readyz", status=200)
    restarted = SealingJob(api.service)
    with pytest.raises(SetupError):
        restarted()
    assert "signing key" in refusal(api)
    (tmp_path / "kept").rename(key)
    restarted()
    api.get("/readyz", status=200)


def test_a_log_that_the_sealer_will_not_sign_is_named(ready):
    ready.seal()
    ready.report()
    ready.sql("UPDATE checkpoint SET size = size - 1")
    with pytest.raises(sealing.SealingError):
        SealingJob(ready.service)()
    assert "does not match" in refusal(ready)


def test_a_stuck_sealer_is_noticed_but_a_backlog_or_a_quiet_spell_is_not(ready, monkeypatch):
    monkeypatch.setattr(sealing, "_MOST", 1)
    ready.get("/readyz", status=200)
    ready.wait(STALLED_AFTER + 1)
    assert "Nothing has been sealed" in refusal(ready)
    ready.sealer.seal()
    assert ready.get("/readyz", status=200)["sealing_lag"] > STALLED_AFTER
    ready.seal()
    ready.wait(3600)
    ready.report()
    ready.get("/readyz", status=200)


def test_a_sealer_that_starts_on_an_old_backlog_is_given_time(ready):
    ready.seal()
    ready.sql("UPDATE checkpoint SET signed_at = 0")
    ready.wait(-3600)
    ready.report()
    ready.wait(3600)
    assert ready.get("/readyz", status=200)["sealing_lag"] > STALLED_AFTER


@pytest.mark.parametrize("path", ["/ui/login", "/ui/", "/ui/nowhere"])
def test_without_the_signing_key_a_page_says_so(api, path):
    (api.service.settings.data_dir / "signing.key").unlink()
    for headers in {}, {"Authorization": f"Bearer {api.key}"}:
        with api.app.test_client().get(path, headers=headers) as reply:
            assert (reply.status_code, reply.mimetype) == (503, "text/html")
            assert "signing key" in reply.text
