import json

from wtheta.io.store import stated_verdict


def main_sample(w):
    return SAMPLE.format(analysis=w.analysis, sample=MAIN[w.analysis])


def each_setup(pattern, analysis):
    return expand(pattern, analysis=analysis, setup=CONFIG.corrections_of(analysis))


def clones_shown(analysis):
    """The sample whose clones are drawn, and the columns that they are drawn by."""
    survey = CONFIG.data_of(analysis).survey
    own = ("z_red", None) if analysis == "lrg" else (survey.redshift, survey.split)
    return dict(sample=MAIN[analysis], redshift=own[0], split=own[1])


def background_of(analysis):
    """Whether each of an analysis's further sections is shown."""
    cloned = ANALYSES[analysis].clones and clones_shown(analysis)["redshift"]
    topics = {"validation": True, "selection": True, "components": True, "clones": cloned}
    return {
        f"{topic}_{analysis}": shown and analysis in CORRECTED for topic, shown in topics.items()
    }


def sections():
    """The results first, and then how they came about."""
    wanted = {
        **{f"clustering_{name}": True for name in CONFIG.measured},
        "joint": CONFIG.catalogues,
        "fits": FITS,
        **{f"null_tests_{name}": True for name in CONFIG.measured},
        "survey": CONFIG.survey.has_galaxies,
        "red_sequence": "lrg" in CONFIG.measured,
        **{k: v for name in CONFIG.measured for k, v in background_of(name).items()},
        "reference": CONFIG.reference,
        "crosscheck": "bright" in CORRECTED and CONFIG.survey.catalogue,
    }
    return [f"{FIGURES}/{name}" for name, shown in wanted.items() if shown]


def linked_files():
    files = []
    for name in CONFIG.measured:
        own = ["wtheta.ecsv", "covariance.fits", "null_tests.ecsv"]
        own += ["data_vector.sacc", "data_vector.2pt.fits"] * (name not in CONFIG.catalogues)
        if name in CORRECTED:
            folder = f"randoms/{ANALYSES[name].correction}"
            own += [f"{folder}/{file}" for file in ("weights.fits", "selection.fits", "terms.ecsv")]
            own += ["calibration.ecsv"]
        own += ["tables/bins.ecsv"] * (name == "lrg")
        files += [f"{OUT}/{name}/{file}" for file in own]
    files += map(recovery_table, CORRECTED)
    return files + [exports("blinded")[key] for key in ("table", "sacc") if FITS]


def shown_settings(blind):
    """As the user wrote them. While blind, a synthetic survey's true biases are left out."""
    made = WRITTEN.get("synthetic") or {}
    made = {key: value for key, value in made.items() if not (blind and key.endswith("bias"))}
    return json.loads(json.dumps(WRITTEN | ({"synthetic": made} if CONFIG.synthetic else {})))


def print_verdicts():
    """The widest of those that this run's targets lead to."""
    made = [str(path) for job in workflow.dag.jobs for path in job.output]
    for name in "verdict_unblinded verdict bias_blinded data_vector wtheta".split():
        paths = [path for path in made if Path(path).name == f"{name}.ecsv"]
        if verdicts := {path: lines for path in paths if (lines := stated_verdict(path))}:
            for path, lines in verdicts.items():
                print(f"{path}:", *lines, sep="\n", file=sys.stderr)
            return
