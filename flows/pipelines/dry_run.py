"""Describes what `extract` would compute, from the declarations of its stages and the store's index."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rolecall.core.documents import Document
from rolecall.flows.pipelines.batches import BatchExtractor
from rolecall.flows.pipelines.extraction import Pipeline
from rolecall.models.hub import NotDownloadedError
from rolecall.models.specs import ModelSpec
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import WouldComputeError
from rolecall.utils.formatting import format_count


def describe_dry_run(
    pipeline: Pipeline, extractor: BatchExtractor, batches: Iterable[Sequence[Document]]
) -> list[str]:
    """Return the summary lines. Each batch runs until its first stage with an item that is not cached."""
    missing_counts = Counter[str]()
    document_count, needs_download = 0, False
    for batch in batches:
        document_count += len(batch)
        try:
            extractor.extract_batch(batch)
        except WouldComputeError as error:
            missing_counts[error.stage_name] += error.missing_count
        except NotDownloadedError:
            needs_download = True
    cached_counts = {name: stats.reused_count for name, stats in pipeline.context.stats.stages.items()}
    pending_work = [f"{_format_counts(missing_counts)}, and what later stages lack"] if missing_counts else []
    pending_work += ["the stages of the missing models"] if needs_download else []
    specs = pipeline.get_required_models(
        has_text=extractor.profile.has_text, has_photos=extractor.profile.has_photos
    )
    problem_count = sum(1 for _ in extractor.iterate_problems())
    return [
        f"Dry run: {format_count(document_count, 'document')}, "
        f"{format_count(problem_count, 'known problem')}",
        f"Cached: {_format_counts(cached_counts) or 'nothing'}",
        f"Would compute: {'; '.join(pending_work) or 'nothing'}",
        *(_describe_model(pipeline.context, spec) for spec in specs),
        *(
            f"Annotator {annotator.name} adds: "
            + ", ".join(
                f"{table_name}.{column}"
                for table_name, schema in annotator.output_columns.items()
                for column in schema.names
            )
            for annotator in pipeline.annotators
        ),
    ]


def _format_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)


def _describe_model(context: RunContext, spec: ModelSpec) -> str:
    try:
        context.resolve_model(spec)
    except NotDownloadedError:
        return f"Model {spec.setting}: {spec.name} (missing; the run would try to download it)"
    return f"Model {spec.setting}: {spec.name} (available)"
