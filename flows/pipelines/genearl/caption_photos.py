from collections.abc import Iterable

from rolecall.core.photos import Photo
from rolecall.flows.pipelines.genearl.queries import query_model
from rolecall.models.genearl.prompts import PromptTemplate
from rolecall.models.genearl.questions import Reply
from rolecall.models.genearl.views import ImageView
from rolecall.runtime.context import RunContext


def caption_photos(context: RunContext, photos: Iterable[Photo], prompt: PromptTemplate) -> dict[str, Reply]:
    """Return the vision model's caption of each of `photos`, by photo key."""
    questions = {photo.key: prompt.build_question(ImageView(photo)) for photo in photos}
    replies = query_model(context, "caption_photos", "vision", questions.values())
    return {key: replies[question] for key, question in questions.items()}
