"""The open tabs: whose each kernel is, and whether there is room for another."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import psutil

from explorer.jobs import limits

# The dashboard and every lesson, with room to spare. One visitor must not fill the class.
TABS_A_BROWSER = 10

# The next spare kernel waits this long, so that the page that took the last one is drawn first.
SPARE_DELAY_SECONDS = 10

Refusal = Literal["full", "too many", "busy"]


@dataclass
class Tabs:
    """With no `limit`, every tab is let in."""

    kernels: Any
    limit: int | None = None
    # The browsers whose pages are waiting for a kernel, and then for its notebook to run.
    starting: list[str] = field(default_factory=list)
    opening: int = 0
    spare_due: float = 0.0  # By time.monotonic
    _owners: dict[str, str] = field(default_factory=dict)

    def claim(self, kernel_id: str, browser: str) -> None:
        self._owners[kernel_id] = browser

    def owns(self, browser: str, kernel_id: str) -> bool:
        return self._owners.get(kernel_id) == browser

    def refusal(self, browser: str) -> Refusal | None:
        self._owners = {key: owner for key, owner in self._owners.items() if key in self.kernels}
        if self.limit is None:
            return None
        browsers = [*self._owners.values(), *self.starting]
        if browsers.count(browser) >= TABS_A_BROWSER:
            return "too many"
        if len(browsers) >= self.limit:
            return "full"
        # Kernels that all start at once all finish last.
        return "busy" if self.opening >= 2 * limits.cores() else None

    async def close_oversized(self) -> None:
        """A small compressed upload can unpack to more than the whole class has."""
        for kernel_id in list(self._owners):
            with suppress(psutil.Error):
                if kernel_id in self.kernels:
                    pid = self.kernels.get_kernel(kernel_id).provisioner.pid
                    if pid and limits.is_oversized(psutil.Process(pid)):
                        await self.close(kernel_id)

    async def close(self, kernel_id: str) -> None:
        """A closing tab says so in two ways, and either may come first."""
        if self._owners.pop(kernel_id, None) and kernel_id in self.kernels:
            # It holds nothing to save, and its workers end when their connections do.
            await self.kernels.shutdown_kernel(kernel_id, now=True)
