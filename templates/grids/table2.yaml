format: 1
title: Training strategies (MMUTF, table 2)
data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum]
test: $ROLECALL_DATA/m2e2
photos: $ROLECALL_DATA/photos/labelled.jsonl
recipe: raw-scores
seeds: [0, 1, 2]
variants:
  joint:
  text, then image: {strategy: text_then_image}
  image, then text: {strategy: image_then_text}
  image locked: {strategy: image_locked}
