include: "functions/report.smk"


rule survey_figures:
    input:
        footprint=sky_of("bright")["footprint"],
        patches=PATCHES.format(analysis="bright"),
        tracers=maps_of("bright"),
        catalogue=catalogue("bright"),
        samples=each_sample(SAMPLE, "bright"),
    output:
        figures("survey"),
    log:
        f"{LOGS}/figures/survey.log",
    conda:
        ENV
    params:
        samples={name: sample.cut for name, sample in CONFIG.samples.items()},
        code=code("survey_figures"),
    script:
        "../scripts/survey_figures.py"


rule selection_figures:
    input:
        unpack(sky),
        samples=lambda w: [main_sample(w)],
        randoms=lambda w: list(flatten([own_randoms(main_sample(w), w.analysis)])),
        models=lambda w: models(w.analysis, CONFIG.corrections_of(w.analysis)),
        selections=lambda w: each_setup(SELECTION, w.analysis),
        terms=lambda w: each_setup(TERMS, w.analysis),
    output:
        figures("selection_{analysis}"),
    log:
        f"{LOGS}/figures/selection_{{analysis}}.log",
    conda:
        ENV
    params:
        samples=lambda w: [MAIN[w.analysis]],
        setups=lambda w: CONFIG.corrections_of(w.analysis),
        code=code("selection_figures"),
    script:
        "../scripts/selection_figures.py"


rule null_tests_figures:
    input:
        NULL_TESTS,
    output:
        figures("null_tests_{analysis}"),
    log:
        f"{LOGS}/figures/null_tests_{{analysis}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        code=code("null_tests_figures"),
    script:
        "../scripts/null_tests_figures.py"


rule components_figures:
    input:
        unpack(galaxies),
        tracers=lambda w: sky(w)["tracers"],
        patches=PATCHES,
        selections=lambda w: each_setup(SELECTION, w.analysis),
    output:
        figures("components_{analysis}"),
    log:
        f"{LOGS}/figures/components_{{analysis}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        setups=lambda w: CONFIG.corrections_of(w.analysis),
        tracers=lambda w: CONFIG.data_of(w.analysis).setups[ANALYSES[w.analysis].correction].tracers,
        code=code("components_figures"),
    script:
        "../scripts/components_figures.py"


rule clones_figures:
    input:
        footprint=footprint,
        table=lambda w: source_tables(w)[CONFIG.samples_of(w.analysis).index(MAIN[w.analysis])],
        galaxies=lambda w: catalogue(w.analysis) or main_sample(w),
        clones=lambda w: CLONES.format(setup=ANALYSES[w.analysis].correction, **w),
    output:
        figures("clones_{analysis}"),
    log:
        f"{LOGS}/figures/clones_{{analysis}}.log",
    conda:
        ENV
    params:
        hdu=lambda w: source_settings(w)["hdu"],
        shown=lambda w: clones_shown(w.analysis),
        code=code("clones_figures"),
    script:
        "../scripts/clones_figures.py"


rule reference_figures:
    input:
        RESULT.format(analysis="bright"),
        expand(f"{OUT}/reference/{{file}}.fits", file=["covariance", "window"]),
    output:
        figures("reference"),
    log:
        f"{LOGS}/figures/reference.log",
    conda:
        ENV
    params:
        main=MAIN["bright"],
        code=code("reference_figures"),
    script:
        "../scripts/reference_figures.py"


rule clustering_figures:
    input:
        result=RESULT,
        compared=compared,
    output:
        figures("clustering_{analysis}"),
    log:
        f"{LOGS}/figures/clustering_{{analysis}}.log",
    conda:
        ENV
    params:
        analysis=lambda w: w.analysis,
        compared=lambda w: CONFIG.corrections_of(w.analysis)[1:],
        code=code("clustering_figures"),
    script:
        "../scripts/clustering_figures.py"


use rule clustering_figures as joint_figures with:
    input:
        result=f"{OUT}/bright/data_vector.fits",
        compared=[],
    output:
        figures("joint"),
    log:
        f"{LOGS}/figures/joint.log",
    params:
        analysis="all catalogues",
        compared=[],


rule cross_check_figures:
    input:
        CROSS_CHECK,
    output:
        figures("crosscheck"),
    log:
        f"{LOGS}/figures/crosscheck.log",
    conda:
        ENV
    params:
        code=code("cross_check_figures"),
    script:
        "../scripts/cross_check_figures.py"


rule validation_figures:
    input:
        unpack(lambda w: outcomes(w.analysis, ["main"])),
        unpack(sky),
        spectra=SPECTRA,
        nz=lambda w: NZ.format(sample=MAIN[w.analysis], **w),
    output:
        figures("validation_{analysis}"),
    log:
        f"{LOGS}/figures/validation_{{analysis}}.log",
    conda:
        ENV
    params:
        studies=lambda w: study_settings(w.analysis, ["main"]),
        bins=lambda w: bins(w.analysis),
        mocks=lambda w: mock_settings(w.analysis),
        among=VALIDATED,
        code=code("validation_figures"),
    script:
        "../scripts/validation_figures.py"


rule full_validation_figures:
    input:
        rules.recovery_full.output,
    output:
        figures("full_{analysis}"),
    log:
        f"{LOGS}/figures/full_{{analysis}}.log",
    conda:
        ENV
    params:
        code=code("full_validation_figures"),
    script:
        "../scripts/full_validation_figures.py"


rule artificial_figures:
    input:
        **rules.artificial.output,
    output:
        figures("artificial"),
    log:
        f"{LOGS}/figures/artificial.log",
    conda:
        ENV
    params:
        code=code("artificial_figures"),
    script:
        "../scripts/artificial_figures.py"


if CONFIG.lrg:

    rule red_figures:
        input:
            members=MEMBERS,
            spectra=CALIBRATORS,
            masses=MASSES,
            stars=rules.red_samples.output.stars,
            tables=expand(f"{RED}/tables/{{t}}.ecsv", t=["spectra", "slices", "bins", "biases"]),
            nz=each_sample(NZ, "lrg"),
            morphology=sources.files(
                [LRG["morphology"]["table"]] if LRG["morphology"] else [], GENERATED
            ),
        output:
            figures("red_sequence"),
        log:
            f"{LOGS}/figures/red_sequence.log",
        conda:
            ENV
        params:
            samples=list(LRG["samples"]),
            bins=CONFIG.lrg.bins,
            layout=LAYOUT,
            bands=LRG["bands"],
            fields=[name for name, s in LRG["spectra"].items() if s["photometry"]],
            morphology=LRG["morphology"],
            kids=CONFIG.is_kids,
            code=code("red_figures"),
        script:
            "../scripts/red_figures.py"
