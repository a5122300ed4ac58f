"""What the teacher's panel says about a round. Before the reveal, none of it hints at a target."""

from html import escape

from explorer.voting.rounds import Round
from explorer.voting.session import Stage


def label(stored: Round) -> str:
    """In the menu of rounds. An open round's votes are left out, or the menu would keep closing."""
    when = f"{stored.opened.astimezone():%d %b %Y %H:%M}" if stored.opened else ""
    votes = f", {_counted(stored.votes, 'vote')}" if stored.revealed else ""
    return f"{stored.number}: {when}, {stored.plot}, {stored.status}{votes}"


def tally_html(stage: Stage, shown: Round) -> str:
    headline, detail = _revealed(stage, shown) if shown.revealed else _hidden(stage, shown)
    return (
        f'<div class="stx-round-tally{" stx-live" * shown.is_open}" role="status">'
        f"<b>{escape(headline)}</b><span>{escape(detail)}</span></div>"
    )


def borrowed_alpha(stage: Stage, shown: Round) -> str:
    if shown.null_picks:
        return (
            f"α also draws on {_counted(sum(map(sum, shown.null_picks)), 'pick')} from "
            f"{_counted(len(shown.null_picks), 'Rorschach round')}."
        )
    if stage.rorschachs and not shown.revealed and shown.number is None:
        return "The Rorschach rounds showed another kind of plot, so their α is not used here."
    return ""


def _hidden(stage: Stage, shown: Round) -> tuple[str, str]:
    if shown.is_open:
        hidden = f"Round {shown.number}. The picks stay hidden until you reveal."
        return _counted(shown.votes, "vote"), hidden
    if stage.mode == "class":
        return "Students vote on their phones", "They get a link and a QR code, and one vote each."
    if stage.mode == "hands":
        return _counted(shown.votes, "hand"), (
            "Have everyone write down a panel first, so that nobody follows a neighbour. "
            "Then type each panel's count above it."
        )
    if shown.votes:
        return f"You picked panel {_pick(shown)}", "Reveal when you are sure."
    return "Tap a panel", "Pick the one that looks least like the others, then reveal."


def _revealed(stage: Stage, shown: Round) -> tuple[str, str]:
    if shown.number:
        return shown.answer, f"Round {shown.number} closed with {_counted(shown.votes, 'vote')}."
    if stage.mode == "alone" and shown.votes:
        found = _pick(shown) in shown.targets
        return shown.answer, "You found it." if found else f"You picked panel {_pick(shown)}."
    return shown.answer, ""


def _pick(shown: Round) -> int:
    return shown.counts.index(max(shown.counts)) + 1


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
