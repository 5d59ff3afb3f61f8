RED = f"{OUT}/lrg"

if CONFIG.lrg:
    LRG = config["lrg"]
    PHOTOMETRY = expand(rules.read_tiles.output.photometry, part=TILE_PARTS)
    MEMBERS = expand(f"{RED}/members/{{name}}.fits", name=LRG["samples"])
    CALIBRATORS = expand(f"{RED}/spectra/{{name}}.fits", name=LRG["samples"])
    SPECTRA_FILES = sources.files(
        [s[k] for s in LRG["spectra"].values() for k in ("table", "photometry") if s[k]],
        GENERATED,
    )

    rule match_spectra:
        input:
            photometry=PHOTOMETRY,
            patches=PATCHES.format(analysis="lrg"),
            tables=SPECTRA_FILES,
        output:
            spectra=f"{RED}/spectra.fits",
            table=f"{RED}/tables/spectra.ecsv",
        log:
            f"{LOGS}/match_spectra.log",
        conda:
            ENV
        params:
            surveys=LRG["spectra"],
            held_out=LRG["held_out"],
            seed=CONFIG.seed,
            stamps=sources.stamps(SPECTRA_FILES, MADE),
            code=code("match_spectra"),
        script:
            "../scripts/match_spectra.py"

    rule red_sequence:
        input:
            spectra=rules.match_spectra.output.spectra,
            pivot=LRG["pivot"] or [],
        output:
            f"{RED}/model.fits",
        log:
            f"{LOGS}/red_sequence.log",
        conda:
            ENV
        params:
            **{key: LRG[key] for key in ("bands", "z_range", "alpha")},
            code=code("red_sequence"),
        script:
            "../scripts/red_sequence.py"

    rule candidates:
        input:
            model=rules.red_sequence.output[0],
            photometry=rules.read_tiles.output.photometry,
        output:
            candidates=f"{OUT}/tiles/{{part}}/candidates.fits",
            stars=f"{OUT}/tiles/{{part}}/stars.fits",
        log:
            f"{LOGS}/candidates/{{part}}.log",
        conda:
            ENV
        params:
            bands=LRG["bands"],
            l_min=min(sample["l_min"] for sample in LRG["samples"].values()),
            code=code("candidates"),
        script:
            "../scripts/candidates.py"

    rule red_samples:
        input:
            footprint=OBSERVED["footprint"],
            model=rules.red_sequence.output[0],
            spectra=rules.match_spectra.output.spectra,
            candidates=expand(rules.candidates.output.candidates, part=TILE_PARTS),
            stars=expand(rules.candidates.output.stars, part=TILE_PARTS),
        output:
            members=MEMBERS,
            spectra=CALIBRATORS,
            stars=f"{RED}/stars.fits",
            slices=f"{RED}/tables/slices.ecsv",
        log:
            f"{LOGS}/red_samples.log",
        conda:
            ENV
        params:
            bands=LRG["bands"],
            samples=LRG["samples"],
            seed=CONFIG.seed,
            code=code("red_samples"),
        script:
            "../scripts/red_samples.py"

    rule red_bins:
        input:
            veto=VETO,
            members=MEMBERS,
            spectra=CALIBRATORS,
        output:
            samples=each_sample(SAMPLE, "lrg"),
            nz=each_sample(NZ, "lrg"),
            bins=f"{RED}/tables/bins.ecsv",
            biases=f"{RED}/tables/biases.ecsv",
        log:
            f"{LOGS}/red_bins.log",
        conda:
            ENV
        params:
            samples=list(LRG["samples"]),
            bins=list(CONFIG.lrg.bins.values()),
            code=code("red_bins"),
        script:
            "../scripts/red_bins.py"

    rule masses:
        input:
            members=MEMBERS,
        output:
            expand(f"{RED}/masses/{{name}}.fits", name=LRG["samples"]),
        log:
            f"{LOGS}/masses.log",
        conda:
            ENV
        params:
            code=code("masses"),
        script:
            "../scripts/masses.py"


rule lrg:
    input:
        needing(
            CONFIG.lrg,
            "Add `lrg`.",
            CONFIG.lrg and [*clustering_results("lrg"), *rules.masses.output],
        ),
