rule survey_figures:
    input:
        footprint=FOOTPRINT,
        patches=PATCHES.format(analysis="bright"),
        tracers=TRACERS if CONFIG.tracers else [],
        catalogue=CATALOGUE,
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


rule randoms_figures:
    input:
        **SKY,
        model=SURVEY_MODEL,
        terms=TERMS.replace("{analysis}", "bright"),
        catalogue=CATALOGUE,
        randoms=own_randoms(CATALOGUE),
    output:
        figures("randoms_{setup}"),
    log:
        f"{LOGS}/figures/randoms_{{setup}}.log",
    conda:
        ENV
    params:
        code=code("randoms_figures"),
    script:
        "../scripts/randoms_figures.py"


rule clones_figures:
    input:
        footprint=FOOTPRINT,
        table=CONFIG.survey.catalogue,
        catalogue=CATALOGUE,
        clones=CLONES.format(setup=CONFIG.correction),
    output:
        figures("clones"),
    log:
        f"{LOGS}/figures/clones.log",
    conda:
        ENV
    params:
        redshift=CONFIG.survey.redshift,
        split=CONFIG.survey.split,
        hdu=CONFIG.survey.hdu,
        code=code("clones_figures"),
    script:
        "../scripts/clones_figures.py"


rule reference_figures:
    input:
        ANSWER.format(analysis="bright"),
        measured("bright", UNIFORM),
        expand(f"{OUT}/reference/{{file}}.fits", file=["covariance", "window"]),
    output:
        figures("reference"),
    log:
        f"{LOGS}/figures/reference.log",
    conda:
        ENV
    params:
        main=MAIN,
        code=code("reference_figures"),
    script:
        "../scripts/reference_figures.py"


rule clustering_figures:
    input:
        answer=ANSWER,
        verdict=VERDICT,
        versions=lambda w: [
            measured(w.analysis, c) for c in (*CONFIG.corrections_of(w.analysis), UNIFORM)
        ],
    output:
        figures("clustering_{analysis}"),
    log:
        f"{LOGS}/figures/clustering_{{analysis}}.log",
    conda:
        ENV
    params:
        versions=lambda w: [*CONFIG.corrections_of(w.analysis), UNIFORM],
        code=code("clustering_figures"),
    script:
        "../scripts/clustering_figures.py"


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
        **SKY,
        **outcomes("bright", ["main"]),
        spectra=SPECTRA.format(analysis="bright"),
        nz=NZ.format(analysis="bright", sample=MAIN),
        table=RECOVERY,
    output:
        figures("validation"),
    log:
        f"{LOGS}/figures/validation.log",
    conda:
        ENV
    params:
        studies=study_settings("bright", ["main"]),
        bins=bins("bright"),
        nside=CONFIG.mocks.nside,
        code=code("validation_figures"),
    script:
        "../scripts/validation_figures.py"


rule full_validation_figures:
    input:
        rules.judge_full.output,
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
            masses=rules.masses.output,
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
            bands=LRG["bands"],
            fields=[name for name, s in LRG["spectra"].items() if s["photometry"]],
            morphology=LRG["morphology"],
            code=code("red_figures"),
        script:
            "../scripts/red_figures.py"

    rule weights_figures:
        input:
            **SKY,
            patches=PATCHES.format(analysis="lrg"),
            samples=each_sample(SAMPLE, "lrg"),
            model=SURVEY_MODEL.format(setup=CONFIG.lrg.correction),
            selections=expand(SELECTION, analysis="lrg", setup=CONFIG.corrections_of("lrg")),
            terms=TERMS.format(analysis="lrg", setup=CONFIG.lrg.correction),
        output:
            figures("weights"),
        log:
            f"{LOGS}/figures/weights.log",
        conda:
            ENV
        params:
            samples=CONFIG.samples_of("lrg"),
            setups=CONFIG.corrections_of("lrg"),
            code=code("weights_figures"),
        script:
            "../scripts/weights_figures.py"
