format: 1
title: Event detection (GenEARL, table 8)
train: false
test: $ROLECALL_DATA/photos/labelled.jsonl
trials: ["raw input"]
settings:
  # As in the paper, every photo must be given a type.
  scene_threshold: 0
variants:
  image-text phrases:
  caption, then labeller: {image_events: captions}
