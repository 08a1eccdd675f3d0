format: 1
title: Components (MMUTF, table 3)
data: [$ROLECALL_DATA/wikievents, $ROLECALL_DATA/rams, $ROLECALL_DATA/geneva, $ROLECALL_DATA/gum]
test: $ROLECALL_DATA/m2e2
photos: $ROLECALL_DATA/photos/labelled.jsonl
seeds: [0, 1, 2]
variants:
  full:
  no cross-attention: {cross_attention: false}
  a query model for each modality: {shared_queries: false}
  prototypes for prompts: {query_model: prototypes}
