def main_sample(w):
    return SAMPLE.format(analysis=w.analysis, sample=MAIN[w.analysis])


def each_setup(pattern, analysis):
    return expand(pattern, analysis=analysis, setup=CONFIG.corrections_of(analysis))


def clones_shown(analysis):
    """The sample whose clones are drawn, and the columns that they are drawn by."""
    survey = CONFIG.data_of(analysis).survey
    own = ("z_red", None) if analysis == "lrg" else (survey.redshift, survey.split)
    return dict(sample=MAIN[analysis], redshift=own[0], split=own[1])


def sections_of(analysis):
    cloned = ANALYSES[analysis].clones and clones_shown(analysis)["redshift"]
    traced = analysis in CORRECTED
    topics = {"selection": True, "null_tests": True, "clones": cloned} if traced else {}
    topics |= {"clustering": analysis in CONFIG.measured, "validation": traced}
    return {f"{topic}_{analysis}": shown for topic, shown in topics.items()}


def sections():
    wanted = {
        "survey": CONFIG.survey.has_galaxies,
        **sections_of("bright"),
        "reference": CONFIG.reference,
        "crosscheck": CONFIG.tracers and CONFIG.survey.catalogue,
        **{k: v for name in CONFIG.catalogues for k, v in sections_of(name).items()},
        "joint": CONFIG.catalogues,
        "red_sequence": "lrg" in CONFIG.measured,
        **(sections_of("lrg") if CONFIG.lrg else {}),
        "fits": FITS,
    }
    return [f"{FIGURES}/{name}" for name, shown in wanted.items() if shown]
