"""The `deciban` command. Each subcommand is imported when it is called, so that all start fast."""

from importlib import import_module

import click

from deciban import __version__

COMMANDS = {
    "serve": "serve:serve",
    "demo": "demo:demo",
    "apply": "apply:apply",
    "config": "config:config",
    "rollback": "rollback:rollback",
    "proposals": "proposals:proposals",
    "activate": "proposals:activate",
    "report": "cases:report",
    "cases": "cases:cases",
    "show": "cases:show",
    "explain": "cases:explain",
    "import": "importing:import_table",
    "learn": "learn:learn",
    "sources": "sources:sources",
    "keys": "keys:keys",
    "audit": "audit:audit",
    "backup": "backup:backup",
    "restore": "backup:restore",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"deciban.cli.{module}"), name)
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="deciban")
def main() -> None:
    """Evidence-weighted decisions that an outsider can verify."""
