def tracer_sources(w):
    return sources.tracer_sources(data(owner(w)))


def tracer_files(w):
    return sources.tracer_files(tracer_sources(w), GENERATED)


def limits(analysis):
    return {name: s["keep"] for name, s in data(analysis)["tracers"].items() if s["keep"]}


def observed(analysis):
    """Its sky before any limits on tracers are applied."""
    return {
        name: f"{OUT}/{home(analysis)}sky/observed/{name}.fits" if limits(analysis) else path
        for name, path in sky_of(analysis).items()
    }


def has_tile_masks(w):
    return TILE_MASKS and owner(w) == "bright"


def sky_files(w):
    """The user's mask or randoms."""
    survey = data(owner(w))["survey"]
    if has_tile_masks(w) or not (survey["randoms"] or survey["mask"]):
        return []
    return [survey["randoms"]["table"] if survey["randoms"] else survey["mask"]["path"]]


def count_files(analysis):
    return list(dict.fromkeys(m["path"] for m in sources.count_maps(data(analysis))))


def centres_file(w):
    given = ANALYSES[w.analysis].measure.patches
    return [given] if isinstance(given, str) else []


def patched(w):
    """What the patches are laid over: the skies, and the samples if a column gives their patches."""
    if ANALYSES[w.analysis].measure.patches:
        return each_part(w.analysis, lambda name: {"footprint": sky_of(name)["footprint"]})
    return each_part(w.analysis, galaxies_of)


def randoms_options(analysis):
    survey = data(analysis)["survey"]
    return sources.shared_options(survey) if survey["randoms"] else {}
