"""A survey's sky, and the samples of galaxies on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from astropy.table import Table

from wtheta.api import inputs
from wtheta.config.base import power_of_two
from wtheta.errors import InputError
from wtheta.io.catalogues import AngleUnit, randoms_options, sample_from
from wtheta.io.maps import MapLike, Ordering, read_footprint
from wtheta.io.tables import TableLike, open_table
from wtheta.io.tracers import build_tracers
from wtheta.sky.coverage import footprint_of, on_footprint
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches, make_patches
from wtheta.sky.redshifts import Redshifts
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers
from wtheta.sky.veto import Limit, find_veto, unvetoed_footprint, unvetoed_sample


class Survey:
    """Where galaxies could have been seen, and the observing conditions there.

    A table is a path, an astropy Table, a DataFrame or a dict of arrays. A map is a path, a
    HealSparse map, or a full-sky array with its ordering, as `(values, "ring")`. Either can also be
    a dict of its settings in the config, with the data in place of the path.

    Args:
        mask: The observed fraction of each pixel. Give this or `randoms`.
        randoms: A table of random points.
        tracers: Maps of observing conditions, by name. Without any, w(θ) is not corrected.
        tracer_nside: The resolution at which they are used.
        keep: For any of them, the two limits outside which the sky is masked.
        ordering: `ring` or `nested`, for arrays that come without one.
        cut: A condition that every sample must pass, and so the randoms if they have its columns.
        ra, dec, unit: The position columns and their unit, if they are unusual.
    """

    def __init__(
        self,
        mask: MapLike | Footprint | None = None,
        *,
        randoms: TableLike | None = None,
        tracers: Mapping[str, MapLike] | Tracers | None = None,
        tracer_nside: int = 1024,
        keep: Mapping[str, Sequence[Limit]] | None = None,
        ordering: Ordering | None = None,
        cut: str | Sequence[str] | None = None,
        ra: str | None = None,
        dec: str | None = None,
        unit: AngleUnit | None = None,
    ):
        if (mask is None) == (randoms is None) and not isinstance(mask, Footprint):
            raise InputError("Give the survey either a `mask` or `randoms`.")
        self._cuts, self._position = _listed(cut), {"ra": ra, "dec": dec, "unit": unit}
        self._randoms = None if randoms is None else _Randoms(inputs.randoms_settings(randoms))
        self._patches: dict[int, Patches] = {}
        given: dict[str, Any] = {"cut": cut, **self._position}

        if isinstance(mask, Footprint):
            footprint = mask
        elif self._randoms:
            footprint = footprint_of(self._randoms.like(self._cuts, None, self._position))
            given["randoms"] = self._randoms.settings
        else:
            given["mask"] = inputs.map_settings(mask, ordering, "`mask`")
            footprint = read_footprint(**given["mask"])
        self.footprint: Footprint = footprint

        limits = dict(keep or {})
        if tracers and not isinstance(tracers, Tracers):
            sources = {n: inputs.tracer_settings(t, ordering, n) for n, t in tracers.items()}
            limits = {name: s["keep"] for name, s in sources.items() if s["keep"]} | limits
            given |= {"tracers": sources, "tracer_nside": power_of_two(tracer_nside)}
            tracers = build_tracers(sources, footprint, tracer_nside)
        self.tracers: Tracers | None = tracers if isinstance(tracers, Tracers) else None

        self.veto: Footprint | None = None
        """The pixels that `keep` took out of the footprint."""
        if limits:
            if not (self.tracers and limits.keys() <= self.tracers.maps.keys()):
                raise InputError("`keep` names a map that is not among the `tracers`.")
            self.veto = find_veto(self.tracers, limits)
            self.footprint = unvetoed_footprint(footprint, self.veto)
            self.tracers = self.tracers.on(self.footprint)
        self.origin: dict[str, Any] = inputs.described(given | {"keep": limits})

    def __repr__(self) -> str:
        names = ", ".join(self.tracers.maps) if self.tracers else "none"
        sky = "randoms" if self._randoms else f"a mask of nside {self.footprint.nside}"
        return f"<Survey: {self.footprint.area:,.1f} deg² by {sky}; tracers: {names}>"

    def sample(
        self,
        table: TableLike,
        *,
        name: str = "total",
        cut: str | Sequence[str] | None = None,
        weight: str | None = None,
        redshift: str | None = None,
        nz: Redshifts | TableLike | None = None,
        id: str | None = None,
        hdu: str | int | None = None,
        ra: str | None = None,
        dec: str | None = None,
        unit: AngleUnit | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> "Galaxies":
        """The rows of a table that pass a cut and lie on the survey's sky, which they must fill.

        Args:
            table: The catalogue. It is not changed.
            name: The sample's, in results. It also seeds its mocks and its blinding.
            cut: A condition such as `0.1 < z < 0.6`, or several.
            weight: A column, or an expression of columns.
            redshift: The column whose histogram is n(z).
            nz: A table of `z` and `nz`, in its place.
            id: The column that names each galaxy in exported weights, if it is unusual.
            hdu: Which of a file's tables.
            ra, dec, unit: In place of the survey's.
            columns: Expressions to keep with each galaxy, by name.
        """
        opened, cuts = open_table(table, hdu), [*self._cuts, *_listed(cut)]
        own = {"ra": ra, "dec": dec, "unit": unit}
        position: dict[str, Any] = {key: own[key] or self._position[key] for key in own}
        kept = {**(columns or {}), **({inputs.REDSHIFT: redshift} if redshift else {})}
        passed = sample_from(opened, **position, weight=weight, cuts=cuts, columns=kept)
        randoms = None
        if self._randoms:
            randoms = self._randoms.like(cuts, weight, self._position, self.veto)
        where = opened.meta["path"] + (f" with {' and '.join(cuts)}" if cuts else "")
        sample = unvetoed_sample(passed, self.veto)
        sample = on_footprint(sample, self.footprint, where, randoms=randoms)
        origin = {"table": opened.meta["path"], "cut": cut, "weight": weight, "redshift": redshift}
        return Galaxies(
            self,
            name,
            sample,
            randoms,
            inputs.redshift_distribution(sample, nz),
            Rows(len(opened), len(passed), len(sample)),
            Source(opened, id, (position["ra"], position["dec"])),
            inputs.described(origin | {"nz": nz}),
        )

    def patches(self, count: int | Patches) -> Patches:
        """So many jackknife patches of equal area, unless they are given already."""
        if not isinstance(count, Patches) and count not in self._patches:
            self._patches[count] = make_patches(self.footprint, count)
        return count if isinstance(count, Patches) else self._patches[count]


class Rows(NamedTuple):
    """How many rows a table has, how many pass the cuts, and how many of those are on the sky."""

    all: int
    passed: int
    kept: int


class Source(NamedTuple):
    """The table that a sample was cut from, with any unusual names of its columns."""

    table: Table
    id: str | None = None
    position: Sequence[str | None] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Galaxies:
    """One sample of a survey, from `Survey.sample`."""

    survey: Survey
    name: str
    sample: Sample
    """Its points, sorted by position. Their column `input_row` gives their rows in the table."""
    randoms: Sample | None = None
    """The survey's random points, cut and weighted like the galaxies."""
    nz: Redshifts | None = None
    rows: Rows | None = None
    source: Source | None = None
    origin: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.sample)

    def __repr__(self) -> str:
        parts = [f"{len(self):,} at {len(self) / self.survey.footprint.area / 3600:.3g}/arcmin²"]
        if rows := self.rows:
            lost = rows.all - rows.passed, rows.passed - rows.kept
            parts.append("{:,} rows cut and {:,} off the sky".format(*lost))
        parts += [f"mean z {self.nz.mean:.3f}"] if self.nz else []
        return f"<Galaxies {self.name!r}: {'; '.join(parts)}>"

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """A value for each galaxy, in the order of the table, with NaN for its other rows."""
        rows = self.sample.columns["input_row"]
        result = np.full(self.rows.all if self.rows else rows.max() + 1, np.nan)
        result[rows] = values
        return result


