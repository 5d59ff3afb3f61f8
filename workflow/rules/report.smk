VERDICT = f"{OUT}/verdict.ecsv"


rule page:
    input:
        sections=sections(),
        linked=linked_files(),
    output:
        page=f"{OUT}/report.html",
        verdict=VERDICT,
    log:
        f"{LOGS}/page.log",
    conda:
        ENV
    params:
        config=shown_settings(blind=True),
        logs=LOGS,
        code=code("page"),
    script:
        "../scripts/page.py"


use rule page as full_validation_page with:
    input:
        sections=[
            *expand(rules.full_validation_figures.output, analysis=CORRECTED),
            *expand(rules.coverage.output.figures, analysis=filter(validated_fits, FITTED)),
            *rules.artificial_figures.output,
        ],
        linked=[
            *expand(rules.recovery_full.output[0], analysis=CORRECTED),
            *expand(rules.coverage.output.table, analysis=filter(validated_fits, FITTED)),
            rules.artificial.output.table,
        ],
    output:
        page=f"{OUT}/validation/report.html",
        verdict=f"{OUT}/validation/verdict.ecsv",
    log:
        f"{LOGS}/full_validation_page.log",


use rule page as unblinded_page with:
    input:
        sections=[rules.unblinded_fit.output.figures, rules.unblinded_fit.output.comparison],
        linked=[rules.unblinded_fit.output.table, rules.unblinded_fit.output.sacc],
    output:
        page=f"{OUT}/report_unblinded.html",
        verdict=f"{OUT}/fits/verdict_unblinded.ecsv",
    log:
        f"{LOGS}/unblinded_page.log",
    params:
        config=shown_settings(blind=False),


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


onsuccess:
    print_verdicts()
