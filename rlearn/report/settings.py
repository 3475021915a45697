"""The two options of R that shape every printout."""

from dataclasses import dataclass


@dataclass
class Settings:
    """Significant digits, and characters per line."""

    digits: int = 7
    width: int = 80

    def fewer_digits(self, by: int = 3) -> int:
        """The digits that R's model printouts use."""
        return max(3, self.digits - by)


settings = Settings()
