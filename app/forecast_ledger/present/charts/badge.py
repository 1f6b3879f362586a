"""A board's leader and standing, small enough for a README."""

from html import escape

from forecast_ledger.present import claims, standing
from forecast_ledger.present.html.shortening import shortened
from forecast_ledger.records.phrases import in_words
from forecast_ledger.records.results.leaderboards import Leaderboard

_LETTER, _PADDING, _HEIGHT = 6.4, 7, 20


def badge(board: Leaderboard, *, abandoned: bool) -> str:
    stamps = [standing.STAMPS[stamp] for stamp in standing.stamps(board)]
    kind, leader = ", ".join(["Abandoned"] if abandoned else stamps).capitalize(), _leader(board)
    parts, left = [], 0.0
    for text, colour in ((kind, "#4d5560"), (leader, "#14599f")):
        length = round(_LETTER * len(text))
        width = length + 2 * _PADDING
        parts.append(
            f'<rect x="{left}" width="{width}" height="{_HEIGHT}" fill="{colour}"/>'
            f'<text x="{left + _PADDING}" y="14" textLength="{length}" fill="#fff" '
            f'lengthAdjust="spacingAndGlyphs">{escape(text)}</text>'
        )
        left += width
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left}" height="{_HEIGHT}" role="img" '
        'font-family="Verdana, DejaVu Sans, sans-serif" font-size="11">'
        f"<title>{escape(claims.of_board(board).headline)}</title>{''.join(parts)}</svg>"
    )


def _leader(board: Leaderboard) -> str:
    """Who has the lowest loss, with the same badge as on the board."""
    first = [row.model for row in board.models if row.rank == 1]
    if len(first) != 1:
        return f"{in_words(list(map(shortened, first)), 'and')} tie" if first else "no scores yet"
    verdict = claims.contenders(board).get(first[0])
    return f"{shortened(first[0])} leads" + (f" ({verdict})" if verdict else "")
