format: 1
title: Transfer from FrameNet (MMUTF, table 4)
# GENEVA stands in for FrameNet. GUM has no events: it only teaches mentions.
# With the corpora at hand, give the second variant the folders of FrameNet 1.7 and SWiG.
data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum]
test: $ROLECALL_DATA/m2e2
recipe: raw-scores
seeds: [0, 1, 2]
variants:
  all corpora, mapped to the news types:
  GENEVA under its own templates: {data: [$ROLECALL_DATA/geneva, $ROLECALL_DATA/gum], map_to_news: false}
