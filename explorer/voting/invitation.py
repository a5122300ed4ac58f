"""How students find a round: its link, as text and as a QR code."""

from html import escape
from ipaddress import ip_address
from urllib.parse import urlsplit

import segno

from explorer import environment
from explorer.voting.rounds import Round
from explorer.widgets.message import notice

LOOPBACK_ONLY = (
    "Phones cannot reach this computer's voting links, because the server listens on this "
    "computer only. To let them, stop it and run “trace-explorer --host”. Rounds are kept."
)
NO_SERVER = (
    "Phones cannot vote here: that needs the dashboard to be served by “trace-explorer --host” "
    "on a computer that they can reach. Play alone, or type in a show of hands."
)
NOT_TEACHER = (
    "Only the teacher opens a round. To vote in one, scan its QR code. "
    "Here you can play alone, or type in a show of hands."
)


def obstacle() -> str:
    """Why this page cannot have phones vote, if it cannot."""
    if (address := environment.address()) is None:
        return NO_SERVER
    if not environment.is_teacher():
        return NOT_TEACHER
    return LOOPBACK_ONLY if _is_loopback(str(urlsplit(address).hostname)) else ""


def invitation_html(shown: Round | None) -> str:
    """A QR code is drawn only if a phone could follow it."""
    hindrance = obstacle()
    warning = hindrance and notice(hindrance, "warning" if hindrance == LOOPBACK_ONLY else "info")
    if shown is None or not shown.is_open or hindrance == NO_SERVER:
        return warning
    link = f"{environment.address()}vote/{shown.code}"
    words = escape(link).replace("/vote/", "<wbr>/vote/")
    anchor = f'<a class="stx-vote-link" href="{escape(link)}" target="_blank">{words}</a>'
    if hindrance:
        return anchor + warning
    picture = segno.make_qr(link, error="m").svg_data_uri(light="#fff", omitsize=True)
    image = f'<img src="{escape(picture)}" alt="QR code of the voting link">'
    return (
        f'<button class="stx-qr" popovertarget="stx-qr-{shown.number}">{image}Enlarge</button>'
        f'{anchor}<div class="stx-qr-large" id="stx-qr-{shown.number}" popover>{image}{words}</div>'
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
