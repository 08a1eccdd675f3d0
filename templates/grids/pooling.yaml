format: 1
title: Pooling, box features and tuned thresholds (MMUTF, section 2.1 and A.2)
data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum]
test: $ROLECALL_DATA/m2e2
photos: $ROLECALL_DATA/photos/labelled.jsonl
recipe: raw-scores
seeds: [0, 1, 2]
variants:
  max pooling:
  mean pooling: {box_pooling: mean}
  RoI pooling: {box_pooling: roi}
  no class, confidence or geometry: {box_features: false}
  tuned thresholds: {validation_share: 0.15, tune_thresholds: true}
