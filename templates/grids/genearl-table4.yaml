format: 1
title: What the vision model is told (GenEARL, table 4)
train: false
test: $ROLECALL_DATA/photos/labelled.jsonl
trials: ["gold events, gold boxes"]
settings:
  image_roles: genearl
  use_classes: false
  shots: 1
  examples: $ROLECALL_DATA/photos/labelled.jsonl
variants:
  photo, object and event: {describe_prompt: photo-and-event}
  object and event: {describe_prompt: event}
  object alone: {describe_prompt: object}
  a pointed question:
