"""The lessons, and each one's scenarios for the dashboard."""

from typing import NamedTuple

from explorer.lessons import setups
from explorer.state.setup import Setup


class Scenario(NamedTuple):
    name: str
    setup: Setup
    prompt: str


class Lesson(NamedTuple):
    notebook: str
    title: str
    question: str
    scenarios: tuple[Scenario, ...]


_RESAMPLE = "Under Variability and more, press Draw another sample ten times."
LESSONS = (
    Lesson(
        "1-state-traces.ipynb",
        "What a state trace can show",
        "Do two tasks need one latent variable or two? And why is a dissociation not enough?",
        (
            Scenario(
                "One variable",
                setups.ONE_VARIABLE,
                "Raise B on Task 2. Predict where the verdict will change, and to what.",
            ),
            Scenario(
                "A dissociation",
                setups.DISSOCIATION,
                "A to B mostly moves Task 1, and C to D mostly Task 2. Is one variable ruled out?",
            ),
            Scenario(
                "Two variables",
                setups.TWO_VARIABLES,
                "B and C truly cross. Lower the number of subjects: how few still show it?",
            ),
        ),
    ),
    Lesson(
        "2-correlation.ipynb",
        "Why correlation matters",
        "The same four means can be strong evidence or weak. What decides which?",
        (
            Scenario(
                "A tie, correlated +0.9",
                setups.TIE_TOGETHER,
                f"B and C are truly equal. {_RESAMPLE} How often do they seem to cross?",
            ),
            Scenario(
                "A tie, correlated −0.9",
                setups.TIE_OPPOSED,
                f"B and C are truly equal. {_RESAMPLE} How often do they seem to cross?",
            ),
        ),
    ),
    Lesson(
        "3-orders-and-priors.ipynb",
        "Orders, priors and the hierarchical model",
        "What does the model assume before it sees the data, and how much does that matter?",
        (
            Scenario(
                "Pins",
                setups.CLOSE_ENDS,
                "Under Conditions and order, pin A lowest and D highest. What will that change?",
            ),
            Scenario(
                "Priors",
                setups.CLEAR_CROSSING,
                "Under Priors and correlations, move Effect SD. Can a prior hide this crossing?",
            ),
            Scenario(
                "People who differ",
                setups.FEW_PEOPLE,
                "8 subjects do 256 items. Would 128 subjects doing 16 items tell you more?",
            ),
        ),
    ),
    Lesson(
        "4-real-analysis.ipynb",
        "A real analysis, from file to report",
        "Can people learn what an object looks like without knowing what it is?",
        (
            Scenario(
                "The paper's data",
                setups.PAPER_DATA,
                "Both ends are pinned. Press Fit, then scroll down: does every subject cross?",
            ),
            Scenario(
                "The paper's own settings",
                setups.PAPER_ANALYSIS,
                "Its priors, and effects for each subject. Press Fit, and read the order pairs.",
            ),
        ),
    ),
    Lesson(
        "5-mimicry-and-planning.ipynb",
        "How mixtures mimic, and planning a study",
        "Can a mix of monotonic traces pass for a crossing? How many subjects do you need?",
        (
            Scenario(
                "A crossing to mimic",
                setups.FIGURE_7,
                "Simulated as in Fig. 7. Scroll down to Fit mixtures: can monotonic ones keep up?",
            ),
            Scenario(
                "Plan a study",
                setups.PLANNING,
                "How many subjects would find a crossing four times in five? Guess, then simulate.",
            ),
        ),
    ),
    Lesson(
        "6-lineups.ipynb",
        "Lineups and alpha",
        "Fourteen people out of 36 pick the real plot. How surprised should you be?",
        (
            Scenario(
                "Spot the real data",
                setups.LINEUP,
                "The simulated data hold a crossing. Press New lineup: can you pick them out?",
            ),
        ),
    ),
)
