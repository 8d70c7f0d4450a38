"""The commands as one typer application."""

from typing import Annotated

import typer

from ruleproof.cli import commands, demo, hunting, logic, opening
from ruleproof.cli.flags import GroupedCommand

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
for command in (demo.demo, *commands.COMMANDS, logic.compare, logic.simplify, hunting.hunt):
    app.command(cls=GroupedCommand)(command)
app.command("open", cls=GroupedCommand)(opening.open_page)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Find the simplest rule that fits a labelled table, or prove that none does. Start with: ruleproof demo"""
    if version:
        from importlib.metadata import version as installed

        print(installed("ruleproof"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
