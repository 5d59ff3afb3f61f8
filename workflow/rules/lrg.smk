RED = f"{OUT}/lrg"

if CONFIG.lrg:
    LRG = config["lrg"]
    PHOTOMETRY = expand(rules.read_tiles.output.photometry, part=TILE_PARTS)
    MEMBERS = expand(f"{RED}/members/{{name}}.fits", name=LRG["samples"])
    CALIBRATORS = expand(f"{RED}/spectra/{{name}}.fits", name=LRG["samples"])
    L_MIN, BANDS = (
        min(sample["l_min"] for sample in LRG["samples"].values()),
        CONFIG.tiles.photometry,
    )
    for sentence in BANDS.left_out if workflow.is_main_process else ():
        print(f"wtheta: {sentence}", file=sys.stderr)
    SPECTRA_FILES = sources.files(
        [s[k] for s in LRG["spectra"].values() for k in ("table", "photometry") if s[k]],
        GENERATED,
    )

    rule match_spectra:
        input:
            photometry=PHOTOMETRY,
            tables=SPECTRA_FILES,
        output:
            spectra=f"{RED}/spectra.fits",
            table=f"{RED}/tables/spectra.ecsv",
        log:
            f"{LOGS}/match_spectra.log",
        conda:
            ENV
        params:
            layout=LAYOUT,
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
            layout=LAYOUT,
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
            layout=LAYOUT,
            bands=LRG["bands"],
            l_min=L_MIN,
            code=code("candidates"),
        script:
            "../scripts/candidates.py"

    rule red_redshifts:
        input:
            model=rules.red_sequence.output[0],
            spectra=rules.match_spectra.output.spectra,
            candidates=expand(rules.candidates.output.candidates, part=TILE_PARTS),
        output:
            candidates=f"{RED}/redshifts.fits",
            spectra=f"{RED}/redshifts_of_spectra.fits",
        log:
            f"{LOGS}/red_redshifts.log",
        conda:
            ENV
        params:
            layout=LAYOUT,
            bands=LRG["bands"],
            l_min=L_MIN,
            left_out=BANDS.left_out,
            code=code("red_redshifts"),
        script:
            "../scripts/red_redshifts.py"

    rule red_samples:
        input:
            footprint=observed("bright")["footprint"],
            patches=PATCHES.format(analysis="lrg"),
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
            layout=LAYOUT,
            bands=LRG["bands"],
            samples=LRG["samples"],
            seed=CONFIG.seed,
            code=code("red_samples"),
        script:
            "../scripts/red_samples.py"

    rule red_bins:
        input:
            veto=VETO.format(home="") if limits("lrg") else [],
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
            layout=LAYOUT,
            code=code("masses"),
        script:
            "../scripts/masses.py"

    MASSES = rules.masses.output if BANDS.has_masses else []
    # Without a mask there is no area, and so no samples of constant density.
    RED_RESULTS = [*clustering_results("lrg"), *MASSES] if "lrg" in CONFIG.measured else []


rule lrg:
    input:
        needing(
            CONFIG.lrg, "Add `lrg`.", CONFIG.lrg and [*rules.red_redshifts.output, *RED_RESULTS]
        ),
