"""Who is asking. A link's token is exchanged for a signed cookie, which names one browser."""

import secrets
from typing import Any

from jupyter_server.auth.identity import IdentityProvider, User
from traitlets import Unicode

from explorer.environment import STUDENT, TEACHER
from explorer.voting.store import CODE_LETTERS


def is_teacher(user: User | None) -> bool:
    return user is not None and user.name == TEACHER


def class_token() -> str:
    """Short enough to copy from a projector, with no letters that look alike. 59 bits."""
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(12))


class Tokens(IdentityProvider):
    """`token` is the teacher's, or the only user's."""

    class_token = Unicode(config=True)

    async def get_user_token(self, handler: Any) -> User | None:
        given = (self.get_token(handler) or "").encode()
        known: Any = self.get_user_cookie(handler)
        browser = known.username if known else secrets.token_hex(16)
        if secrets.compare_digest(given, self.token.encode()):
            return User(browser, TEACHER)
        if self.class_token and secrets.compare_digest(given, self.class_token.encode()):
            return known or User(browser, STUDENT)
        return None

    def get_handlers(self) -> list[Any]:
        """No form for logging in or out: the link is the only way."""
        return []
