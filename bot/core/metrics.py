"""What /metrics reports. No label names a group or a member."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)

MESSAGES = Counter("amhate_messages", "Messages judged, by the action decided.", ["platform", "action"])
JOBS = Counter("amhate_jobs", "Outbox jobs tried, by how the try ended.", ["platform", "kind", "outcome"])
FAILURES = Counter("amhate_failures", "Faults that were skipped or waited out.", ["stage"])
OUTBOX_DEPTH = Gauge("amhate_outbox_depth", "Jobs in the outbox.", ["platform"])
CLASSIFIER_DEPTH = Gauge("amhate_classifier_depth", "Texts waiting for the classifier.")
DECISION_SECONDS = Histogram(
    "amhate_decision_seconds", "From a batch coming in to its commit.", buckets=_SECONDS
)
JOB_SECONDS = Histogram(
    "amhate_job_seconds", "From a decision to its job being done.", ["kind"], buckets=_SECONDS
)
