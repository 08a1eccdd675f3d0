format: 1
title: Beyond GenEARL's paper
train: false
test: $ROLECALL_DATA/photos/labelled.jsonl
trials: ["gold events, gold boxes"]
settings:
  image_roles: genearl
  use_classes: false
variants:
  default, without classes:
  with classes: {use_classes: true}
  calibrated on an empty description: {calibrate_labels: true}
  the crop with its surroundings: {object_view: surroundings}
