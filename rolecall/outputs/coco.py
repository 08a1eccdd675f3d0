"""An extraction's boxes in COCO's format for object detection, with a category for each role."""

from pathlib import Path

from rolecall.errors import RolecallError
from rolecall.outputs.event_rows import read_box_labels
from rolecall.outputs.labelled_documents import get_relative_path
from rolecall.outputs.reader import OutputReader
from rolecall.utils.rows import Row

FORMAT = 1


def build_coco_dataset(reader: OutputReader, photos: dict[str, list[Row]], base_directory: Path) -> Row:
    """Return the dataset, with file names relative to `base_directory`. Shared photos appear once."""
    images: dict[str, Row] = {}
    images_by_reference = {}
    for photo in (photo for document_photos in photos.values() for photo in document_photos):
        if (name := get_relative_path(base_directory, photo["file"])) not in images:
            images[name] = {"id": len(images) + 1, "file_name": name, **_get_image_size(photo)}
        images_by_reference[photo["doc_id"], photo["image"]] = images[name]
    event_types = {row["event_id"]: row["event_type"] for row in reader.read("events").to_pylist()}
    boxes = [
        row
        for row in reader.read("arguments").to_pylist()
        if (row["doc_id"], row["image"]) in images_by_reference
    ]
    categories = {
        role: category_id for category_id, role in enumerate(sorted({row["role"] for row in boxes}), 1)
    }
    labels = read_box_labels(reader)
    annotations: dict[tuple[object, ...], Row] = {}
    for row in boxes:
        image, event_id = images_by_reference[row["doc_id"], row["image"]], row["event_id"]
        limits = 2 * (image["width"], image["height"])
        left, top, right, bottom = (
            min(max(coordinate, 0), limit) for coordinate, limit in zip(row["box"], limits, strict=True)
        )
        attributes = {
            "event_type": event_types[event_id],
            "label": labels.get((event_id, *row["box"])),
            "description": row["description"],
        }
        annotation = {
            "id": len(annotations) + 1,
            "image_id": image["id"],
            "category_id": categories[row["role"]],
            "bbox": [round(value, 2) for value in (left, top, right - left, bottom - top)],
            "area": round((right - left) * (bottom - top), 2),
            "segmentation": [],
            "iscrowd": 0,
            "score": row["score"],
            "attributes": {name: value for name, value in attributes.items() if value},
        }
        annotations.setdefault((image["id"], event_types[event_id], row["role"], *row["box"]), annotation)
    return {
        "info": {"description": "Roles in photos, predicted by Rolecall", "version": str(FORMAT)},
        "licenses": [],
        "images": list(images.values()),
        "categories": [
            {"id": category_id, "name": role, "supercategory": "role"}
            for role, category_id in categories.items()
        ],
        "annotations": list(annotations.values()),
    }


def _get_image_size(photo: Row) -> Row:
    if photo["width"] is None:
        raise RolecallError(
            f"COCO needs the size of {photo['file']}, which is not recorded, and the file can't be read. "
            "Restore the photo, or extract again."
        )
    return {"width": photo["width"], "height": photo["height"]}