Samples = Galaxies | Sequence[Galaxies] | Mapping[str, Galaxies]
"""One sample or several. The keys of a dict rename them."""


def by_name(galaxies: Samples) -> dict[str, Galaxies]:
    listed = galaxies.values() if isinstance(galaxies, Mapping) else galaxies
    samples = list(listed) if isinstance(listed, Iterable) else [listed]
    if not (samples and all(isinstance(sample, Galaxies) for sample in samples)):
        raise InputError("Give galaxies from `survey.sample(table)`: one, a list or a dict.")
    names = list(galaxies) if isinstance(galaxies, Mapping) else [g.name for g in samples]
    if len(set(names)) < len(names):
        raise InputError("Two samples have one name. Give each its own `name`, or a dict of them.")
    if len({sample.survey for sample in samples}) > 1:
        raise InputError("The samples are of different surveys. Take them all from one `Survey`.")
    return {name: replace(g, name=name) for name, g in zip(names, samples, strict=True)}


def survey_of(galaxies: Mapping[str, Galaxies]) -> Survey:
    return next(iter(galaxies.values())).survey


def points_of(galaxies: Mapping[str, Galaxies]) -> tuple[dict[str, Sample], dict[str, Sample]]:
    """Each sample's galaxies, and its randoms if it has any."""
    randoms = {name: g.randoms for name, g in galaxies.items() if g.randoms is not None}
    return {name: g.sample for name, g in galaxies.items()}, randoms


class _Randoms:
    """A table of random points. Samples that cut it alike share its points, and so pair counts."""

    def __init__(self, settings: Mapping[str, Any]):
        self.settings = settings
        self.table = cache(lambda: open_table(settings["table"], settings["hdu"]))
        self._read = cache(lambda **options: sample_from(self.table(), **options, alone=True))
        self._unvetoed = cache(unvetoed_sample)

    def like(
        self,
        cuts: Sequence[str],
        weight: str | None,
        position: Mapping[str, Any],
        veto: Footprint | None = None,
    ) -> Sample:
        options = randoms_options(self.table(), self.settings, cuts, weight, **position)
        return self._unvetoed(self._read(**options), veto)


def _listed(cut: str | Sequence[str] | None) -> list[str]:
    return [cut] if isinstance(cut, str) else list(cut or ())
