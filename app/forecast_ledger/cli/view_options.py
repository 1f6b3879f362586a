"""The options that choose what a listing or a result is about."""

import click

from forecast_ledger.cli.connecting import connection_options, options
from forecast_ledger.cli.printing import format_option
from forecast_ledger.records.scores import SCORES

EVENT_STATES = ["open", "pending", "resolved", "void", "disputed"]
_SCORES = click.Choice(list(SCORES))

output_options = options(format_option, connection_options)

limit_option = click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="Only the first N rows.  [default: all]"
)
event_option = click.option("--event", metavar="ID", help="Only this event.")
model_option = click.option("--model", metavar="ID", help="Only this model.")
score_option = click.option("--score", type=_SCORES, help="[default: the plan's]")

moment_options = options(
    click.option("--position", type=click.IntRange(0), metavar="N", help="As of this entry."),
    click.option("--at", metavar="TIME", help="As of this instant, such as 2027-07-01T06:00:00Z."),
)

view_options = options(
    click.option("--plan", type=click.IntRange(1), metavar="N", help="Which plan.  [default: 1]"),
    click.option("--lead-time", metavar="DURATION", help="Such as P7D.  [default: the plan's]"),
    click.option("--tag", multiple=True, metavar="NAME:VALUE", help="Only events with this tag."),
    click.option("--model-version", multiple=True, metavar="TEXT", help="Only this version."),
    click.option("--since", metavar="TIME", help="Only origins from this instant on."),
    click.option("--until", metavar="TIME", help="Only origins up to this instant."),
    click.option("--exploratory", is_flag=True, help="Also use what came after the final board."),
    click.option("--primary-score", type=_SCORES, help="What if this score ranked?"),
    click.option("--clip", metavar="P", help="What if this were the clip? It may be none."),
    click.option(
        "--benchmark",
        metavar="WHAT",
        help="What if it were uniform, base-rate, a probability, A=0.2,B=0.8, or a model?",
    ),
    moment_options,
)
