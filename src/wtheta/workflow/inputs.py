"""The library's values, from the files and parameters of a rule."""

import hashlib
from collections import defaultdict
from dataclasses import replace
from functools import cache, cached_property
from itertools import zip_longest
from typing import Any, cast

import numpy as np

import wtheta as wt
from wtheta.api.galaxies import Source
from wtheta.clustering.bins import Bins
from wtheta.inference.data import Data
from wtheta.io import models, products, store
from wtheta.io.tables import open_table
from wtheta.selection.registry import method_named
from wtheta.simulate.lognormal import imprint
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers
from wtheta.validation.recovery import Outcome
from wtheta.workflow.sources import each_catalogue


class Inputs:
    """The library's values, from the inputs and parameters that a rule has by these names.

    A rule that reads several catalogues has the parameter `parts`. Each has its `samples`, and the
    names of its inputs end in its number.
    """

    def __init__(self, snakemake: Any, part: int | None = None):
        self.params = dict(snakemake.params.items())
        suffix = "" if part is None else f"_{part}"
        named = ((name, files) for name, files in snakemake.input.items() if name.endswith(suffix))
        self.files = defaultdict(list, {name.removesuffix(suffix): files for name, files in named})
        if part is None:
            self.parts = [Inputs(snakemake, k) for k in range(len(self.params.get("parts", ())))]
        else:
            self.params |= self.params["parts"][part]
        setups = (data["setups"].values() for data in each_catalogue(snakemake.config))
        self._methods = [setup["method"] for own in setups for setup in own]
        self._table = cache(lambda path: open_table(path, self.params["source"]["hdu"]))
        self._randoms: dict[bytes, Sample] = {}

    @cached_property
    def survey(self) -> wt.Survey:
        """`footprint`, and any `tracers`."""
        tracers = products.read_tracers(path) if (path := self.files["tracers"]) else None
        return wt.Survey(products.read_footprint(self.files["footprint"]), tracers=tracers)

    @cached_property
    def patches(self) -> Patches:
        """On the `footprint`, if the rule has one. The file covers every catalogue."""
        shared = products.read_patches(self.files["patches"])
        return shared.on(self.survey.footprint) if self.files["footprint"] else shared

    @cached_property
    def galaxies(self) -> dict[str, wt.Galaxies]:
        """`samples`, and any `randoms`, `nz` and `tables`, which have a file for each sample."""
        files = (self.files[key] for key in ("samples", "randoms", "nz", "tables"))
        return {
            name: self._galaxies(name, *paths)
            for name, *paths in zip_longest(self.params["samples"], *files)
        }

    @property
    def all_galaxies(self) -> dict[str, wt.Galaxies]:
        return {name: sample for part in self.parts for name, sample in part.galaxies.items()}

    @property
    def result(self) -> wt.Result:
        """The `result`, with the correction that made it if there is a `model`."""
        corrections = dict.fromkeys(self.galaxies, self.correction) if self.files["model"] else {}
        return replace(wt.Result.load(self.files["result"]), corrections=corrections)

    @cached_property
    def parent(self) -> wt.Galaxies | None:
        """Any `parent` catalogue of the samples, with its `parent_randoms`."""
        files, table = self.files, next(iter(self.files["tables"]), None)
        path = files["parent"]
        return (
            self._galaxies("catalogue", path, files["parent_randoms"], None, table)
            if path
            else None
        )

    def method(self, path: str | None = None) -> wt.Method:
        """By default the `model`."""
        for name in self._methods:
            method_named(name, importing=True)
        tracers = cast(Tracers, self.survey.tracers)
        return models.read_model(path or self.files["model"], self.survey.footprint, tracers)

    @property
    def correction(self) -> wt.Correction:
        """The `model`, and the `selection` that it found."""
        selections = products.read_selections(self.files["selection"])
        return wt.Correction(self.method(), self.galaxies, selections)

    @cached_property
    def results(self) -> dict[str, wt.Result]:
        """That of the `results` which holds each sample."""
        loaded = map(wt.Result.load, self.files["results"])
        return {name: result for result in loaded for name, _ in result.measurements}

    @property
    def fitted(self) -> list[Data]:
        """What each fit in the parameter `fits` takes from them."""
        from wtheta.api.fit import fitted_data

        return [
            fitted_data(
                self.results[names[0]], names, cross=fit["cross"], covariance=fit["covariance"]
            )
            for fit in self.params["fits"].values()
            for names in [fit["samples"]]
        ]

    @cached_property
    def mocks(self) -> wt.Mocks:
        """`spectra`, any stored `fields`, and the parameter `mocks`."""
        files, footprint = self.files, self.survey.footprint
        return wt.Mocks.load(
            files["spectra"], footprint, folders=files["fields"], **self.params["mocks"]
        )

    @property
    def contaminations(self) -> dict[str, dict[str, wt.Selection]]:
        """The `imprints`, each times its factor in the parameter `factors`."""
        files = zip(self.params["factors"].items(), self.files["imprints"], strict=True)
        return {
            name: imprint(products.read_selections(path), self.params["samples"], factor)
            for (name, factor), path in files
        }

    def outcome(self, name: str) -> Outcome:
        """One of the parameter `studies`, from `NAME_batches` and `NAME_tables`."""
        study = self.params["studies"][name]
        batches = [store.read_arrays(path)[0] for path in self.files[f"{name}_batches"]]
        arrays = {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}
        pairs, rows = ([(a, b) for a, b in study[key]] for key in ("pairs", "rows"))
        calibrated = [row for row in rows if row[1] in study["calibrated"]]
        tables = zip(
            calibrated, map(models.read_calibrations, self.files[f"{name}_tables"]), strict=False
        )
        return Outcome(Bins(*self.params["bins"]), pairs, rows, arrays, dict(tables))

    def _galaxies(self, name: str, path: str, *others: str | None) -> wt.Galaxies:
        (randoms, nz, table), points, source = others, None, None
        if randoms:
            # Samples with the same randoms share them, and so their pair counts.
            points = products.read_saved_sample(randoms)
            key = hashlib.sha256(points.points.tobytes() + points.weights.tobytes()).digest()
            points = self._randoms.setdefault(key, points)
        if table:
            source = Source(self._table(table), *self.params["source"]["columns"])
        redshifts = products.read_known_redshifts(nz) if nz else None
        sample = products.read_saved_sample(path, self.survey.footprint)
        return wt.Galaxies(self.survey, name, sample, points, redshifts, source=source)
