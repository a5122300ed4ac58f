"""The simulations of Sadil, Cowell & Huber (2019), drawn as our own Figs. 3, 4, 5 and 7."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import stan_free_models as sfm
from explorer.plots.geometry import ellipse
from explorer.plots.style import PALETTE
from stan_free_models.mimicry import fitted_normals, mimicry_model

IMAGES = Path(__file__).parents[1] / "docs" / "images"
MARKERS = "o^sD"


def panels(rows: int, columns: int, height: float) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(8, height), layout="constrained")
    return figure, figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)


def draw_spread(axes, spread: sfm.Spread, mass: float = 0.95) -> None:
    for index, label in enumerate(spread.conditions):
        axes.plot(*ellipse(spread.mean[index], spread.covariance[index], mass), c=PALETTE[index])
        axes.text(*spread.mean[index], label, weight="bold", ha="center", va="center")


def power(_options: argparse.Namespace) -> pd.DataFrame:
    table = sfm.studies.CMRPower().run().table
    figure, axes = panels(1, 2, 3)
    for each, (level, rows) in zip(axes[0], table.groupby("level", sort=False), strict=True):
        for index, (rho, curve) in enumerate(rows.groupby("correlation")):
            look = {"c": PALETTE[index], "marker": MARKERS[index], "label": f"ρ = {rho:g}"}
            each.plot(curve["noise_sd"], curve["power"], **look)
        each.set(title=f"Simulated {level} correlation", xlabel="Noise SD")
    axes[0, 0].set_ylabel("Power of CMR")
    axes[0, 1].legend()
    figure.savefig(IMAGES / "figure-3.png", dpi=100)
    return table.pivot(index=["level", "correlation"], columns="noise_sd", values="power")


def recovery(options: argparse.Namespace) -> pd.DataFrame:
    study = sfm.studies.Recovery()
    result = study.run(checkpoint=options.checkpoint or True)
    figure, axes = panels(2, 3, 5)
    plain = [case for case in study.simulations() if not case[1].subject_correlation]
    for each, (truth, simulation) in zip(axes.T.flat, plain, strict=True):
        draw_spread(each, simulation.spread())
        each.set_title(f"Simulated {truth}, ρ = {simulation.trial_correlation:g}", size=10)
    figure.savefig(IMAGES / "figure-4.png", dpi=80)

    figure, axes = panels(2, 3, 4.5)
    shown = result.rows[result.rows["subject_correlation"] == 0]
    for row, (mixture, fits) in zip(axes, shown.groupby("mixture"), strict=True):
        row[0].set_ylabel(f"{mixture.capitalize()} fit")
        for each, (rho, found) in zip(row, fits.groupby("trial_correlation"), strict=True):
            place = np.r_[0:4, 5:9]
            each.vlines(place, found["low"], found["high"], colors=PALETTE[:4] * 2)
            each.scatter(place, found["median"], c=PALETTE[:4] * 2, s=14)
            each.axhline(rho, c="grey", ls="--")
            each.set(title=f"Simulated ρ = {rho:g}", xticks=[1.5, 6.5])
            each.set_xticklabels(found["truth"].unique())
    figure.savefig(IMAGES / "figure-5.png", dpi=90)
    print(result)
    waic = result.rows.groupby(["truth", "trial_correlation", "subject_correlation", "mixture"])
    return result.table.join(waic["elpd_waic"].first().unstack(), on=list(result.table)[:3])


def mimicry(_options: argparse.Namespace) -> pd.DataFrame:
    model = mimicry_model()
    mixture = model.mixtures("unidimensional").fits["unidimensional"]
    clouds = {"Simulated data": model.data.table, "The monotonic mixture's": mixture.predict()}
    figure, axes = panels(1, 2, 4)
    for each, (title, trials) in zip(axes[0], clouds.items(), strict=True):
        for index, (_, cloud) in enumerate(trials.groupby("condition", observed=True)):
            each.scatter(cloud["x"], cloud["y"], 5, PALETTE[index], MARKERS[index], alpha=0.3)
        draw_spread(each, fitted_normals(trials))
        each.set(title=title, xlabel="Task 1", ylabel="Task 2")
    figure.savefig(IMAGES / "figure-7.png", dpi=90)
    print(mixture.components().to_string())
    means = {
        title: trials.groupby("condition")[["x", "y"]].mean() for title, trials in clouds.items()
    }
    return pd.concat(means, axis=1)
