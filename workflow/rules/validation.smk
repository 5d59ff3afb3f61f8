include: "functions/validation.smk"


TABLES = f"{OUT}/{{analysis}}/validation/{{study}}/{{bias}}/calibration_{{setup}}.fits"
TRIAL = f"{OUT}/{{analysis}}/validation/{{study}}/{{batch}}.fits"
RECOVERY = f"{OUT}/validation/recovery.ecsv"
MOCK_MODEL = MODEL.replace("{purpose}", "mocks")
ERROR_MOCKS = 10


rule validation_calibration:
    input:
        **SKY,
        patches=PATCHES,
        spectra=SPECTRA,
        model=MOCK_MODEL,
        selection=lambda w: selection_file(w.analysis, w.bias),
    output:
        TABLES,
    log:
        f"{LOGS}/validation_calibration/{{analysis}}_{{study}}_{{setup}}_{{bias}}.log",
    conda:
        ENV
    threads: 8
    params:
        samples=lambda w: study(w).samples,
        pairs=lambda w: study(w).pairs,
        factor=lambda w: CONFIG.imprint(w.bias)[1],
        bins=lambda w: bins(w.analysis),
        mocks=lambda w: ANALYSES[w.analysis].calibration.mocks,
        nside=lambda w: ANALYSES[w.analysis].mocks.nside,
        seed=CONFIG.seed,
        code=code("validation_calibration"),
    script:
        "../scripts/validation_calibration.py"


rule trial:
    input:
        **SKY,
        patches=lambda w: PATCHES.format(**w) if w.study == "errors" else [],
        spectra=SPECTRA,
        mocks=lambda w: mock_files(w.analysis, mock_batches_over(w), study(w).variant),
        biases=imprints,
        models=lambda w: expand(MOCK_MODEL, setup=study(w).setups.values()),
    output:
        TRIAL,
    log:
        f"{LOGS}/trial/{{analysis}}_{{study}}_{{batch}}.log",
    conda:
        ENV
    params:
        study=lambda w: study(w).settings(CONFIG),
        bins=lambda w: bins(w.analysis),
        options=lambda w: w.study == "errors" and measure_options(w.analysis),
        trends=lambda w: (w.analysis, w.study) == ("bright", "main"),
        flask=lambda w: flask(w.analysis, study(w).variant),
        seed=CONFIG.seed,
        code=code("trial"),
    script:
        "../scripts/trial.py"


rule judge:
    input:
        **outcomes("bright", ["main"]),
    output:
        RECOVERY,
    log:
        f"{LOGS}/judge.log",
    conda:
        ENV
    params:
        studies=study_settings("bright", ["main"]),
        bins=bins("bright"),
        code=code("judge"),
    script:
        "../scripts/judge.py"


use rule judge as judge_full with:
    input:
        unpack(lambda w: outcomes(w.analysis, STUDIES[w.analysis])),
    output:
        f"{OUT}/validation/full_{{analysis}}.ecsv",
        errors=f"{OUT}/validation/errors_{{analysis}}.ecsv",
    log:
        f"{LOGS}/judge_full/{{analysis}}.log",
    params:
        studies=lambda w: study_settings(w.analysis, STUDIES[w.analysis]),
        bins=lambda w: bins(w.analysis),


rule artificial:
    input:
        footprint=FOOTPRINT,
        spectra=SPECTRA.format(analysis="bright"),
        mocks=mock_files("bright", mock_batches("bright")),
    output:
        tracers=f"{OUT}/validation/artificial/tracers.fits",
        study=f"{OUT}/validation/artificial/clusters.fits",
        table=f"{OUT}/validation/artificial.ecsv",
    log:
        f"{LOGS}/artificial.log",
    conda:
        ENV
    params:
        sample=MAIN,
        mocks=CONFIG.mocks.count,
        recipe=CONFIG.setups["T1mock"].recipe(),
        nside=CONFIG.tracer_nside,
        flask=flask("bright"),
        seed=CONFIG.seed,
        code=code("artificial"),
    script:
        "../scripts/artificial.py"


rule validate:
    input:
        needing(CONFIG.tracers, "Add `tracers`.", RECOVERY),
