rule page:
    input:
        sections(),
    output:
        f"{OUT}/report.html",
    log:
        f"{LOGS}/page.log",
    conda:
        ENV
    params:
        config=SETTINGS,
        logs=LOGS,
        code=code("page"),
    script:
        "../scripts/page.py"


use rule page as full_validation_page with:
    input:
        expand(rules.full_validation_figures.output, analysis=CORRECTED),
        expand(rules.coverage.output.figures, analysis=filter(validated_fits, FITTED)),
        rules.artificial_figures.output,
    output:
        f"{OUT}/validation/report.html",
    log:
        f"{LOGS}/full_validation_page.log",


use rule page as unblinded_page with:
    input:
        rules.unblinded_fit.output.figures,
        rules.unblinded_fit.output.comparison,
    output:
        f"{OUT}/report_unblinded.html",
    log:
        f"{LOGS}/unblinded_page.log",


rule report:
    input:
        rules.page.output,


rule validate_full:
    input:
        rules.validate.input,
        rules.full_validation_page.output,


rule unblind:
    input:
        rules.fits.input,
        rules.unblinded_page.output,
