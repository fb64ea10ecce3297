from typing import Any


class AquariumError(Exception):
    """A call failed. Each code has a subclass, in `aquarium_desktop.errors`."""

    code = "INTERNAL"

    def __init__(
        self,
        message: str,
        suggestion: str = "",
        details: dict[str, Any] | None = None,
        delivery: str = "not_delivered",
    ) -> None:
        super().__init__(message, suggestion, details, delivery)
        self.message = message
        self.suggestion = suggestion
        self.details = details or {}
        self.delivery = delivery

    def __str__(self) -> str:
        sent = "" if self.delivery == "not_delivered" else f"\n({self.delivery})"
        return f"{self.message}{sent}\n{self.suggestion}"
