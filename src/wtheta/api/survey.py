"""A survey's sky, and the samples of galaxies on it."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache
from typing import Any

from wtheta.api import inputs
from wtheta.api.galaxies import Galaxies, Rows, Source
from wtheta.config.base import power_of_two
from wtheta.errors import InputError
from wtheta.io.catalogues import AngleUnit, randoms_options, sample_from
from wtheta.io.counts import read_counts
from wtheta.io.maps import MapLike, Ordering, read_footprint
from wtheta.io.rows import has_columns
from wtheta.io.tables import TableLike, open_table
from wtheta.io.tracers import build_tracers
from wtheta.progress import stopwatch
from wtheta.sky.coverage import footprint_of, on_footprint
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import PATCH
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
        tracers: Maps of observing conditions, by name. Without any, w(θ) is not corrected. One
            that is given as `{"map": ..., "check_only": True}` is only tested against.
        tracer_nside: The resolution at which they are used.
        keep: For any of them, the two limits outside which the sky is masked.
        ordering: `ring` or `nested`, for arrays that come without one.
        cut: A condition that every sample must pass, and so the randoms if they have its columns.
        patch: A column that gives each galaxy's jackknife patch, and each random's if they have it.
        ra, dec, unit: The position columns and their unit, if they are unusual.
    """

    @stopwatch("survey")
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
        patch: str | None = None,
        ra: str | None = None,
        dec: str | None = None,
        unit: AngleUnit | None = None,
    ):
        if (mask is None) == (randoms is None) and not isinstance(mask, Footprint):
            raise InputError("Give the survey either a `mask` or `randoms`.")
        self._cuts, self._position = _listed(cut), {"ra": ra, "dec": dec, "unit": unit}
        self._patch, self._randoms = patch, None
        if randoms is not None:
            self._randoms = _Randoms(inputs.randoms_settings(randoms), patch)
        self._coarser: dict[int, Survey] = {}
        given: dict[str, Any] = {"cut": cut, "patch": patch, **self._position}

        if isinstance(mask, Footprint):
            footprint = mask
        elif self._randoms:
            footprint = footprint_of(self._randoms.like(self._cuts, None, self._position))
            given["randoms"] = self._randoms.settings
        else:
            given["mask"] = inputs.map_settings(mask, ordering, "`mask`")
            footprint = read_footprint(**given["mask"])
        self.footprint: Footprint = footprint

        limits, sources = dict(keep or {}), {}
        if tracers and not isinstance(tracers, Tracers):
            sources = {n: inputs.tracer_settings(t, ordering, n) for n, t in tracers.items()}
            limits = {name: s["keep"] for name, s in sources.items() if s["keep"]} | limits
            given |= {"tracers": sources, "tracer_nside": power_of_two(tracer_nside)}
            tracers = build_tracers(sources, footprint, tracer_nside)
        self.tracers: Tracers | None = tracers if isinstance(tracers, Tracers) else None
        names = self.tracers.maps if self.tracers else ()
        self.offered = [name for name in names if not sources.get(name, {}).get("check_only")]
        """The tracers that a correction may use."""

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
        sky = "randoms" if self._randoms else f"a mask of nside {self.footprint.finest}"
        return f"<Survey: {self.footprint.area:,.1f} deg² by {sky}; tracers: {names}>"

    @stopwatch("sample")
    def sample(
        self,
        table: TableLike,
        *,
        name: str = "total",
        cut: str | Sequence[str] | None = None,
        weight: str | None = None,
        redshift: str | None = None,
        redshift_error: float | str | None = None,
        nz: Redshifts | TableLike | None = None,
        id: str | None = None,
        hdu: str | int | None = None,
        ra: str | None = None,
        dec: str | None = None,
        unit: AngleUnit | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> Galaxies:
        """The rows of a table that pass a cut and lie on the survey's sky, which they must fill.

        Args:
            table: The catalogue. It is not changed.
            name: The sample's, in results. It also seeds its mocks and its blinding.
            cut: A condition such as `0.1 < z < 0.6`, or several.
            weight: A column, or an expression of columns.
            redshift: The column that gives n(z).
            redshift_error: Its error, which a fit needs: a column, or a number that is multiplied
                by 1 + z. Give 0 for spectra.
            nz: A table of `z` and `nz`, in place of both.
            id: The column that names each galaxy in exported weights, if it is unusual.
            hdu: Which of a file's tables.
            ra, dec, unit: In place of the survey's.
            columns: Expressions to keep with each galaxy, by name.
        """
        opened, cuts = open_table(table, hdu), [*self._cuts, *_listed(cut)]
        own = {"ra": ra, "dec": dec, "unit": unit}
        position: dict[str, Any] = {key: own[key] or self._position[key] for key in own}
        kept = {**(columns or {}), **inputs.redshift_columns(redshift, redshift_error)}
        kept |= {PATCH: self._patch} if self._patch else {}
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
            inputs.redshift_distribution(sample, nz, redshift_error),
            Rows(len(opened), len(passed), len(sample)),
            Source(opened, id, (position["ra"], position["dec"])),
            inputs.described(origin | {"redshift_error": redshift_error, "nz": nz}),
        )

    def counts(
        self,
        counts: MapLike,
        *,
        name: str = "total",
        nz: Redshifts | TableLike | None = None,
        ordering: Ordering | None = None,
    ) -> Galaxies:
        """A sample that comes as a HEALPix map of the number of galaxies on the mask.

        Angles within its pixels are withheld, and the tracers are averaged over them.
        """
        if self._randoms:
            raise InputError("A map of counts needs a `mask`, not `randoms`.")
        settings = inputs.map_settings(counts, ordering, "`counts`")
        sample, total = read_counts(**settings, mask=self.footprint)
        redshifts = inputs.redshift_distribution(sample, nz)
        origin = inputs.described({"counts": settings, "nz": nz})
        return Galaxies(
            self._at(sample.pixelisation.nside),
            name,
            sample,
            nz=redshifts,
            rows=Rows(total, total, sample.size),
            origin=origin,
        )

    def _at(self, nside: int) -> Survey:
        """With tracers that are no finer than some pixels."""
        if not self.tracers or self.tracers.grid.nside <= nside:
            return self
        if self.veto:
            raise InputError(
                f"`keep` would mask parts of the map's pixels. Set `tracer_nside` to {nside}."
            )
        if nside not in self._coarser:
            self._coarser[nside] = copy(self)
            self._coarser[nside].tracers = self.tracers.coarsened(nside)
        return self._coarser[nside]


class _Randoms:
    """A table of random points. Samples that cut it alike share its points, and so pair counts."""

    def __init__(self, settings: Mapping[str, Any], patch: str | None):
        self.settings, self._patch = settings, patch
        self.table = cache(lambda: open_table(settings["table"], settings["hdu"]))
        self._read = cache(self._points)
        self._unvetoed = cache(unvetoed_sample)

    def _points(self, **options: Any) -> Sample:
        labelled = self._patch and has_columns(self.table(), [self._patch])
        columns = {PATCH: str(self._patch)} if labelled else None
        return sample_from(self.table(), **options, columns=columns, alone=True)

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
