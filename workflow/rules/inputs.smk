from wtheta.io.tile_lists import mask_of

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
    rule supplied_by_you:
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
        sys.exit("wtheta: error: this target needs some of the missing inputs listed above.")
