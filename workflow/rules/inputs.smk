from wtheta.kids.tile_lists import mask_of
from wtheta.workflow.preflight import check_columns

CATALOGUES, MASKS = [], []
if TILE_DOWNLOADS:
    listed = [LINKS.get(path, path) for path in sorted(TILE_DOWNLOADS)]
    CATALOGUES = [path for path in listed if not path.endswith("_msk.fits.gz")]
elif CONFIG.tiles:
    CATALOGUES = sources.files([CONFIG.tiles.catalogues], GENERATED)
if TILE_MASKS:
    try:
        MASKS = [mask_of(path) for path in CATALOGUES]
    except InputError as error:
        sys.exit(f"wtheta: error: {error}")

SOURCE_OF = {link: path for path, link in LINKS.items()}
MADE = [f"{OUT}/downloads", *(flatten(SYNTHETIC.values()) if LIKE else [])]
ABSENT = fetching.absent([*fetching.input_paths(config), *CATALOGUES, *MASKS], MADE)
NEEDS_ABSENT = "wtheta: error: this target needs some of the missing inputs listed above."


if workflow.is_main_process:
    try:
        check_columns(config, CATALOGUES, MADE)
    except InputError as error:
        sys.exit(f"wtheta: error: {error}")

# A link to a download that has since been deleted would stop a profile from sizing its inputs.
if workflow.is_main_process:
    for link in map(Path, LINKS.values()):
        if link.is_symlink() and not link.exists():
            link.unlink()


# Compute nodes often have no network.
localrules:
    download,


rule download:
    output:
        f"{OUT}/downloads/{{file}}",
    log:
        f"{LOGS}/download/{{file}}.log",
    conda:
        ENV
    params:
        path=lambda w: SOURCE_OF[f"{OUT}/downloads/{w.file}"],
        source=lambda w: DOWNLOADS[SOURCE_OF[f"{OUT}/downloads/{w.file}"]],
    script:
        "../scripts/download.py"


if ABSENT:
    print(f"wtheta: {fetching.shopping_list(ABSENT, DOWNLOADS)}", file=sys.stderr)

    # This never runs. It lets a dry run plan every job, and tells `onstart` what is needed.
    # A file that `downloads` does not even mention is a mistake, which stops a dry run too.
    rule supplied_by_you:
        input:
            lambda w: [] if w.path in DOWNLOADS else sys.exit(NEEDS_ABSENT),
        output:
            "{path}",
        log:
            f"{LOGS}/absent/{{path}}.log",
        wildcard_constraints:
            path=any_of(ABSENT),
        conda:
            ENV
        shell:
            "false"


onstart:
    if any(job.rule.name == "supplied_by_you" for job in workflow.dag.needrun_jobs()):
        sys.exit(NEEDS_ABSENT)
