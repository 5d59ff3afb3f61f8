FIGURES = f"{OUT}/figures"
VERSIONS = [*CONFIG.corrections, UNIFORM]


def figures(name):
    """A folder of figures, which `snakemake --report` shows too."""
    return report(directory(f"{FIGURES}/{name}"), patterns=["{figure}.png"], category=name)


rule survey_figures:
    input:
        footprint=FOOTPRINT,
        patches=PATCHES,
        tracers=TRACERS if CONFIG.tracers else [],
        catalogue=CATALOGUE,
        samples=expand(SAMPLE, sample=CONFIG.samples),
    output:
        figures("survey"),
    log:
        f"{OUT}/logs/figures/survey.log",
    conda:
        ENV
    params:
        samples={name: sample.cut for name, sample in CONFIG.samples.items()},
        code=code("survey_figures"),
    script:
        "../scripts/survey_figures.py"


rule randoms_figures:
    input:
        **MODEL_INPUTS,
        randoms=own_randoms(CATALOGUE),
    output:
        figures("randoms_{setup}"),
    log:
        f"{OUT}/logs/figures/randoms_{{setup}}.log",
    conda:
        ENV
    params:
        code=code("randoms_figures"),
    script:
        "../scripts/randoms_figures.py"


rule clustering_figures:
    input:
        expand(rules.measure.output.arrays, correction=VERSIONS),
    output:
        figures("clustering"),
    log:
        f"{OUT}/logs/figures/clustering.log",
    conda:
        ENV
    params:
        labels=VERSIONS,
        code=code("clustering_figures"),
    script:
        "../scripts/clustering_figures.py"


rule cross_check_figures:
    input:
        CROSS_CHECK,
    output:
        figures("crosscheck"),
    log:
        f"{OUT}/logs/figures/crosscheck.log",
    conda:
        ENV
    params:
        code=code("cross_check_figures"),
    script:
        "../scripts/cross_check_figures.py"


def sections():
    names = ["survey", *(f"randoms_{setup}" for setup in CONFIG.corrections), "clustering"]
    if CONFIG.corrections:
        names += ["crosscheck"]
    return [f"{FIGURES}/{name}" for name in names]


rule page:
    input:
        sections(),
    output:
        f"{OUT}/report.html",
    log:
        f"{OUT}/logs/page.log",
    conda:
        ENV
    params:
        config=config,
        code=code("page"),
    script:
        "../scripts/page.py"


rule report:
    input:
        rules.page.output,
