"""Every file that users give is UTF-8, or in the encoding that they name, or refused."""

from tests.support.commands import deciban, service  # noqa: F401
from tests.support.server import Server

# ruff: noqa: F811


def test_a_table_in_another_code_page_stores_nothing_until_it_is_named(deciban, service, tmp_path):
    rows = "".join(f"plain-{number},positive\n" for number in range(2000))
    (path := tmp_path / "t.csv").write_text(f"case,velocity\n{rows}Иванов-1,positive\n", "cp1251")
    assert "--encoding cp1252" in deciban("import", path, "--policy", "fraud", status=1)
    assert service.items("/v1/cases") == []
    deciban("import", path, "--policy", "fraud", "--encoding", "cp1251")
    assert service.case("Иванов-1")["id"] == "Иванов-1"


def test_a_configuration_in_utf_16_is_refused_until_it_is_named(deciban, service, tmp_path):
    text = "tests: {leak: {ratios: {fail: 3}, provenance: {reference: Prüfung}}}"
    (path := tmp_path / "c.yaml").write_text(text, "utf-16")
    assert "--encoding utf-16" in deciban("apply", path, status=1)
    service.get("/v1/tests/leak", status=404)
    deciban("apply", path, "--encoding", "utf-16")
    assert service.get("/v1/tests/leak")["provenance"]["reference"] == "Prüfung"


def test_keys_and_checkpoints_may_have_a_byte_order_mark_but_no_other_encoding(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        files = {
            tmp_path / "key": server.run("audit", "key").stdout,
            tmp_path / "checkpoint": server.run("audit", "checkpoint").stdout,
        }
        signing = server.data_dir / "signing.key"
        files[signing] = signing.read_text()
        for path, text in files.items():
            path.write_text(text, "utf-8-sig", newline="\r\n")
        check = "audit", "check", "--since", "checkpoint"
        server.run(*check)
        for path, text in files.items():
            path.write_text(text, "utf-16")
            options = ["--key", "key"] if path.name == "key" else []
            assert f"{path.name} is not UTF-8" in server.run(*check, *options, status=1).stderr
            path.write_text(text, "utf-8-sig")
        server.run(*check, "--key", "key")
