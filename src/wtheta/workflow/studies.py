"""Which contaminations and recoveries each validation study tries, given the config."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from wtheta.config import Config
from wtheta.validation.recovery import CLEAN, DEFAULT

KNOWN = "survey"
"""The contamination that is the synthetic survey's own."""


@dataclass(frozen=True)
class Study:
    pairs: list[tuple[str, str]]
    rows: list[tuple[str, str]]
    """Each (contamination, recovery)."""
    calibrated: dict[str, str]
    """The set-up of each recovery that has a calibration. Other recoveries are set-ups."""
    tables: str = "main"
    """The study whose calibration tables serve this one."""
    variant: str = "fiducial"

    @property
    def samples(self) -> list[str]:
        return list(dict.fromkeys(name for pair in self.pairs for name in pair))

    @property
    def setups(self) -> dict[str, str]:
        """The set-up behind each recovery."""
        return {recovery: self.calibrated.get(recovery, recovery) for _, recovery in self.rows}

    def calibrations(self, config: Config, analysis: str) -> list[tuple[str, str] | None]:
        """For each row, the set-up that is calibrated for it and its mock's contamination.

        A faithful set-up is calibrated for one selection. The others' tables span every strength.
        """
        settings = config.analyses[analysis]
        found: list[tuple[str, str] | None] = []
        for contamination, recovery in self.rows:
            setup = self.calibrated.get(recovery) if settings.calibration.mocks else None
            found.append(
                (
                    setup,
                    contamination
                    if config.data_of(analysis).setups[setup].kind.faithful
                    else settings.correction,
                )
                if setup
                else None
            )
        return found

    @property
    def settings(self) -> dict[str, Any]:
        """Plain values for a rule's parameters."""
        return asdict(self) | {"setups": self.setups}


def studies(config: Config, analysis: str) -> dict[str, Study]:
    """`main`, which is part of every run, and the slower ones of `validate_full`."""
    settings = config.analyses[analysis]
    contaminations = settings.validation.biases or []
    known = config.synthetic and analysis not in config.catalogues
    everything = [CLEAN, *contaminations, *([KNOWN] if known else [])]
    autos = [(name, name) for name in settings.validation.samples or []]
    rows = [(contamination, DEFAULT) for contamination in everything] + settings.validation.pairs
    main = Study(autos, rows, {DEFAULT: settings.correction})

    other = (
        "ridge" if config.data_of(analysis).setups[settings.correction].method == "som" else "som"
    )
    label, typical = f"calibrated {other}", replace(main, rows=[(contaminations[0], DEFAULT)])
    rival = [
        (contamination, label)
        for contamination in dict.fromkeys([CLEAN, contaminations[0], everything[-1]])
    ]
    found = {"main": main, "methods": Study(autos, rival, {label: other}), "errors": typical}
    found |= {name: replace(typical, variant=name) for name in ("halved", "doubled", "tilted")}
    if cross := config.cross_of(analysis):
        crossed = dict.fromkeys(name for pair in cross for name in pair)
        pairs = [*cross, *((name, name) for name in crossed)]
        found["cross"] = replace(typical, pairs=pairs, tables="cross")
    return found
