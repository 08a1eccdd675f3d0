format: 1
title: Templates (MMUTF, table 7)
data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum]
test: $ROLECALL_DATA/m2e2
photos: $ROLECALL_DATA/photos/labelled.jsonl
recipe: raw-scores
seeds: [0, 1, 2]
vary:
  template_names_type: [false, true]
  template_style: [standard, concatenated, enriched]
