include: "functions/validation.smk"


TABLES = (
    f"{OUT}/sealed/{{analysis}}/validation/{{study}}/{{contamination}}/calibration_{{setup}}.fits"
)
RECOVERED = f"{OUT}/sealed/{{analysis}}/validation/{{study}}/{{batch}}.fits"
ERROR_MOCKS = 10


rule validation_calibration:
    input:
        unpack(sky),
        patches=PATCHES,
        spectra=SPECTRA,
        model=lambda w: models(w.analysis, w.setup, "mocks")[0],
        imprints=lambda w: imprints(w.analysis, [w.contamination]),
    output:
        TABLES,
    log:
        f"{LOGS}/validation_calibration/{{analysis}}_{{study}}_{{setup}}_{{contamination}}.log",
    conda:
        ENV
    params:
        samples=lambda w: study(w).samples,
        pairs=lambda w: study(w).pairs,
        factors=lambda w: factors(w.analysis, [w.contamination]),
        bins=lambda w: bins(w.analysis),
        number=lambda w: ANALYSES[w.analysis].calibration.mocks,
        mocks=lambda w: mock_settings(w.analysis),
        code=code("validation_calibration"),
    script:
        "../scripts/validation_calibration.py"


rule recover:
    input:
        unpack(sky),
        patches=lambda w: PATCHES.format(**w) if w.study == "errors" else [],
        spectra=SPECTRA,
        fields=lambda w: mock_files(w.analysis, mock_batches_over(w), study(w).variant),
        imprints=lambda w: imprints(w.analysis, contaminations(w)),
        models=lambda w: models(w.analysis, study(w).setups.values(), "mocks"),
    output:
        RECOVERED,
    log:
        f"{LOGS}/recover/{{analysis}}_{{study}}_{{batch}}.log",
    conda:
        ENV
    params:
        study=lambda w: study(w).settings,
        samples=lambda w: study(w).samples,
        factors=lambda w: factors(w.analysis, contaminations(w)),
        bins=lambda w: bins(w.analysis),
        options=lambda w: w.study == "errors" and measure_options(w.analysis),
        mocks=lambda w: stored_mocks(w.analysis, study(w).variant),
        code=code("recover"),
    script:
        "../scripts/recover.py"


rule recovery:
    input:
        unpack(lambda w: outcomes(analysis_of(w), ["main"])),
    output:
        RECOVERY,
    log:
        f"{LOGS}/recovery{{suffix}}.log",
    wildcard_constraints:
        suffix=any_of([*(f"_{name}" for name in ANALYSES if name != "bright"), ""]),
    conda:
        ENV
    params:
        studies=lambda w: study_settings(analysis_of(w), ["main"]),
        bins=lambda w: bins(analysis_of(w)),
        code=code("recovery"),
    script:
        "../scripts/recovery.py"


use rule recovery as recovery_full with:
    input:
        unpack(lambda w: outcomes(w.analysis, STUDIES[w.analysis])),
    output:
        f"{OUT}/validation/full_{{analysis}}.ecsv",
        errors=f"{OUT}/validation/errors_{{analysis}}.ecsv",
    log:
        f"{LOGS}/recovery_full/{{analysis}}.log",
    params:
        studies=lambda w: study_settings(w.analysis, STUDIES[w.analysis]),
        bins=lambda w: bins(w.analysis),


rule artificial:
    input:
        footprint=sky_of("bright")["footprint"],
        spectra=SPECTRA.format(analysis="bright"),
        fields=mock_files("bright", mock_batches("bright")),
    output:
        tracers=f"{OUT}/validation/artificial/tracers.fits",
        study=f"{OUT}/validation/artificial/clusters.fits",
        table=f"{OUT}/validation/artificial.ecsv",
    log:
        f"{LOGS}/artificial.log",
    conda:
        ENV
    params:
        sample=MAIN["bright"],
        number=CONFIG.mocks.count,
        recipe=vars(CONFIG.setups["T1mock"].recipe()),
        tracer_nside=CONFIG.tracer_nside,
        mocks=stored_mocks("bright"),
        seed=CONFIG.seed,
        code=code("artificial"),
    script:
        "../scripts/artificial.py"


rule validate:
    input:
        needing(CORRECTED, "Add `tracers`.", list(map(recovery_table, CORRECTED))),
