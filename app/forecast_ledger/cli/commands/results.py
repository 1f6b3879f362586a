"""The commands that print a study's results."""

from typing import TYPE_CHECKING, Any

import click

from forecast_ledger.cli.connecting import connect, connection_options
from forecast_ledger.cli.printing import formats, print_reply, print_utf8
from forecast_ledger.cli.queries import QueryCommand, result_command

if TYPE_CHECKING:
    from forecast_ledger.client import Client

commands = click.Group()


@result_command(commands, "leaderboard", "asked.queries.LeaderboardQuery")
def leaderboard(client: "Client", study: str, **query: Any) -> object:
    """Rank a study's models, and say which differences are real.

    Filters that the plan did not register make the board exploratory.

    \b
    Examples:
      forecast-ledger leaderboard rain
      forecast-ledger leaderboard rain --tag site:airport --format csv
    """
    return client.leaderboard(study, **query)


@result_command(commands, "compare", "asked.queries.ComparisonQuery", "asked.queries.PairsQuery")
@click.argument("a", required=False)
@click.argument("b", default="@benchmark")
def compare(client: "Client", study: str, a: str | None, b: str, **query: Any) -> object:
    """Say whether one model is better than another.

    With one model, compare it with the benchmark. With none, compare every pair.

    \b
    Examples:
      forecast-ledger compare rain emos climatology
      forecast-ledger compare rain emos
      forecast-ledger compare rain --format csv
    """
    from forecast_ledger.records.asked.queries import PairsQuery

    if a is not None:
        return client.compare(study, a, b, **query)
    if for_one_pair := query.keys() - PairsQuery.model_fields.keys():
        flag = min(for_one_pair).replace("_", "-")
        raise click.UsageError(f"--{flag} is for one pair. Name the models.")
    return client.compare_all(study, **query)


@result_command(commands, "calibration", "asked.queries.CalibrationQuery")
@click.argument("model")
def calibration(client: "Client", study: str, **query: Any) -> object:
    """Say whether a model's forecasts mean what they say.

    CSV holds the reliability table. JSON also holds the curves to draw.

    \b
    Examples:
      forecast-ledger calibration rain emos
      forecast-ledger calibration rain emos --bins 5 --binning quantile --format csv
    """
    return client.calibration(study, **query)


@result_command(commands, "conditional", "asked.queries.ConditionalQuery")
@click.argument("a")
@click.argument("b", default="@benchmark")
def conditional(client: "Client", study: str, **query: Any) -> object:
    """Say when one model is better than another.

    This is the Giacomini-White test on the events' covariates. With one model, it is compared
    with the benchmark. Covariates that the plan did not name make the result exploratory.

    \b
    Examples:
      forecast-ledger conditional rain emos climatology
      forecast-ledger conditional rain emos --covariate humidity
    """
    return client.conditional(study, **query)


@result_command(commands, "sensitivity", "asked.queries.SensitivityQuery")
def sensitivity(client: "Client", study: str, **query: Any) -> object:
    """Say whether the leader depends on a choice.

    It tries the other scores, the other matching rule, first outcomes in place of corrected ones,
    and putting back what was voided after an outcome or excluded as known early.

    \b
    Examples:
      forecast-ledger sensitivity rain
      forecast-ledger sensitivity rain --plan 2 --format json
    """
    return client.sensitivity(study, **query)


@result_command(commands, "losses", "asked.queries.LossesQuery")
def losses(client: "Client", study: str, **query: Any) -> object:
    """List each model's loss at each scored origin.

    Their weighted means are the leaderboard's scores.

    \b
    Examples:
      forecast-ledger losses rain --model emos
      forecast-ledger losses rain --format csv > losses.csv
    """
    return client.list_losses(study, **query)


@result_command(commands, "origins", "asked.queries.OriginsQuery")
def origins(client: "Client", study: str, **query: Any) -> object:
    """Say why each event was or was not scored.

    \b
    Example:
      forecast-ledger origins rain --state unmatched
    """
    return client.list_origins(study, **query)


@result_command(commands, "decisions", "results.decisions.DecisionsQuery")
def decisions(client: "Client", study: str, **query: Any) -> object:
    """Show what a plan's decision rules earned.

    CSV holds each rule's totals. JSON also holds its net over time.

    \b
    Examples:
      forecast-ledger decisions rain
      forecast-ledger decisions rain --plan 2 --format json
    """
    return client.decisions(study, **query)


@result_command(commands, "trades", "results.decisions.TradesQuery")
def trades(client: "Client", study: str, **query: Any) -> object:
    """List the trades of a plan's decision rules.

    \b
    Examples:
      forecast-ledger trades rain --state pending
      forecast-ledger trades rain --rule value --format csv > trades.csv
    """
    return client.list_trades(study, **query)


@commands.command("report", cls=QueryCommand, records=["asked.queries.View"])
@click.argument("study")
@formats("markdown", "json")
@connection_options
def report(study: str, format: str, **view: Any) -> None:
    """Print a study's full report, with the command that verifies it.

    \b
    Examples:
      forecast-ledger report rain > rain.md
      forecast-ledger report rain --plan 2 --format json
    """
    with connect() as client:
        found = client.report(study, **view)
    if format == "json":
        print_reply(found, "json")
    else:
        print_utf8(str(found))
