"""What the worker does. It is apart from `jobs`, so that the worker loads no widgets."""

from explorer.jobs import limits
from explorer.jobs.tasks import Report
from stan_free_models.studies import Study, StudyResult


def run_study(study: Study, report: Report) -> StudyResult:
    return study.run(workers=1 if limits.is_small() else None, checkpoint=True, progress=report)
