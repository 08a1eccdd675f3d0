"""Selects the photos that the report shows, and builds the table `thumbnails`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rolecall.core.collection import Collection
from rolecall.utils.rows import Row

# The limit on the photos in a report.
MAX_PHOTOS = 1000


@dataclass
class ThumbnailSelector:
    """Builds the rows of the table `thumbnails`, which has a row for every image of every document.

    The report prefers photos with an event, then the other photos of documents with events. So the first
    `MAX_PHOTOS` of each of these three classes include all that it can show, and only they get a thumbnail.
    """

    # By whether the photo has an event and whether its document has one, the keys of the stored thumbnails.
    keys_by_class: dict[tuple[bool, bool], set[str]] = field(default_factory=dict)

    def build_rows(self, collection: Collection, events: Sequence[Row]) -> list[Row]:
        """Return the rows of one batch. If reading the store fails, the call can be repeated."""
        event_photos = {(event["doc_id"], event.get("image")) for event in events}
        event_documents = {doc_id for doc_id, _ in event_photos}
        keys_by_class = {photo_class: set(keys) for photo_class, keys in self.keys_by_class.items()}
        rows: list[Row] = []
        rows_by_new_key: dict[str, Row] = {}
        for article in collection.articles:
            doc_id = article.document.id
            for image in article.document.images:
                rows.append(row := {"doc_id": doc_id, "image": image.path, "caption": image.caption})
                if photo := article.photos.get(image.path):
                    row["key"] = photo.key
                    photo_class = ((doc_id, image.path) in event_photos, doc_id in event_documents)
                    if len(class_keys := keys_by_class.setdefault(photo_class, set())) < MAX_PHOTOS:
                        if not any(photo.key in keys for keys in keys_by_class.values()):
                            rows_by_new_key[photo.key] = row
                        class_keys.add(photo.key)
        for key, stored_row in collection.thumbnails.read(rows_by_new_key, ["thumbnail"]).items():
            rows_by_new_key[key]["thumbnail"] = stored_row["thumbnail"]
        self.keys_by_class = keys_by_class
        return rows


def rank_photo_keys(photos: Sequence[Row], events: Sequence[Row]) -> list[str]:
    """Return the distinct keys of `photos`, with those of photos that have an event first."""
    event_photos = {(event["doc_id"], event["image"]) for event in events}
    ranked_photos = sorted(photos, key=lambda photo: (photo["doc_id"], photo["image"]) not in event_photos)
    return list(dict.fromkeys(photo["key"] for photo in ranked_photos if photo["key"]))
