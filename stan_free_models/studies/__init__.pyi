from .runner import Study as Study
from .runner import StudyResult as StudyResult
