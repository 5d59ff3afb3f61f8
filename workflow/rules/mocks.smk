include: "functions/mocks.smk"


from wtheta.validation.recovery import CLEAN
from wtheta.workflow.studies import KNOWN, studies

STUDIES = {analysis: studies(CONFIG, analysis) for analysis in ANALYSES}
# Mocks have a known bias, so beside the measured w(θ) they would give that of the galaxies.
SPECTRA = f"{OUT}/sealed/{{analysis}}/mocks/spectra.fits"
FIELDS = f"{OUT}/sealed/{{analysis}}/mocks/{{variant}}/{{batch}}"


rule mock_spectra:
    input:
        footprint=footprint,
        samples=lambda w: each_sample(SAMPLE, w.analysis),
        nz=lambda w: each_sample(NZ, w.analysis),
    output:
        SPECTRA,
    log:
        f"{LOGS}/mock_spectra/{{analysis}}.log",
    conda:
        ENV
    params:
        samples=lambda w: CONFIG.samples_of(w.analysis),
        cosmology=lambda w: settings(w.analysis)["cosmology"],
        bias=lambda w: ANALYSES[w.analysis].mocks.bias,
        code=code("mock_spectra"),
    script:
        "../scripts/mock_spectra.py"


rule flask_inputs:
    input:
        footprint=footprint,
        spectra=SPECTRA,
        nz=lambda w: each_sample(NZ, w.analysis),
    output:
        directory(f"{OUT}/{{analysis}}/mocks/flask_inputs"),
    log:
        f"{LOGS}/flask_inputs/{{analysis}}.log",
    conda:
        ENV
    params:
        number=lambda w: ANALYSES[w.analysis].mocks.count,
        mocks=lambda w: mock_settings(w.analysis),
        code=code("flask_inputs"),
    script:
        "../scripts/flask_inputs.py"


rule mock_fields:
    input:
        footprint=footprint,
        spectra=SPECTRA,
    output:
        directory(FIELDS),
    log:
        f"{LOGS}/mock_fields/{{analysis}}_{{variant}}_{{batch}}.log",
    wildcard_constraints:
        variant="fiducial|halved|doubled|tilted",
    conda:
        ENV
    params:
        samples=lambda w: (
            CONFIG.samples_of(w.analysis)
            if w.variant == "fiducial"
            else STUDIES[w.analysis][w.variant].samples
        ),
        mocks=lambda w: mock_settings(w.analysis, w.variant),
        code=code("mock_fields"),
    script:
        "../scripts/mock_fields.py"


rule mock_catalogue:
    input:
        footprint=footprint,
        spectra=SPECTRA,
        fields=lambda w: mock_files(
            w.analysis,
            [b for b in mock_batches(w.analysis) if int(w.mock) in sources.numbers(b)],
        ),
    output:
        f"{OUT}/{{analysis}}/mocks/catalogues/{{sample}}/{{mock}}.fits",
    log:
        f"{LOGS}/mock_catalogue/{{analysis}}_{{sample}}_{{mock}}.log",
    conda:
        ENV
    params:
        mocks=lambda w: stored_mocks(w.analysis),
        code=code("mock_catalogue"),
    script:
        "../scripts/mock_catalogue.py"


rule mocks:
    input:
        expand(rules.flask_inputs.output, analysis=CONFIG.measured),
        [mock_files(name, mock_batches(name)) for name in CONFIG.measured if not flask(name)],
