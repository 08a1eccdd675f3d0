format: 1
title: Precision, recall and F1 of roles (GenEARL, table 5)
train: false
test: $ROLECALL_DATA/photos/labelled.jsonl
trials: ["gold events, gold boxes"]
settings:
  image_roles: genearl
  use_classes: false
  examples: $ROLECALL_DATA/photos/labelled.jsonl
variants:
  zero-shot image-text: {image_roles: zero_shot}
  GenEARL, 0 shots:
  GenEARL, 3 shots: {shots: 3}
  supervised contrastive: {image_roles: contrastive}
