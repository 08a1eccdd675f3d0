format: 1
title: Event detection, then roles (GenEARL, table 3)
train: false
test: $ROLECALL_DATA/photos/labelled.jsonl
trials: ["raw input"]
settings:
  image_roles: genearl
  examples: $ROLECALL_DATA/photos/labelled.jsonl
variants:
  box rules: {image_roles: rules}
  GenEARL, 0 shots:
  GenEARL, 3 shots: {shots: 3}
