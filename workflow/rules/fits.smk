include: "functions/fits.smk"


# The key is only ever a path among the parameters. As an input or an output, Snakemake would
# record its checksum, or delete it.
KEY = CONFIG.blinding.key

RESULTS = fitted_vectors(FITTED)
FIT = f"{OUT}/sealed/fits/{{sample}}.fits"


FITS = {name: fit for analysis in FITTED for name, fit in fit_settings(analysis).items()}
EVOLUTION_COSMOLOGY = (config["lrg"] or config)["cosmology"]


rule fit:
    input:
        results=RESULTS,
    output:
        expand(FIT, sample=FITS),
    log:
        f"{LOGS}/fit.log",
    conda:
        ENV
    params:
        fits=FITS,
        key=KEY,
        scheme=CONFIG.blinding.scheme,
        seed=CONFIG.seed,
        code=code("fit"),
    script:
        "../scripts/fit.py"


rule export_fits:
    input:
        fits=rules.fit.output,
        results=RESULTS,
    output:
        **exports("blinded"),
        figures=figures("fits"),
    log:
        f"{LOGS}/export_fits.log",
    conda:
        ENV
    params:
        cosmology=EVOLUTION_COSMOLOGY,
        fits=FITS,
        kids=CONFIG.is_kids,
        note=analysis_state() if record_path(KEY).exists() else {},
        code=code("export_fits"),
    script:
        "../scripts/export_fits.py"


rule unblinded_fit:
    input:
        fits=rules.fit.output,
        results=RESULTS,
    output:
        **exports("unblinded"),
        figures=figures("unblinded"),
        comparison=figures("unblinding"),
    log:
        f"{LOGS}/unblinded_fit.log",
    conda:
        ENV
    params:
        state=lambda w: analysis_state(),
        fits=FITS,
        kids=CONFIG.is_kids,
        cosmology=EVOLUTION_COSMOLOGY,
        truth=true_biases(),
        seed=CONFIG.seed,
        code=code("unblinded_fit"),
    script:
        "../scripts/unblinded_fit.py"


rule coverage:
    input:
        unpack(lambda w: outcomes(w.analysis, ["errors"])),
        results=lambda w: fitted_vectors([w.analysis]),
    output:
        table=f"{OUT}/validation/coverage_{{analysis}}.ecsv",
        figures=figures("coverage_{analysis}"),
    log:
        f"{LOGS}/coverage/{{analysis}}.log",
    conda:
        ENV
    params:
        fits=lambda w: validated_fits(w.analysis),
        studies=lambda w: study_settings(w.analysis, ["errors"]),
        bins=lambda w: bins(w.analysis),
        cosmology=lambda w: settings(w.analysis)["cosmology"],
        covariance=lambda w: ANALYSES[w.analysis].fitting.covariance,
        bias=lambda w: ANALYSES[w.analysis].mocks.bias,
        code=code("coverage"),
    script:
        "../scripts/coverage.py"


rule fits:
    input:
        needing(FITS, "Name the samples to fit under `fits`.", rules.export_fits.output),
